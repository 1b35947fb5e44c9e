import { noted } from "../../../kernel/common-events.ts";
import type { Reason } from "../../../kernel/errors.ts";
import type { EffectInput } from "../../../kernel/machine.ts";
import { childRun, question } from "../../../kernel/waits.ts";
import type { Permissions } from "../../../steps/agent.ts";
import { type AgentTaskOutcome, agentTask } from "../../../steps/agent-task.ts";
import { answered } from "../../../steps/decisions.ts";
import { prove } from "../../../steps/proof.ts";
import { createWorktree, resolveBase } from "../../../steps/workspace.ts";
import { contextPlanFor } from "./agent-tasks.ts";
import {
  type Checkpoint,
  callHook,
  closeBranch,
  landBranch,
  mergeBranches,
  runScript,
  saveEdits,
  splitItems,
} from "./contracts.ts";
import { spread } from "./fan.ts";
import { defaultAnswer, gateResult } from "./gates.ts";
import { afterHook, judgement } from "./hook-results.ts";
import { joined, judged } from "./join.ts";
import { DEADLINE } from "./owed.ts";
import { asProved, asReported, failed, NOTHING_SAID, succeeded } from "./result.ts";
import { outcomeWords } from "./routing.ts";
import type { ChildOutput, Result, Work } from "./state.ts";
import { agentsOf, askOf } from "./tool-settings.ts";
import type { Walker } from "./walker.ts";

/** Takes in what a piece of work came to. The cursor's agenda already holds what was to follow it. */
export function absorb(walker: Walker, work: Work, input: EffectInput): void {
  const { draft } = walker;
  const settle = (result: Result): void =>
    walker.next({ do: "settle", result, attempt: "attempt" in work ? work.attempt : 1 });
  const timedOut = input.key.endsWith(DEADLINE);
  switch (work.do) {
    case "base":
      return draft.add({ type: "base.resolved", base: resolveBase.result(input) });
    case "worktree":
      return checkpoint(walker, createWorktree.result(input));
    case "save":
      return checkpoint(walker, saveEdits.result(input));
    case "land":
      return draft.add({ type: "branch.landed", ...landBranch.result(input) });
    case "sandbox":
      return draft.add({
        type: "sandbox.waived",
        permissions: question.result(input).option as Permissions,
      });
    case "hook": {
      if ("ask" in (walker.state.params.hooks[work.index] ?? {}))
        return afterHook(walker, work, judgement(agentTask.result(input), walker.cursor.reading));
      const decision = callHook.result(input);
      checkpoint(walker, decision.snapshot ?? null);
      return afterHook(walker, work, decision);
    }
    case "errand": {
      const outcome = agentTask.result(input);
      return fallsBack(walker, work, outcome) ? undefined : settle(afterAgentTask(walker, outcome));
    }
    case "script": {
      const { snapshot, reading, failure, timedOut: transient } = runScript.result(input);
      checkpoint(walker, snapshot);
      if (failure !== null) return settle(failed(failure, transient, reading));
      return settle(asReported(reading, outcomeWords(walker.state, walker.node)));
    }
    case "proof":
      return settle(asProved(prove.result(input)));
    case "gate": {
      const answer = timedOut ? defaultAnswer(walker.node) : question.result(input);
      if (timedOut && answer)
        draft.add(
          noted(
            "gate_defaulted",
            `Nobody answered ${walker.node.id} in time, so it took its default.`,
          ),
        );
      const result = answer && gateResult(walker.node, answer);
      if (result && !timedOut) {
        const decision = answered(walker.node.label, result.excerpt);
        draft.add({ type: "decision.recorded", decision });
      }
      settle(result ?? failed("nobody answered in time", true));
      return walker.next({ do: "save" });
    }
    case "child": {
      const child = timedOut ? null : childRun.result(input);
      settle(child ? afterChild(walker, child) : failed("its sub-workflow ran out of time", false));
      return child?.output || walker.isDry ? undefined : walker.next({ do: "save" });
    }
    case "split": {
      const items = splitItems.result(input);
      return typeof items === "string"
        ? settle(failed(`${walker.node.fork?.forEach} ${items}`, false))
        : spread(walker, items);
    }
    case "merge": {
      const { snapshot, conflicts } = mergeBranches.result(input);
      checkpoint(walker, snapshot);
      if (!work.verdict) return settle(joined(walker, conflicts));
      return walker.next({ do: "conclude", result: judged(walker, work.verdict, conflicts) });
    }
    case "close": {
      const diff = closeBranch.result(input);
      const rest = walker.agenda.get(walker.id) ?? [];
      return walker.instead(
        ...rest.map((todo) => (todo.do === "rejoin" ? { ...todo, diff } : todo)),
      );
    }
    case "open":
    case "sleep":
      return;
  }
}

function checkpoint({ cursor, draft }: Walker, snapshot: Checkpoint | null): void {
  const { commit, head } = cursor.snapshot ?? {};
  if (snapshot && (snapshot.commit !== commit || snapshot.head !== head)) {
    draft.add({ type: "checkpoint.taken", cursor: cursor.id, snapshot });
  }
}

function afterAgentTask({ state, cursor, node }: Walker, outcome: AgentTaskOutcome): Result {
  const reading = cursor.reading ?? NOTHING_SAID;
  if (outcome.succeeded) return asReported(reading, outcomeWords(state, node));
  // The agent was already corrected over its output, and another attempt would add nothing.
  const why = causeOf(outcome.reason).replace(/timeouts\.(turn|stall)/, (setting, which) => {
    if (which === "turn") return node.timeoutMs ? "the node's timeout" : setting;
    return state.params.graph.stallMs ? "stall_timeout" : setting;
  });
  return failed(why, outcome.reason.code !== "output_invalid");
}

function afterChild(
  walker: Walker,
  { run, status, reason, output }: ReturnType<typeof childRun.result>,
): Result {
  const { snapshot = null, updates = {}, last, leftOut } = (output ?? {}) as Partial<ChildOutput>;
  checkpoint(walker, snapshot);
  const reading = { ...NOTHING_SAID, updates, excerpt: last?.reply ?? last?.output ?? "" };
  if (status !== "succeeded") {
    const how = status === "failed" ? "failed" : "was cancelled";
    return failed(`its sub-workflow ${run} ${how}: ${reason?.message}`, false, reading);
  }
  if (!leftOut) return succeeded(reading);
  const why = `in its sub-workflow ${run}, ${leftOut}`;
  return { ...succeeded(reading), outcome: "partially_succeeded", why };
}

/** A model that fails gives way to the next, if there is one. Gives whether there was. */
function fallsBack(
  walker: Walker,
  work: Work & { do: "errand" },
  outcome: AgentTaskOutcome,
): boolean {
  const { state, cursor, node, draft } = walker;
  if (outcome.succeeded || outcome.reason.code !== "agent_error") return false;
  const fallback = (work.fallback ?? 0) + 1;
  const next = agentsOf(state, askOf(node))[fallback];
  if (!next) return false;
  const name = [next.provider, next.model].filter(Boolean).join(" ");
  draft.add(noted("model_fallback", `${name} takes over ${node.id}. ${causeOf(outcome.reason)}`));
  walker.next({ ...work, fallback, recipe: contextPlanFor(state, cursor, node, fallback) });
  return true;
}

function causeOf({ message }: Reason): string {
  return message.replace(/^The .*? step failed after 1 attempt: /, "");
}
