import type { Reason } from "../../../kernel/errors.ts";
import { remedy } from "../../../kernel/remedy.ts";
import { count, some } from "../../../kernel/text.ts";
import { countFindings } from "../../../steps/proof.ts";
import type { MergeOutcome } from "../../../steps/ship.ts";
import { hasUnreviewedEdits, isAccepted, isProved } from "./deliver.ts";
import type { MergeOrder } from "./delivery.ts";
import type { ChangeDraft } from "./events.ts";
import { LOOKS_FOR_CI } from "./review-pr.ts";
import { afterStop } from "./secrets.ts";
import { currentStage } from "./stages.ts";
import type { ChangeState, Todo } from "./state.ts";
import { holdFor } from "./todos.ts";

/** A base that moves this often during one merge will not hold still for another proof. */
const MAX_RESTACKS = 5;

/** The first look marks a draft ready, and the checks that this sets off take a while to appear. */
export function looksBeforeMerge({ delivery, params }: ChangeState): number {
  if (delivery.forge.kind === "local") return 1;
  return Math.max(2, Math.min(LOOKS_FOR_CI, params.watching.polls));
}

export function mostLooks(state: ChangeState): number {
  return Math.max(state.params.watching.polls, looksBeforeMerge(state));
}

/** Approval is for one commit, and for what clean rebases have made of it. */
export function isApproved({ shipped, delivery }: ChangeState, seen: string): boolean {
  const same = [seen, shipped?.commit ?? ""];
  return seen === shipped?.commit || same.every((it) => delivery.rebased.includes(it));
}

/** Why no order of the user's can merge it. */
export function needsMaintainer({
  delivery: { forge, pull, merged, rejected },
}: ChangeState): Reason | null {
  if (!pull?.needsMaintainer || forge.kind === "local" || merged || rejected) return null;
  const message = `You cannot merge into ${forge.project}, so that is for its maintainers. Mark the pull request ready there once you have read it.`;
  return { code: "needs_maintainer", message };
}

/** What a person must settle before the change may be merged. Every order to merge passes here. */
export function unsettled(state: ChangeState, order: MergeOrder): Reason | null {
  const { proof, run, base } = state;
  const barred = needsMaintainer(state);
  if (barred) return barred;
  if (order.seen !== undefined && !isApproved(state, order.seen)) {
    const message = `Change ${run} has a newer commit than the one that you agreed to merge. Read it, then order the merge again.`;
    return { code: "head_moved", message, remedies: [remedy("Read it", "get_diff", { id: run })] };
  }
  if (base?.carries) {
    // Once they have landed it is moved off them and proved again, and that proof is what counts.
    if (order.ancestorsLanded && base.carries.target) return null;
    const message = `It builds on ${some(base.carries.changes.map((it) => it.run))}, which must be merged or rejected first.`;
    return {
      code: "depends_on_unmerged",
      message,
      remedies: [remedy("Land them in order", "merge_queue", {})],
    };
  }
  if (proof?.verdict === "held" && !isAccepted(state)) {
    const message = `Its proof is held, with ${count(countFindings(proof.findings), "finding")}. Read them, and accept them if they are fine. An acceptance is of exact code, so an edit or a new base voids it.`;
    const remedies = [
      remedy("Read the findings", "get_run", { id: run }),
      remedy("Accept them and merge", "merge_change", { id: run, accept: true }),
      ...(order.queued ? [remedy("Only accept them", "accept_change", { id: run })] : []),
    ];
    return { code: "proof_held", message, remedies };
  }
  if (proof?.verdict === "unchecked" && !order.allowUnchecked) {
    const remedies = [
      remedy("Merge it all the same", "merge_change", { id: run, allowUnchecked: true }),
    ];
    return { code: "proof_unchecked", message: "No check has been run on it.", remedies };
  }
  return order.refusesUntested && proof?.strength?.grade === "untested" ? untested(run) : null;
}

