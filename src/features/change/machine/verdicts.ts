import type { Reason } from "../../../kernel/errors.ts";
import { type Refusal, refuse } from "../../../kernel/machine.ts";
import { remedy, showRun } from "../../../kernel/remedy.ts";
import { clip } from "../../../kernel/text.ts";
import type { BlobHash } from "../../../steps/context/prompt.ts";
import type { ForgeAddress, Watching } from "../../../steps/forge.ts";
import { isSecretStop } from "../../../steps/ship.ts";
import type { MergeOrder } from "./delivery.ts";
import type { ChangeDraft } from "./events.ts";
import { propose, readsAsRule } from "./lessons.ts";
import { unsettled } from "./merge.ts";
import { offerAgain } from "./review-pr.ts";
import { secretStop, stopReason } from "./secrets.ts";
import { endWork, proceed } from "./sequencer.ts";
import { type ChangeState, type Todo, workspaceOf } from "./state.ts";
import { backToApply, end, expose, holdFor, move, reopen, send } from "./todos.ts";

/** What a person says of a change that has stopped for them, or has shipped. */
export type UserDecision = { readonly wakes?: true } & (
  | { readonly type: "clarify"; readonly words: string }
  /** With no words, it only resolves a conflict, or leaves out the commits that hold a secret. */
  | { readonly type: "revise"; readonly words: BlobHash | null; readonly gist: string }
  | { readonly type: "accept"; readonly commit: string }
  | { readonly type: "reject"; readonly words: string | null }
  | ({ readonly type: "merge" } & MergeOrder)
  /** Looks again for edits, comments and others' commits. */
  | { readonly type: "revisit"; readonly watching: Watching }
  /** Offers it anew, on this forge. */
  | { readonly type: "offer"; readonly forge: ForgeAddress }
);

export function decideUserDecision(draft: ChangeDraft, verdict: UserDecision): Refusal | null {
  const { state } = draft;
  if (state.delivery.merged) return verdict.type === "merge" ? null : alreadyMerged(state.run);
  switch (verdict.type) {
    case "clarify":
      return clarify(draft, verdict.words);
    case "revise":
      return revise(draft, verdict);
    case "accept":
      return accept(draft, verdict.commit);
    case "reject":
      return reject(draft, verdict.words);
    case "merge": {
      const { type: _type, wakes: _wakes, ...order } = verdict;
      return orderMerge(draft, order);
    }
    case "revisit":
      return revisit(draft, verdict.watching);
    case "offer":
      return offer(draft, verdict.forge);
    default:
      return refuse("unknown_command", "A change does not take that command. Upgrade Drover.");
  }
}

export function alreadyMerged(run: string): Refusal {
  return refuse("already_merged", `Change ${run} is merged. Start another for anything more.`);
}

function notShipped({ run }: ChangeState): Refusal {
  const message = `Change ${run} has no commit that is ready.`;
  return refuse("not_shipped", message, showRun(run));
}

const hasReachedShip = ({ progress }: ChangeState): boolean =>
  ["active", "done"].includes(progress.ship);

/** Drops whatever the change was doing or waiting for. */
function takeOver(draft: ChangeDraft, verb: string): void {
  const { merging, conflictsWith } = draft.state.delivery;
  const message = `you asked to ${verb} it`;
  endWork(draft, "cancelled", message);
  if (merging) {
    const reason: Reason = {
      code: "merge_dropped",
      message: `The merge was dropped when ${message}.`,
    };
    draft.add({ type: "merge.declined", reason, conflictsWith });
  }
  reopen(draft);
  expose(draft);
}

function clarify(draft: ChangeDraft, words: string): Refusal | null {
  const { progress, run } = draft.state;
  if (draft.state.lane === "quick") {
    const message = `Change ${run} is in the quick lane, so it has no intake to clarify.`;
    return refuse("not_at_intake", message, remedy("Steer it", "steer_run", { id: run }));
  }
  if (progress.intake !== "ready") {
    const message = `The intake of ${run} is ${progress.intake}, and only one that waits for you can be clarified. Once it has shipped, you can revise it.`;
    return refuse(
      "not_at_intake",
      message,
      remedy("Revise it once it has shipped", "revise_change", { id: run, text: null }),
    );
  }
  takeOver(draft, "clarify");
  draft.add({ type: "question.answered", topic: "gate", answer: { option: null, text: words } });
  proceed(draft, [{ do: "sync" }, send({ for: "clarify", words }), { do: "ask", topic: "gate" }]);
  return null;
}

function revise(
  draft: ChangeDraft,
  { words, gist }: UserDecision & { type: "revise" },
): Refusal | null {
  const { state } = draft;
  const { progress, cycles, shipped } = state;
  const branch = shipped && state.delivery.conflictsWith;
  const stoppedAtReview = progress.review === "failed";
  if (!stoppedAtReview && !hasReachedShip(state)) return notShipped(state);
  const stop = secretStop(state);
  if (!words && !branch && stop?.place !== "history")
    return refuse(
      "empty_feedback",
      "Say what to change.",
      remedy("Say it in words", "revise_change", { id: state.run, text: null }),
    );
  takeOver(draft, "revise");
  if (stop && !branch) draft.add({ type: "commits.withdrawn", keeps: stop.keeps });
  if (words) {
    const { tree } = shipped ?? workspaceOf(state).snapshot;
    draft.add({ type: "revision.asked", words, subject: gist, cycles });
    draft.add({ type: "duty.assigned", duty: { for: "revise", words, tree } });
  }
  if (branch) proceed(draft, [{ do: "sync" }, { do: "restack", onto: "base", branch }]);
  else if (words) proceed(draft, backToApply(draft));
  else proceed(draft, progress.ship === "done" ? [move("reset", "ship")] : []);
  return null;
}

