import { noteOf } from "../../../kernel/common-events.ts";
import type { ReasonCode } from "../../../kernel/errors.ts";
import type { Remedy } from "../../../kernel/remedy.ts";
import type { FleetDraft, FleetFields } from "./events.ts";
import { type Enrolment, type Entry, hasJob, type Job, nameOf, type Watch } from "./state.ts";

// The small moves that every decision is made of. A change that changes nothing is not stored.

function differing<T extends object>(old: T, changes: Partial<T>): Partial<T> | null {
  const fields = Object.entries(changes).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(old[name as keyof T]),
  );
  return fields.length > 0 ? (Object.fromEntries(fields) as Partial<T>) : null;
}

export function changeFleet(draft: FleetDraft, wanted: Partial<FleetFields>): void {
  const changes = differing<FleetFields>(draft.state, wanted);
  if (changes) draft.add({ type: "fleet.changed", changes });
}

export function changePane(draft: FleetDraft, pane: string, wanted: Partial<Entry>): void {
  const entry = draft.state.entries[pane];
  const changes = entry && differing(entry, wanted);
  if (changes) draft.add({ type: "pane.changed", pane, changes });
}

export function changeWatch(draft: FleetDraft, watch: Watch, wanted: Partial<Watch>): void {
  const changes = differing(watch, wanted);
  if (changes) draft.add({ type: "watch.changed", name: watch.name, changes });
}

export function beginJob(draft: FleetDraft, job: Job): void {
  draft.add({ type: "job.began", job });
}

export function dropJobs(draft: FleetDraft, test: (job: Job) => boolean): void {
  for (const [key, job] of Object.entries(draft.state.jobs))
    if (test(job)) draft.add({ type: "job.ended", key });
}

export function log(
  draft: FleetDraft,
  code: ReasonCode,
  about: string,
  line: string,
  ...remedies: Remedy[]
): void {
  draft.add(noteOf({ code, message: `${about}: ${line}`, remedies }));
}

/** True only for the first of a run of failures. */
export function isNewFailure(draft: FleetDraft, what: string, failing: boolean): boolean {
  const others = draft.state.troubles.filter((it) => it !== what);
  const wasFailing = others.length < draft.state.troubles.length;
  if (failing !== wasFailing)
    changeFleet(draft, { troubles: failing ? [...others, what] : others });
  return failing && !wasFailing;
}

export function tell(draft: FleetDraft, entry: Entry, title: string, summary: string): void {
  const notice = { about: nameOf(entry), title, summary, repo: entry.repo };
  beginJob(draft, { do: "notify", notice });
}

export function askForLook(draft: FleetDraft, kind: "look" | "tick"): void {
  if (!hasJob(draft.state, (job) => job.do === "look"))
    beginJob(draft, { do: "look", tick: kind === "tick" });
  else if (draft.state.again !== "tick") changeFleet(draft, { again: kind });
}

export function enrol(draft: FleetDraft, enrolment: Enrolment, at: number): void {
  const { pane, birth, change, role, autoAnswer } = enrolment;
  const old = draft.state.entries[pane];
  // Keys that are on their way to this very pane must not be decided on a second time.
  const asking = old?.birth === birth && old.asking?.status === "answering" ? old.asking : null;
  const unseen = { fate: null, agent: null, since: at };
  const seen = { ...unseen, stage: null, complete: false, pr: null, queued: false };
  const entry = { ...enrolment, enrolledAt: at, transitionAt: at, seen, asking, stall: null };
  dropJobs(draft, (job) => job.do === "judge" && job.pane === pane);
  draft.add({ type: "pane.enrolled", entry });
  if (change && role !== "agent") follow(draft, change, autoAnswer);
  mark(draft, entry, true);
}

export function remove(draft: FleetDraft, entry: Entry): void {
  dropJobs(draft, (job) => job.do === "judge" && job.pane === entry.pane);
  draft.add({ type: "pane.removed", pane: entry.pane });
  mark(draft, entry, false);
}

export function follow(draft: FleetDraft, change: string, wanted: boolean): void {
  const { followed } = draft.state;
  if (followed.includes(change) === wanted) return;
  const others = followed.filter((it) => it !== change);
  changeFleet(draft, { followed: wanted ? [...others, change] : others });
}

/** A worker shares its window with whoever started it, and so never marks it. */
function mark(draft: FleetDraft, entry: Entry, tracked: boolean): void {
  const { pane, birth, occupant, role } = entry;
  dropJobs(draft, (job) => job.do === "mark" && job.pane === pane);
  if (role !== "worker")
    beginJob(draft, { do: "mark", name: nameOf(entry), pane, birth, occupant, tracked });
}
