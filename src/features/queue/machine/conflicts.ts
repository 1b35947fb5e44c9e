import { type Reason, reasonOf } from "../../../kernel/errors.ts";
import type { PickConflict } from "../../../steps/starting-point.ts";
import type { Task } from "./contracts.ts";
import { inOrder, isDropped, lineage, startingPointOf } from "./dependencies.ts";
import type { QueueDraft } from "./events.ts";
import { beginJob, change } from "./jobs.ts";
import { type Conflict, type Entry, entryOf, type QueueState } from "./state.ts";

// A change that has shipped and no longer fits is sent back to its author. Others go on meanwhile.

/** A base that conflicts this often is moving faster than an author can follow. */
const MAX_RESOLUTIONS = 3;

const AT_MERGE: Partial<Record<Reason["code"], Conflict["needs"]>> = {
  merge_conflict: "resolve",
  check_failed: "repair",
};

/** Records why a merge did not happen, if its author can put that right. */
export function afterDeclinedMerge(draft: QueueDraft, id: string, reason: Reason): void {
  const needs = AT_MERGE[reason.code];
  if (needs) change(draft, id, { conflict: { needs, reason, beside: [] } });
}

/** Lays a conflict on the entry that must give way. False if that is in no queue of ours. */
export function afterPickConflict(draft: QueueDraft, met: PickConflict): boolean {
  const { state } = draft;
  const culprit = entryOf(state, met.run);
  if (!culprit) return false;
  const others = met.beside.flatMap((id) => entryOf(state, id) ?? []);
  // One that follows it through another repository must merge later, so that is the one to move.
  const later = others.find((it) => lineage(state, [it]).includes(culprit));
  const beside = later ? [culprit.id] : others.map(({ id }) => id);
  const conflict = { needs: "catch-up", reason: reasonOf(met), beside } as const;
  change(draft, (later ?? culprit).id, { conflict });
  return true;
}

/** `room` is how many more agents may be set to work. */
export function beginResolutions(draft: QueueDraft, room: number): void {
  const due = inOrder(draft.state).filter((it) => isDue(draft.state, it));
  for (const { id, conflict, movedOnto = [], resolutions = 0 } of due.slice(0, Math.max(0, room))) {
    change(draft, id, {
      ...{ state: "running", reason: null, conflict: null, resolutions: resolutions + 1 },
      movedOnto: [...new Set([...movedOnto, ...(conflict?.beside ?? [])])],
    });
    const entry = entryOf(draft.state, id) as Entry;
    const needs = conflict?.needs ?? "catch-up";
    const task: Task =
      needs === "catch-up"
        ? { do: needs, footing: startingPointOf(draft.state, entry) }
        : { do: needs };
    beginJob(draft, entry, task, needs === "repair" ? "repair" : "resolve");
  }
}

/** It waits for the merges in its repository, each of which would move the base again. */
function isDue(state: QueueState, entry: Entry): boolean {
  const { id, repo, conflict, resolutions = 0 } = entry;
  if (!conflict || resolutions >= MAX_RESOLUTIONS || state.jobs[id]) return false;
  const isMerging = state.entries.some(
    (it) => it.repo === repo && (it.state === "merging" || it.guess),
  );
  const under = lineage(state, [entry], (it) => it.repo === repo).filter(
    (it) => it !== entry && !isDropped(it),
  );
  return (
    ["done", "halted"].includes(entry.state) &&
    !isMerging &&
    !under.some((it) => it.conflict || ["running", "parked", "failed"].includes(it.state))
  );
}

/** A person has acted, and may have put things right. Each author gets its tries again. */
export function forgetConflicts(draft: QueueDraft): void {
  for (const { id } of draft.state.entries.filter((it) => it.conflict || it.resolutions))
    change(draft, id, { conflict: null, resolutions: 0 });
}
