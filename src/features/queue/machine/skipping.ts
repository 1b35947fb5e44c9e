import { type Refusal, refuse } from "../../../kernel/machine.ts";
import { remedy } from "../../../kernel/remedy.ts";
import { inOrder, isDropped, parentsOf } from "./dependencies.ts";
import type { QueueDraft } from "./events.ts";
import { change, lookAt } from "./jobs.ts";
import type { Entry, QueueState } from "./state.ts";

/** What skipping one entry does to the others, by their ids. */
export interface Affected {
  /** They were told to follow it, directly or through others, and cannot begin without it. */
  readonly neverBegin: readonly string[];
  /** They follow it too and have begun, so they cannot merge. */
  readonly neverMerge: readonly string[];
  /** They were only chained to it. Its code is taken out of them when they are merged. */
  readonly loseItsCode: readonly string[];
}

const hasBegun = ({ state, standing }: Entry): boolean =>
  state === "running" || standing?.released === true;

export function affectedBySkip(state: QueueState, { id }: Entry): Affected {
  const stranded = new Set<string>();
  const builtOn = new Set<string>();
  const isAmong = (ids: Set<string>, it: Entry): boolean =>
    parentsOf(state, it).some((parent) => ids.has(parent.id));
  // Each comes after those that it depends on.
  const open = inOrder(state).filter((it) => it.state !== "merged" && it.id !== id);
  for (const it of open) {
    if (it.after.includes(id) || (isAmong(stranded, it) && !isDropped(it))) stranded.add(it.id);
    else if (isAmong(new Set([id]), it) || isAmong(builtOn, it)) builtOn.add(it.id);
  }
  const among = (ids: Set<string>, fits: (it: Entry) => boolean): string[] =>
    open.filter((it) => ids.has(it.id) && !isDropped(it) && fits(it)).map((it) => it.id);
  return {
    neverBegin: among(stranded, (it) => !hasBegun(it)),
    neverMerge: among(stranded, hasBegun),
    loseItsCode: among(builtOn, () => true),
  };
}

/**
 * Takes a skipped entry back, in its old place. It never undoes a stop, and a merge that was ordered
 * before the skip is not ordered again. `isLatest` is that there is no later queue.
 */
export function unskip(draft: QueueDraft, entry: Entry, isLatest: boolean): Refusal | null {
  const { id, state, reason, standing } = entry;
  if (state !== "skipped" || reason?.code !== "skipped")
    return refuse("not_skipped", `You have not skipped ${id}, so there is nothing to undo.`);
  const { ending, stopping, plan, confirmed } = draft.state;
  const hasShipped = standing?.at === "shipped";
  const isStopped = stopping || ending?.status === "cancelled";
  const leavesNoWork = ending?.status === "succeeded" && plan?.mode !== "merge-auto";
  const isPast = ending !== null && !isLatest;

  if (hasShipped && (isStopped || isPast || leavesNoWork))
    change(draft, id, { state: "done", reason: null });
  else if (isPast)
    return refuse(
      "queue_ended",
      `A later queue has been begun, so ${id} cannot run in this one. Add it to that.`,
      remedy("Add it to the later queue", "requeue_change", { id }),
    );
  else if (isStopped)
    change(draft, id, { reason: { code: "stopped", message: "You stopped the queue." } });
  else {
    if (ending) draft.add({ type: "queue.ended", ending: null });
    change(draft, id, { state: "new", reason: null });
    if (hasShipped && confirmed) lookAt(draft, [entry], true);
  }
  return null;
}
