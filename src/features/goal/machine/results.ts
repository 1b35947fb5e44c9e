import { noted } from "../../../kernel/common-events.ts";
import { invariant, type Reason, reasonOf } from "../../../kernel/errors.ts";
import type { EffectInput, Ending } from "../../../kernel/machine.ts";
import { remedy } from "../../../kernel/remedy.ts";
import { count, some } from "../../../kernel/text.ts";
import { type Answer, question } from "../../../kernel/waits.ts";
import { type AgentTaskOutcome, agentTask } from "../../../steps/agent-task.ts";
import { describeProof, prove } from "../../../steps/proof.ts";
import { checkOut, combine, enqueue } from "./contracts.ts";
import type { GoalDraft } from "./events.ts";
import { type AgentStep, type GoalState, unnamedRepos } from "./state.ts";
import { beginCheck, beginPlanning, beginWork, end, endStep } from "./work.ts";

export function decideResult(draft: GoalDraft, input: EffectInput): void {
  const { underway } = draft.state;
  invariant(underway?.key === input.key, `${input.key} is not under way`);
  const { work } = underway;
  switch (work.do) {
    case "ask-sandbox": {
      const fallback = question.result(input).option === "full" ? "full" : "allowlist";
      draft.add({ type: "sandbox.chosen", fallback });
      return beginPlanning(draft);
    }
    case "checkout":
      draft.add({ type: "worktree.made", workspace: checkOut.result(input) });
      return beginWork(draft, { do: "agent", step: work.step });
    case "agent":
      return afterAgent(draft, work.step, agentTask.result(input));
    case "ask":
      return afterAnswer(draft, question.result(input));
    case "enqueue": {
      const queued = enqueue.result(input);
      draft.add({ type: "plan.queued", queued });
      const message = `Its ${count(Object.keys(queued.ids).length, "change")} will be checked together once the queue has shipped them.`;
      return beginWork(draft, {
        do: "hold",
        reason: { code: "queued", message, remedies: [remedy("See the queue", "get_queue", {})] },
      });
    }
    case "hold":
      return beginCheck(draft);
    case "combine":
      return afterCombine(draft, combine.result(input));
    case "proof": {
      const proof = prove.result(input);
      const name = draft.state.together?.repos[draft.state.proofs.length]?.name;
      draft.add({ type: "changes.proved", proof });
      endStep(draft, proof.failure ? "failed" : "succeeded", `${name}: ${describeProof(proof)}`);
      return proveNext(draft);
    }
  }
}

function afterAgent(draft: GoalDraft, step: AgentStep, outcome: AgentTaskOutcome): void {
  const { plan, review, params, feedback } = draft.state;
  if (!outcome.succeeded) {
    endStep(draft, "failed", outcome.reason.message.split("\n")[0] ?? "");
    return end(draft, { status: "failed", reason: outcome.reason });
  }
  if (step === "review") {
    const missing = review?.missing.length ?? 0;
    const summary = missing > 0 ? `${count(missing, "part")} missing` : "nothing is missing";
    endStep(draft, missing > 0 ? "failed" : "succeeded", summary);
    return end(draft, conclusion(draft.state));
  }
  endStep(draft, "succeeded", count(plan?.changes.length ?? 0, "change"));
  // The reply to a correction is only about that, so the first is the one that explains the plan.
  draft.add({ type: "plan.explained", note: outcome.corrected?.[0] ?? outcome.reply });
  const unnamed = unnamedRepos(draft.state);
  const isAccepted =
    feedback.length === 0 &&
    (params.accepts === "any" || (params.accepts === "named" && unnamed.length === 0));
  if (isAccepted && unnamed.length > 0)
    draft.add(
      noted("unnamed_repo", `The plan also changes ${some(unnamed)}, which you did not name.`),
    );
  beginWork(draft, { do: isAccepted ? "enqueue" : "ask" });
}

/** Words beside "accept" ask for something that the plan does not have, so they send it back. */
function afterAnswer(draft: GoalDraft, { option, text }: Answer): void {
  if (option === "drop" && !text)
    return end(draft, {
      status: "cancelled",
      reason: { code: "rejected", message: "You dropped it. Nothing was queued." },
    });
  if (!text) return beginWork(draft, { do: "enqueue" });
  draft.add({ type: "plan.sent_back", words: option ? `${option} ${text}` : text });
  beginPlanning(draft);
}

function afterCombine(draft: GoalDraft, result: ReturnType<typeof combine.result>): void {
  if ("waits" in result) return beginWork(draft, { do: "hold", reason: result.waits });
  if ("conflict" in result) {
    const { conflict } = result;
    draft.add({ type: "changes.conflicted", conflict });
    const message = `Its changes cannot be put together. ${conflict.message}`;
    return beginWork(draft, { do: "hold", reason: { code: conflict.code, message } });
  }
  draft.add({ type: "changes.combined", together: result });
  if (result.repos.length > 0) return proveNext(draft);
  const message = "None of its changes is left, so there is nothing to check.";
  end(draft, { status: "cancelled", reason: { code: "rejected", message } });
}

function proveNext(draft: GoalDraft): void {
  const { together, proofs } = draft.state;
  const isLeft = together?.repos[proofs.length];
  beginWork(draft, isLeft ? { do: "proof" } : { do: "checkout", step: "review" });
}

function conclusion({ run, together, proofs, review }: GoalState): Ending {
  const failing = (together?.repos ?? []).filter((_, index) => proofs[index]?.failure);
  const missing = review?.missing.length ?? 0;
  if (failing.length + missing === 0) return { status: "succeeded", reason: null };
  const parts = [
    failing.length > 0 &&
      `Together, its changes fail the check of ${some(failing.map(({ name }) => name))}.`,
    missing > 0 && `The reviewer finds ${count(missing, "part")} of it missing.`,
  ];
  const reason: Reason = {
    code: failing.length > 0 ? "check_failed" : "goal_unmet",
    message: parts.filter(Boolean).join(" "),
    remedies: [
      remedy("Check it again, once that is put right", "resume_run", { id: run, retry: true }),
    ],
  };
  return { status: "failed", reason: reasonOf(reason) };
}