function untested(id: string): Reason {
  const text = "add tests that fail when the changed code is broken";
  const setting = { key: "queue.merge_untested", value: "true", user: true } as const;
  return {
    code: "proof_untested",
    message:
      "No test shows that it works, so the queue does not merge it by itself. Settle that, and then resume the queue.",
    remedies: [
      remedy("Read it", "get_diff", { id }),
      remedy("Merge it yourself", "merge_change", { id }),
      remedy("Have tests added", "revise_change", { id, text }),
      remedy("Let queues merge untested changes", "set_config", setting),
    ],
  };
}

export function towardMerge(draft: ChangeDraft, order: MergeOrder): Todo[] {
  const { state } = draft;
  const { shipped, publication, delivery, run } = state;
  if (delivery.merging?.hasEnqueued) return [{ do: "follow-merge-queue", enters: true, nth: 1 }];
  if (state.drift !== "nobody") return [{ do: "sync" }];
  if (!shipped || hasUnreviewedEdits(state)) {
    return decline(draft, {
      code: "edited_after_review",
      message: "Its code has changed since it was reviewed.",
      remedies: [remedy("Review and prove it again", "continue_change", { id: run })],
    });
  }
  const target = order.ancestorsLanded && state.base?.carries?.target;
  if (target) return [{ do: "restack", onto: "base", branch: target }];
  if (!isProved(state, shipped.tree) || delivery.provedOn !== state.base?.commit)
    return [{ do: "proof" }];
  if (!publication || !delivery.pull) return [{ do: "publish" }];
  const reason = unsettled(state, order);
  return reason ? decline(draft, reason) : [{ do: "merge", nth: 1 }];
}

export function afterMerge(
  draft: ChangeDraft,
  outcome: MergeOutcome,
  { nth, at }: { nth: number; at: number },
): Todo[] {
  const { params, delivery } = draft.state;
  if ("refused" in outcome) return decline(draft, outcome.refused);
  if ("secret" in outcome) return afterStop(draft, outcome.secret);
  if ("merged" in outcome) {
    const { merged: commit, unproved } = outcome;
    draft.add({ type: "change.merged", commit, byDrover: true, ...(unproved && { unproved }) });
    return [];
  }
  if ("forQueue" in outcome) {
    draft.add({ type: "merge.enqueued", ...outcome.forQueue });
    return [];
  }
  if ("behind" in outcome) {
    const message = `${outcome.behind} moved each time that the change was proved on it. Merge it when that is quieter.`;
    return delivery.restacks < MAX_RESTACKS
      ? [{ do: "restack", onto: "base", branch: outcome.behind }]
      : decline(draft, { code: "base_moving", message });
  }
  const awaits = "awaits" in outcome ? outcome.awaits : null;
  if (awaits && awaits !== "start")
    draft.add({ type: "pull.seen", ci: awaits, reviewed: false, strangers: [] });
  const checks = `the forge's checks to ${awaits === "pending" ? "end" : "appear"}`;
  const what = `${"blocked" in outcome ? outcome.blocked : checks} on ${delivery.pull?.url}`;
  if (nth >= mostLooks(draft.state)) {
    const otherwise = awaits === "absent" ? " If none is due for this commit, merge it there." : "";
    const message = `Drover has stopped waiting for ${what}. Merge it again after that.${otherwise}`;
    return decline(draft, { code: awaits ? `ci_${awaits}` : "merge_blocked", message });
  }
  const reason: Reason = { code: "awaiting_ci", message: `Waiting for ${what}` };
  return [
    { do: "wait", untilMs: at + params.watching.pollMs, reason },
    { do: "merge", nth: nth + 1 },
  ];
}

/** Gives the order up. A change that was not finished stops, and does not go back to its polling. */
export function decline(
  draft: ChangeDraft,
  reason: Reason,
  conflictsWith: string | null = null,
): Todo[] {
  draft.add({ type: "merge.declined", reason, conflictsWith });
  return currentStage(draft.state.progress) === null ? [] : [holdFor(reason)];
}
