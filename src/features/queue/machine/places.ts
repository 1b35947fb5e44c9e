import type { QueueDraft } from "./events.ts";
import { beginJob } from "./jobs.ts";
import { type Entry, type EntryState, inState, type QueueState } from "./state.ts";

// A queue has `parallel` places for changes at work. One that only waits for its pull request's
// review or checks gives its place to the next, and needs one again before it does anything more.

/** With one place, changes go strictly one after another, since each may build on the last. */
export function hasLeftItsPlace({ plan, jobs }: QueueState, { id, state }: Entry): boolean {
  const work = jobs[id]?.work;
  if (work?.do === "await-room") return true;
  const awaitsForge = work?.do === "wait" && work.reason.code === "awaiting_review";
  return awaitsForge && state === "running" && (plan?.parallel ?? 1) > 1;
}

export function placesTaken(state: QueueState, ...states: EntryState[]): number {
  return inState(state, ...states).filter((it) => !hasLeftItsPlace(state, it)).length;
}

/** They are under way, so they come before anything new, and a pause does not keep them. */
export function returnToPlaces(draft: QueueDraft): void {
  const { state } = draft;
  const room = (state.plan?.parallel ?? 1) - placesTaken(state, "running");
  const due = inState(state, "running").filter(
    ({ id }) => state.jobs[id]?.work.do === "await-room",
  );
  for (const entry of due.slice(0, Math.max(0, room)))
    beginJob(draft, entry, { do: "follow", resume: false });
}
