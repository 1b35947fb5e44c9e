import type { Reason } from "../../../kernel/errors.ts";
import type { EffectInput } from "../../../kernel/machine.ts";
import { shortSha } from "../../../kernel/text.ts";
import { afterDeclinedMerge, afterPickConflict } from "./conflicts.ts";
import { type ChangeStatus, disarm, tend } from "./contracts.ts";
import type { QueueDraft } from "./events.ts";
import { halt, stopsAll } from "./halt.ts";
import { beginJob, change, endJob } from "./jobs.ts";
import { hasLeftItsPlace } from "./places.ts";
import { type Entry, type EntryState, inState, type Job } from "./state.ts";

export function absorb(draft: QueueDraft, entry: Entry, { work }: Job, input: EffectInput): void {
  const { id } = entry;
  if (work.do === "wait") {
    const needsRoom = hasLeftItsPlace(draft.state, entry);
    return beginJob(
      draft,
      entry,
      needsRoom ? { do: "await-room" } : { do: "follow", resume: false },
    );
  }
  if (work.do === "disarm") {
    const { merged } = disarm.result(input);
    change(draft, id, { mayBeArmed: false });
    endJob(draft, id, "", "");
    // The forge got there first.
    if (!merged) return;
    change(draft, id, { state: "new" });
    return beginJob(draft, entry, { do: "follow", resume: true });
  }

  const { standing, refused, workedMs } = tend.result(input);
  const { at, wakesAt, title } = standing;
  const reason = explained(entry, refused) ?? standing.reason;
  change(draft, id, { standing, workedMs, title });
  if (at === "sleeping" && wakesAt !== null && reason && !refused) {
    if (entry.state === "new" && standing.released) change(draft, id, { state: "running" });
    return beginJob(draft, entry, {
      do: "wait",
      untilMs: wakesAt,
      reason: { ...reason, message: `${id}: ${reason.message}` },
    });
  }
  const state = stateAfter(entry, standing, refused);
  const isFine = ["done", "merged"].includes(state) || reason?.code === "queued";
  change(draft, id, {
    state,
    reason: isFine && reason?.code !== "merged_unproved" ? null : reason,
    ...(state === "merged" && { mayBeArmed: false }),
  });
  endJob(
    draft,
    id,
    isFine ? "succeeded" : state,
    isFine ? progress(draft, standing, state) : (reason?.message ?? state),
  );
  if (entry.state !== "new") draft.add({ type: "queue.looked", looked: false });
  if (standing.conflict && work.do === "release") {
    change(draft, id, { chained: null });
    afterPickConflict(draft, standing.conflict);
  }
  if (entry.state === "merging" && reason && !refused) afterDeclinedMerge(draft, id, reason);
  // A look finds what stopped the last merge. Only the next can tell whether that still holds.
  const isOld = standing.isMergeCut && work.do === "follow" && !work.resume;
  if (reason && stopsAll(reason) && !isOld) halt(draft, reason);
}

/** The person did not revise it, so they are told why it has a commit that they have not seen. */
function explained({ resolutions }: Entry, refused: Reason | null): Reason | null {
  if (refused?.code !== "head_moved" || !resolutions) return refused;
  const message =
    "It no longer fitted its base, so its author put that right, and it was reviewed and proved again. Read the new commit, then order the merge again.";
  return { ...refused, message };
}

function stateAfter(
  { state }: Entry,
  { at, released }: ChangeStatus,
  refused: Reason | null,
): EntryState {
  if (at === "merged") return "merged";
  if (state === "merging") return "halted";
  if (refused && !released) return "parked";
  const states = {
    queued: "ready",
    shipped: "done",
    failed: "failed",
    closed: "skipped",
    waiting: "parked",
    sleeping: "parked",
  } as const;
  return states[at];
}

function progress(
  { state }: QueueDraft,
  { work, confidence, reason }: ChangeStatus,
  now: EntryState,
): string {
  if (now === "ready")
    return confidence === null ? "it needs no intake" : `confidence ${confidence.toFixed(1)}`;
  if (now === "merged") return `merged as ${shortSha(work?.merged ?? "")}`;
  const untested = work?.grade === "untested" ? " but untested" : "";
  const what = work
    ? `${work.verdict ?? "edited since its proof"}${untested}, ${work.pr ?? work.branch}`
    : (reason?.message ?? "");
  return `${what}. ${inState(state, "done", "merging", "halted", "merged").length} of ${state.entries.length} complete`;
}
