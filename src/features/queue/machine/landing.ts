import type { Reason } from "../../../kernel/errors.ts";
import { remedy } from "../../../kernel/remedy.ts";
import { unmet } from "./dependencies.ts";
import type { QueueDraft } from "./events.ts";
import { goalsDue } from "./goals.ts";
import {
  type Entry,
  inState,
  type Landing,
  type MergeTerms,
  putOff,
  type QueueState,
} from "./state.ts";

const PAUSED: Reason = {
  code: "paused",
  message: "There is more in the queue.",
  remedies: [remedy("Resume the queue", "resume_run", { id: null })],
};

const GOAL_UNCHECKED: Reason = { ...PAUSED, message: "Its goal is still to be checked." };

/** How an entry is to be merged, or null if nobody has asked for that. */
export function termsFor({ plan, landing }: QueueState, { id }: Entry): MergeTerms | null {
  if (landing) return landing.confirmed && landing.ids.includes(id) ? landing : null;
  return plan?.mode === "merge-auto" ? plan.merge : null;
}

/**
 * Those terms, if it is ready to be merged. A person's order also takes up one whose last merge was
 * cut short, by a fault or by a stop.
 */
export function termsIfReady(state: QueueState, entry: Entry): MergeTerms | null {
  const { state: now, standing } = entry;
  const isReady = now === "done" || (now === "parked" && state.landing && standing?.isMergeCut);
  return isReady && standing?.work ? termsFor(state, entry) : null;
}

/** What an entry's change is told of those terms. */
export function orderFor(
  { landing }: QueueState,
  { id }: Entry,
  { method, allowUnchecked }: MergeTerms,
): MergeTerms & { readonly seen?: string } {
  return { method, allowUnchecked, ...(landing && { seen: landing.commits[id] ?? "" }) };
}

export function mayMerge(state: QueueState): boolean {
  // Under merge-auto a change is not finished until it has merged, so a deadline or a stop lets it.
  if (state.halt && state.halt.code !== "deadline") return false;
  return !state.landing || inState(state, "new").length === 0;
}

/** What was ordered to land, and has not. One that proves to be rejected is let go, if others are left. */
export function unlanded({ entries }: QueueState, { ids }: Landing): Entry[] {
  const asked = entries.filter(({ id }) => ids.includes(id));
  const kept = asked.filter(({ state }) => state !== "skipped");
  return (kept.length > 0 ? kept : asked).filter(
    (it) => it.state !== "merged" && it.standing?.work,
  );
}

/**
 * Ends an order to merge, whether it was carried out or declined. It was permission for those merges
 * alone, so it neither finishes the rest of the queue nor sets that going.
 */
export function closeLanding(draft: QueueDraft): void {
  const { state } = draft;
  const lifted = state.landing?.lifted;
  draft.add({ type: "landing.ordered", landing: null });
  // One that waits for a time was going to go on by itself.
  if (!lifted && (state.plan?.notBefore || state.overQuota)) return;
  const wouldGoOn =
    inState(state, "new", "ready").some((it) => !unmet(state, it)) ||
    (state.plan?.mode === "merge-auto" && inState(state, "done").some((it) => it.standing?.work));
  const isUnfinished = inState(state, "ready", "parked").length > 0 || putOff(state).length > 0;
  const hasEntriesLeft = wouldGoOn || (lifted && isUnfinished);
  if (!hasEntriesLeft && goalsDue(state).length === 0) return;
  if (lifted?.code === "stopped") draft.add({ type: "queue.stopping" });
  const reason = state.halt ?? (hasEntriesLeft ? (lifted ?? PAUSED) : GOAL_UNCHECKED);
  draft.add({ type: "queue.halted", reason });
}
