import type { Effect } from "../../../kernel/effect.ts";
import { invariant, type Reason } from "../../../kernel/errors.ts";
import { childRun, question, timer } from "../../../kernel/waits.ts";
import { agentTask } from "../../../steps/agent-task.ts";
import { prove } from "../../../steps/proof.ts";
import { sandboxQuestion } from "../../../steps/sandbox.ts";
import { createWorktree, resolveBase } from "../../../steps/workspace.ts";
import { agentTaskSpec, judgeSpec } from "./agent-tasks.ts";
import {
  callHook,
  closeBranch,
  landBranch,
  mergeBranches,
  openBranch,
  runScript,
  saveEdits,
  splitItems,
} from "./contracts.ts";
import { gateQuestion } from "./gates.ts";
import { diffWanted, toMerge } from "./join.ts";
import { lookUp } from "./routing.ts";
import {
  type Cursor,
  nodeOf,
  type Work,
  type WorkflowParams,
  type WorkflowState,
  workspaceOf,
} from "./state.ts";
import { fieldsOf } from "./values.ts";

const SCRIPT_TIMEOUT_MS = 600_000;

/** Follows the key of a gate or a sub-workflow, for the timer that runs beside it. */
export const DEADLINE = "+deadline";

export function owed(state: WorkflowState): Effect[] {
  return Object.values(state.cursors).flatMap((cursor) => {
    if (!cursor.doing) return [];
    const { key, work } = cursor.doing;
    const effect = effectOf(state, cursor, key, work);
    if ((work.do !== "gate" && work.do !== "child") || work.untilMs === null) return [effect];
    const reason: Reason = { code: "deadline", message: `${cursor.node} has a time limit.` };
    return [effect, timer.owe(key + DEADLINE, { untilMs: work.untilMs, reason })];
  });
}

function effectOf(state: WorkflowState, cursor: Cursor, key: string, work: Work): Effect {
  const { params, base } = state;
  const { site } = params;
  switch (work.do) {
    case "sleep":
      return timer.owe(key, { untilMs: work.untilMs, reason: work.reason });
    case "sandbox": {
      const agents = [Object.values(params.agents), ...Object.values(params.fallbacks)].flat();
      return question.owe(key, sandboxQuestion(params.sandboxGaps, agents));
    }
    case "base":
      invariant(site, "a dry run has no base");
      return resolveBase.owe(key, { repo: site.repo, ...params.base });
    case "worktree":
      invariant(site && base, "the base is resolved before the worktree is made");
      return createWorktree.owe(key, { site, base });
    case "child":
      return childRun.owe(key, { kind: "workflow", params: childParams(state, cursor) });
    default:
      break;
  }

  const workspace = workspaceOf(state, cursor);
  switch (work.do) {
    case "open":
      return openBranch.owe(key, workspace);
    case "save":
      return saveEdits.owe(key, workspace);
    case "close":
      return closeBranch.owe(key, { ...workspace, diff: diffWanted(state, cursor) });
    case "land":
      return landBranch.owe(key, workspace);
    case "merge":
      return mergeBranches.owe(key, {
        workspace,
        branches: toMerge(state, cursor, work.verdict).flatMap(({ commit, head }) =>
          commit ? [{ commit, head }] : [],
        ),
      });
    case "errand":
      return agentTask.owe(key, agentTaskSpec(state, cursor, work));
    case "proof": {
      const { commit } = workspace.snapshot;
      return prove.owe(key, {
        site: workspace,
        checks: params.checks,
        commit,
        base: workspace.base.commit,
      });
    }
    case "gate":
      return question.owe(key, gateQuestion(nodeOf(state, cursor.node), cursor));
    case "split": {
      const list = nodeOf(state, cursor.node).fork?.forEach ?? "";
      return splitItems.owe(key, { value: lookUp(state, cursor, list) ?? null });
    }
    case "hook": {
      const hook = params.hooks[work.index];
      invariant(hook, "only a configured hook is called");
      if ("ask" in hook) return agentTask.owe(key, judgeSpec(state, cursor, hook, work.about));
      return callHook.owe(key, { workspace, hook, about: work.about });
    }
    case "script": {
      const node = nodeOf(state, cursor.node);
      const { id, schema, command, timeoutMs } = node;
      invariant(command, `${id} has no script`);
      return runScript.owe(key, {
        ...command,
        workspace,
        node: id,
        schema,
        searches: params.searches,
        fields: fieldsOf(params.graph, node),
        stdin: command.stdin === null ? null : (lookUp(state, cursor, command.stdin) ?? null),
        timeoutMs: timeoutMs ?? SCRIPT_TIMEOUT_MS,
      });
    }
  }
}

function childParams(state: WorkflowState, cursor: Cursor): WorkflowParams {
  const { params, base } = state;
  const { snapshot, context, memory } = cursor;
  const { child } = nodeOf(state, cursor.node);
  invariant(child, `${cursor.node} has no graph`);
  const site = params.site && workspaceOf(state, cursor);
  return {
    ...params,
    graph: {
      ...child.graph,
      goal: child.graph.goal || params.graph.goal,
      stallMs: child.graph.stallMs ?? params.graph.stallMs,
    },
    site: params.site &&
      site && { ...params.site, worktree: site.worktree, offshoot: site.offshoot },
    hooks: params.hooks.filter(({ event }) => !/^(run|sandbox)_/.test(event)),
    notes: [],
    sandboxFallback: state.sandboxFallback,
    dir: [params.dir, child.dir].filter(Boolean).join("/"),
    from: { base, snapshot, context, memory, parent: { run: state.run, stopWhen: child.stopWhen } },
  };
}