function accept(draft: ChangeDraft, commit: string): Refusal | null {
  const { proof, shipped, run } = draft.state;
  if (shipped && !proof && draft.state.ending) {
    const message = `Run ${run} has not been proved, so it has no findings to accept. It is proved when you merge or push it.`;
    return refuse("not_held", message);
  }
  if (!shipped || proof?.tree !== shipped.tree) return notShipped(draft.state);
  if (shipped.commit !== commit) {
    const message = `Change ${run} has a newer commit. Read its findings, then accept again.`;
    return refuse("head_moved", message, remedy("Read the findings", "get_run", { id: run }));
  }
  const stop = secretStop(draft.state);
  if (proof.verdict !== "held" && !stop)
    return refuse(
      "not_held",
      `The proof of ${run} is ${proof.verdict}, so it has no findings to accept.`,
    );
  if (stop) draft.add({ type: "secrets.allowed", ids: stop.ids });
  if (proof.verdict === "held") draft.add({ type: "proof.accepted", tree: proof.tree });
  if (stop) awaitResume(draft);
  return null;
}

/** The stop's own reason would go on asking for the acceptance. */
function awaitResume(draft: ChangeDraft): void {
  const { underway } = draft.state;
  if (underway?.work.do !== "hold" || !isSecretStop(underway.work.reason)) return;
  const message = "You have accepted that it holds no secret. It goes on when you resume it.";
  draft.add({ type: "work.ended" });
  proceed(draft, [holdFor({ code: "secret_accepted", message }), ...underway.rest]);
}

function reject(draft: ChangeDraft, words: string | null): null {
  const { pull, rejected } = draft.state.delivery;
  if (rejected) return null;
  takeOver(draft, "reject");
  proceed(draft, pull ? [{ do: "close", words }] : rejection(draft, words));
  return null;
}

export function rejection(draft: ChangeDraft, words: string | null): Todo[] {
  const message = `You rejected it${words ? ` ("${clip(words, 300)}")` : ""}. Its work is kept.`;
  draft.add({ type: "change.rejected" });
  if (words && readsAsRule(words)) propose(draft, words);
  return end(draft, { status: "cancelled", reason: { code: "rejected", message } });
}

function orderMerge(draft: ChangeDraft, order: MergeOrder): Refusal | null {
  const { state } = draft;
  const { shipped, progress, base, delivery, run } = state;
  if (delivery.rejected)
    return refuse(
      "rejected",
      `You rejected ${run}.`,
      offerAgain("Offer it again", run, delivery.forge.kind === "local"),
    );
  const stop = secretStop(state);
  if (stop) return { refused: stopReason(state, stop) };
  if (!shipped || progress.ship !== "done" || state.proof?.verdict === "failed")
    return notShipped(state);
  if (state.steering === "due") {
    const message = `You steered ${run}, and its author has not yet acted on that.`;
    return refuse("not_shipped", message, remedy("Let it", "resume_run", { id: run }));
  }
  if (!base?.branch) {
    const message = `Change ${run} began from ${base?.name}, which is no branch to merge into. Merge ${state.params.site.branch} where you want it with git.`;
    return refuse("no_target", message);
  }
  if (order.accept && state.proof?.verdict === "held") {
    const refusal = accept(draft, order.seen ?? shipped.commit);
    if (refusal) return refusal;
  }
  const reason = unsettled(draft.state, order);
  if (reason) return { refused: reason };
  // Beginning again would cost it its place in the forge's merge queue.
  if (delivery.merging?.hasEnqueued) return null;
  takeOver(draft, "merge");
  draft.add({ type: "merge.ordered", order });
  proceed(draft, []);
  return null;
}

function revisit(draft: ChangeDraft, watching: Watching): Refusal | null {
  const { ending, shipped } = draft.state;
  if (ending?.status !== "succeeded" || !shipped) return notShipped(draft.state);
  takeOver(draft, "continue");
  draft.add({ type: "change.revisited", watching });
  proceed(draft, [move("reset", "review-pr")]);
  return null;
}

function offer(draft: ChangeDraft, forge: ForgeAddress): Refusal | null {
  const { progress, underway } = draft.state;
  const isShipping = hasReachedShip(draft.state);
  const agenda = underway ? [underway.work, ...underway.rest] : [];
  if (agenda.some((todo) => todo.do === "close" || (isShipping && todo.do === "errand")))
    return refuse("busy", "It is in the middle of something. Resume it, and then try again.");
  if (isShipping) takeOver(draft, "push");
  draft.add({ type: "forge.chosen", forge });
  // Resetting ship would forget the commit, and review-pr delivers one too.
  const isOver = progress.ship === "done" && ["done", "skipped"].includes(progress["review-pr"]);
  if (isShipping) proceed(draft, isOver ? [move("reset", "review-pr")] : []);
  return null;
}
