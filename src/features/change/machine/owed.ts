import type { Effect } from "../../../kernel/effect.ts";
import { invariant, type Reason } from "../../../kernel/errors.ts";
import { hold, question, timer } from "../../../kernel/waits.ts";
import { agentTask } from "../../../steps/agent-task.ts";
import { prove } from "../../../steps/proof.ts";
import { inheritedHolds, refoot } from "../../../steps/starting-point.ts";
import { createWorktree, resolveBase, runHook } from "../../../steps/workspace.ts";
import { agentTaskSpec } from "./agent-tasks.ts";
import { prepareAgents } from "./contracts.ts";
import { deliveryEffect } from "./owed-delivery.ts";
import { QUESTIONS } from "./questions.ts";
import { HEAD_START } from "./side-baseline.ts";
import { startOf } from "./start.ts";
import { type ChangeState, siteOf, type Underway, workspaceOf } from "./state.ts";
import { survey } from "./survey.ts";

export function owed(state: ChangeState): Effect[] {
  const { underway, sideBaseline, intakeAtMs } = state;
  const reason: Reason = {
    code: "awaiting_baseline",
    message: "Waiting for the check on the base.",
  };
  return [
    ...(underway && underway.work.do !== "attempts" ? [effectOf(state, underway)] : []),
    ...(sideBaseline && !sideBaseline.proof ? [baseline(state, sideBaseline.key)] : []),
    ...(intakeAtMs === null ? [] : [timer.owe(HEAD_START, { untilMs: intakeAtMs, reason })]),
  ];
}

function baseline(state: ChangeState, key: string): Effect {
  const commit = state.params.adoption ? state.base?.commit : state.startCommit;
  invariant(commit, "the worktree is made before the baseline is taken");
  return prove.owe(key, { site: siteOf(state), checks: state.settings.checks, commit, base: null });
}

export function proofSpec(state: ChangeState): ReturnType<typeof prove.spec> {
  const { base, snapshot } = workspaceOf(state);
  return {
    site: siteOf(state),
    checks: state.settings.checks,
    commit: (state.shipped ?? snapshot).commit,
    base: base.commit,
    request: state.params.request,
    inherited: inheritedHolds(base),
    measuresStrength: true,
    ...(state.delivery.merging && { isForMerge: true }),
  };
}

function effectOf(state: ChangeState, { key, work, recipe }: Underway): Effect {
  const { params } = state;
  switch (work.do) {
    case "ask":
      return question.owe(key, QUESTIONS[work.topic](state));
    case "hold":
      return hold.owe(key, { reason: work.reason });
    case "wait":
      return timer.owe(key, { untilMs: work.untilMs, reason: work.reason });
    case "base":
      return resolveBase.owe(key, { repo: params.site.repo, ...params.base });
    case "prepare": {
      const choose = params.agents ? null : { agent: params.origin?.agent ?? undefined };
      return prepareAgents.owe(key, { site: siteOf(state), title: params.title, choose });
    }
    case "worktree":
      invariant(state.base, "the base is resolved before the worktree is made");
      return createWorktree.owe(key, { site: siteOf(state), base: state.base });
    default:
      break;
  }

  const workspace = workspaceOf(state);
  switch (work.do) {
    case "baseline":
      return baseline(state, key);
    case "proof":
      return prove.owe(key, proofSpec(state));
    case "refoot":
      return refoot.owe(key, { workspace, ...startOf(state, work.footing) });
    case "sync": {
      const request = { expect: { for: "nothing" }, mayChange: null } as const;
      return survey.owe(key, { ...request, workspace, reply: null, completed: true });
    }
    case "errand":
      invariant(recipe, "an errand begins with its recipe");
      return agentTask.owe(key, agentTaskSpec(state, { key, brief: work.brief, recipe }));
    case "hook": {
      const hook = params.hooks[`${work.stage}.${work.when}`];
      invariant(hook, "only a configured hook is run");
      const env = { DROVER_STAGE: work.stage, DROVER_HOOK: work.when };
      return runHook.owe(key, { workspace, hook, env });
    }
    default:
      return deliveryEffect(state, key, work);
  }
}
