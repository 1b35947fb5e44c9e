import type { RunListing, RunRecord } from "../../kernel/engine.ts";
import type { Reason } from "../../kernel/errors.ts";
import type { EntryFacts, QueueFacts, QueueOutline } from "./machine/outline.ts";
import type { QueueState } from "./machine/state.ts";

// How a stored run is read as a queue.

export const QUEUE = "queue";

export const isQueue = ({ kind }: { readonly kind: string }): boolean => kind === QUEUE;

/** Empty for any other kind of run. */
export function entriesOf({ summary }: RunListing): readonly EntryFacts[] {
  return (summary as Partial<QueueOutline>).queue?.entries ?? [];
}

export function queueState({ run }: RunRecord): QueueState {
  return run.state as QueueState;
}

/** That its quota is used, unless the queue's own reason says so already. */
export function quotaNews(quota: QueueFacts["quota"], reason: Reason | null): string | null {
  return reason?.code === "quota_reached" ? null : (quota?.reached ?? null);
}

export function toLand(
  entries: readonly EntryFacts[],
  isLive: (run: string) => boolean,
): EntryFacts[] {
  return entries.filter(({ id, state }) => state === "done" && isLive(id));
}
