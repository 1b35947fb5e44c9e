import type { Noted } from "../../../kernel/common-events.ts";
import type { Draft, EventTypes } from "../../../kernel/machine.ts";
import { own, without } from "../../../kernel/record.ts";
import type { Entry, FleetState, Job, Note, Outcome, Tick, Watch } from "./state.ts";

const RESOLVED_NOTES_KEPT = 50;
const OUTCOMES_KEPT = 50;

export type FleetFields = Pick<
  FleetState,
  "served" | "settings" | "followed" | "session" | "again" | "followUps" | "troubles"
>;

export type FleetEvent =
  | Noted
  | { readonly type: "fleet.changed"; readonly changes: Partial<FleetFields> }
  | { readonly type: "fleet.ticked"; readonly tick: Tick }
  | { readonly type: "fleet.replied"; readonly ticket: string; readonly outcome: Outcome }
  | { readonly type: "job.began"; readonly job: Job }
  | { readonly type: "job.ended"; readonly key: string }
  | { readonly type: "pane.enrolled"; readonly entry: Entry }
  | { readonly type: "pane.changed"; readonly pane: string; readonly changes: Partial<Entry> }
  | { readonly type: "pane.removed"; readonly pane: string }
  | { readonly type: "branch.forgotten"; readonly change: string }
  | { readonly type: "watch.added"; readonly watch: Watch }
  | { readonly type: "watch.changed"; readonly name: string; readonly changes: Partial<Watch> }
  | { readonly type: "watch.removed"; readonly name: string }
  | { readonly type: "note.added"; readonly note: Note }
  | { readonly type: "note.changed"; readonly id: string; readonly changes: Partial<Note> };

export type FleetDraft = Draft<FleetState, FleetEvent>;

export const FLEET_EVENTS: EventTypes<FleetEvent> = {
  "run.noted": true,
  "fleet.changed": true,
  "fleet.ticked": true,
  "fleet.replied": true,
  "job.began": true,
  "job.ended": true,
  "pane.enrolled": true,
  "pane.changed": true,
  "pane.removed": true,
  "branch.forgotten": true,
  "watch.added": true,
  "watch.changed": true,
  "watch.removed": true,
  "note.added": true,
  "note.changed": true,
};

export function begin({ socket }: Pick<FleetState, "socket">): FleetState {
  return {
    socket,
    served: false,
    settings: { tickMs: 180_000, fastTickMs: 90_000, stuckMs: 900_000 },
    tick: { count: 0, at: 0, deltas: [] },
    ...{ entries: {}, branches: {}, followed: [], session: null },
    ...{ watches: {}, notes: [], notesIssued: 0 },
    ...{ jobs: {}, jobsBegun: 0, again: null, followUps: 0, troubles: [], outcomes: [] },
  };
}

export function evolve(state: FleetState, event: FleetEvent): FleetState {
  const { jobs, entries, branches, watches, notes } = state;
  switch (event.type) {
    case "run.noted":
      return state;
    case "fleet.changed":
      return { ...state, ...event.changes };
    case "fleet.ticked":
      return { ...state, tick: event.tick };
    case "fleet.replied": {
      const outcomes = [...state.outcomes, { ticket: event.ticket, ...event.outcome }];
      return { ...state, outcomes: outcomes.slice(-OUTCOMES_KEPT) };
    }
    case "job.began": {
      const jobsBegun = state.jobsBegun + 1;
      return {
        ...state,
        jobsBegun,
        jobs: { ...jobs, [`${event.job.do}-${jobsBegun}`]: event.job },
      };
    }
    case "job.ended":
      return { ...state, jobs: without(jobs, event.key) };
    case "pane.enrolled": {
      const { pane, change, branch, repo } = event.entry;
      return {
        ...state,
        entries: { ...without(entries, pane), [pane]: event.entry },
        branches: change ? { ...branches, [change]: { branch, repo } } : branches,
      };
    }
    case "pane.changed":
      return { ...state, entries: patched(entries, event.pane, event.changes) };
    case "pane.removed":
      return { ...state, entries: without(entries, event.pane) };
    case "branch.forgotten":
      return { ...state, branches: without(branches, event.change) };
    case "watch.added":
      return { ...state, watches: { ...watches, [event.watch.name]: event.watch } };
    case "watch.changed":
      return { ...state, watches: patched(watches, event.name, event.changes) };
    case "watch.removed":
      return { ...state, watches: without(watches, event.name) };
    case "note.added":
      return { ...state, notes: [...notes, event.note], notesIssued: state.notesIssued + 1 };
    case "note.changed": {
      const all = notes.map((it) => (it.id === event.id ? { ...it, ...event.changes } : it));
      const dropped = all
        .filter(({ resolvedAt }) => resolvedAt !== null)
        .sort((a, b) => Number(a.resolvedAt) - Number(b.resolvedAt))
        .slice(0, -RESOLVED_NOTES_KEPT);
      return { ...state, notes: all.filter((it) => !dropped.includes(it)) };
    }
  }
}

function patched<T>(
  record: Readonly<Record<string, T>>,
  key: string,
  changes: Partial<T>,
): Readonly<Record<string, T>> {
  const old = own(record, key);
  return old ? { ...record, [key]: { ...old, ...changes } } : record;
}
