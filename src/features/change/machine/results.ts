import { invariant, type Reason } from "../../../kernel/errors.ts";
import type { EffectInput } from "../../../kernel/machine.ts";
import { shortSha, some } from "../../../kernel/text.ts";
import { question } from "../../../kernel/waits.ts";
import { RELOAD_CONFIG } from "../../../steps/actions.ts";
import { agentTask } from "../../../steps/agent-task.ts";
import { describeProof, type Proof, prove } from "../../../steps/proof.ts";
import { isSandboxUnsettled } from "../../../steps/sandbox.ts";
import { commitChange } from "../../../steps/ship.ts";
import { refoot } from "../../../steps/starting-point.ts";
import { createWorktree, resolveBase, runHook } from "../../../steps/workspace.ts";
import { afterAgentTask } from "./agent-task-results.ts";
import { afterAnswer } from "./answers.ts";
import { baselineStep, judgeBaseline } from "./baseline.ts";
import { afterCommit } from "./commit.ts";
import { type Chosen, prepareAgents } from "./contracts.ts";
import { afterDelivery } from "./delivery-results.ts";
import type { ChangeDraft } from "./events.ts";
import { gradeNote } from "./gaps.ts";
import { decline } from "./merge.ts";
import { endWork, proceed } from "./sequencer.ts";
import { HEAD_START, keepSideResult, timeBaseline } from "./side-baseline.ts";
import { isHandedBack, type Todo, type Work, workspaceOf } from "./state.ts";
import { survey } from "./survey.ts";
import { holdFor, repair, repairIfAsked } from "./todos.ts";
import { afterRefoot } from "./turns.ts";

export function decideResult(draft: ChangeDraft, input: EffectInput): void {
  const { underway, sideBaseline } = draft.state;
  if (input.key === sideBaseline?.key) return keepSideResult(draft, input.key, prove.result(input));
  if (input.key === HEAD_START) {
    draft.add({ type: "baseline.outlasted" });
    return proceed(draft, []);
  }
  invariant(underway?.key === input.key, `${input.key} is not under way`);
  const first = absorb(draft, underway.work, input);
  // Whoever resumes from this hold means the change to go on, and not to stop again for their move.
  const redundant = (todo: Todo): boolean =>
    first[0]?.do === "hold" && todo.do === "hold" && todo.reason.code === "moved_by_hand";
  proceed(draft, [...first, ...underway.rest.filter((todo) => !redundant(todo))]);
  timeBaseline(draft, input.at);
}

/** Records what the work came to, ends it, and returns what must come before the rest. */
function absorb(draft: ChangeDraft, work: Work, input: EffectInput): Todo[] {
  switch (work.do) {
    case "errand":
      return afterAgentTask(draft, work.brief, agentTask.result(input));
    case "baseline":
      return afterBaseline(draft, prove.result(input));
    case "proof":
      return afterProof(draft, prove.result(input));
    case "commit":
      return afterCommit(draft, commitChange.result(input));
    case "hook":
      return afterHook(draft, work, runHook.result(input).failure);
    case "ask":
      return afterAnswer(draft, work.topic, question.result(input));
    case "worktree": {
      draft.add({ type: "worktree.created", snapshot: createWorktree.result(input) });
      const { branch, base } = workspaceOf(draft.state);
      const carried = base.carries ? ` with ${some(base.carries.changes.map((it) => it.run))}` : "";
      endWork(
        draft,
        "succeeded",
        `${branch}, from ${base.name}${carried} at ${shortSha(base.commit)}`,
      );
      return [];
    }
    case "refoot":
      return afterRefoot(draft, work, refoot.result(input));
    case "prepare":
      return afterPrepare(draft, prepareAgents.result(input));
    case "base":
      draft.add({ type: "base.resolved", base: resolveBase.result(input) });
      break;
    case "sync":
      afterSync(draft, survey.result(input));
      break;
    case "hold":
    case "wait":
      break;
    default:
      return afterDelivery(draft, work, input);
  }
  draft.add({ type: "work.ended" });
  return [];
}

function afterPrepare(draft: ChangeDraft, chosen: Chosen | null): Todo[] {
  draft.add({ type: "agents.prepared", chosen }, { type: "work.ended" });
  const { params, settings } = draft.state;
  const mustAsk = isSandboxUnsettled(params.sandboxGaps, settings.sandboxFallback);
  return [...(mustAsk ? [{ do: "ask", topic: "sandbox" } as const] : []), { do: "sync" }];
}

function afterSync(draft: ChangeDraft, found: ReturnType<typeof survey.result>): void {
  const { drift, approved, snapshot, facts } = draft.state;
  // What the agent said of an untouched tree still stands.
  const kept = { ...found.facts, noChange: facts.noChange };
  draft.add({ type: "worktree.surveyed", snapshot: found.snapshot, facts: kept });
  // The user's own hook may format reviewed code. It is proved again, but not reviewed again.
  if (drift === "hook" && approved === snapshot?.tree && approved !== found.snapshot.tree) {
    draft.add({ type: "tree.approved", tree: found.snapshot.tree });
  }
}

function afterBaseline(draft: ChangeDraft, proof: Proof): Todo[] {
  const { outcome, summary } = baselineStep(proof);
  endWork(draft, outcome, summary);
  return judgeBaseline(draft, proof);
}

function afterProof(draft: ChangeDraft, proof: Proof): Todo[] {
  const { failure } = proof;
  draft.add({ type: "proof.taken", proof, base: workspaceOf(draft.state).base.commit });
  const outcome = proof.verdict === "proven" ? "succeeded" : proof.verdict;
  const when = proof.ahead ? " (proved ahead)" : "";
  endWork(draft, outcome, describeProof(proof) + gradeNote(proof) + when);
  if (!failure) return [];
  const duty = { for: "repair", what: describeProof(proof), output: failure.output } as const;
  if (draft.state.delivery.merging) {
    // Whoever ordered the merge has not seen a repair, so none is merged in their name.
    const message = `It was not merged: ${draft.state.delivery.restacks > 0 ? "on its new base, " : ""}${duty.what}.\n${failure.lastLines}`;
    const reason: Reason = { code: "check_failed", message };
    decline(draft, reason);
    return repairIfAsked(draft, duty, reason);
  }
  if (isHandedBack(draft.state)) {
    const message = `On your branch, ${duty.what}. No agent has edited your code, and a retry lets one repair it.\n${failure.lastLines}`;
    return repairIfAsked(draft, duty, { code: "check_failed", message });
  }
  return repair(draft, duty, { code: "check_failed", message: failure.lastLines });
}

function afterHook(
  draft: ChangeDraft,
  hook: Work & { do: "hook" },
  failure: string | null,
): Todo[] {
  endWork(draft, failure === null ? "succeeded" : "failed", failure?.split("\n")[0] ?? "");
  if (draft.state.drift === "nobody") draft.add({ type: "worktree.exposed", to: "hook" });
  if (failure === null) return [];
  const message = `The ${hook.when} hook of ${hook.stage} failed: ${failure}\nResuming runs it again. If you change it in the config, resume with the config read again.`;
  return [holdFor({ code: "hook_failed", message, remedies: [RELOAD_CONFIG] }), hook];
}
