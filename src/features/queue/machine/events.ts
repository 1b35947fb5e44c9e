import type { CommonEvent } from "../../../kernel/common-events.ts";
import type { Reason } from "../../../kernel/errors.ts";
import type { Draft, Ending, EventTypes } from "../../../kernel/machine.ts";
import { incremented, without } from "../../../kernel/record.ts";
import {
  type Delay,
  type Entry,
  type Goal,
  type Job,
  knownCommits,
  type Landing,
  type Listed,
  type Plan,
  type QueueState,
  type Rest,
  startable,
} from "./state.ts";

type StoredLanding = Omit<Landing, "commits"> & Partial<Landing> & { readonly confirmed: boolean };

type OwnEvent =
  | { readonly type: "entry.added"; readonly entry: Listed }
  | { readonly type: "entry.changed"; readonly id: string; readonly changes: Partial<Entry> }
  | {
      readonly type: "queue.planned";
      readonly plan: Plan | null;
      readonly listed?: readonly string[];
    }
  | { readonly type: "goal.added"; readonly goal: Goal }
  | { readonly type: "goal.checked"; readonly id: string; readonly unmet: Reason | null }
  | { readonly type: "queue.confirmed" }
  | {
      readonly type: "landing.ordered";
      readonly landing: StoredLanding | null;
    }
  | { readonly type: "queue.halted"; readonly reason: Reason | null }
  | { readonly type: "quota.reached"; readonly delay: Delay | null }
  | { readonly type: "quota.unknown"; readonly account: string }
  | { readonly type: "queue.stopping" }
  | { readonly type: "queue.looked"; readonly looked: boolean }
  | { readonly type: "job.began"; readonly id: string; readonly job: Job }
  | { readonly type: "job.ended"; readonly id: string }
  | { readonly type: "queue.rested"; readonly rest: Rest | null }
  | { readonly type: "queue.ended"; readonly ending: Ending | null };

export type QueueEvent = OwnEvent | CommonEvent;

export type QueueDraft = Draft<QueueState, QueueEvent>;

export const QUEUE_EVENTS: EventTypes<OwnEvent> = {
  "entry.added": true,
  "entry.changed": true,
  "goal.added": true,
  "goal.checked": true,
  "queue.planned": true,
  "queue.confirmed": true,
  "landing.ordered": true,
  "queue.halted": true,
  "quota.reached": true,
  "quota.unknown": true,
  "queue.stopping": true,
  "queue.looked": true,
  "job.began": true,
  "job.ended": true,
  "queue.rested": true,
  "queue.ended": true,
};

export function begin(_params: unknown, run: string): QueueState {
  return {
    run,
    entries: [],
    goals: [],
    plan: null,
    listed: [],
    confirmed: false,
    landing: null,
    halt: null,
    overQuota: null,
    unguarded: {},
    stopping: false,
    looked: true,
    jobs: {},
    rest: null,
    serial: 0,
    visits: {},
    ending: null,
  };
}

export function evolve(state: QueueState, event: QueueEvent): QueueState {
  return { ...state, ...changed(state, event) };
}

function changed(state: QueueState, event: QueueEvent): Partial<QueueState> {
  const { entries, goals, jobs, serial } = state;
  switch (event.type) {
    case "entry.added": {
      const untouched = {
        reason: null,
        chained: null,
        standing: null,
        workedMs: 0,
        mayBeArmed: false,
      };
      return { entries: [...entries, { ...event.entry, state: "new", ...untouched }] };
    }
    case "entry.changed":
      return {
        entries: entries.map((it) => (it.id === event.id ? { ...it, ...event.changes } : it)),
      };
    case "goal.added":
      return { goals: [...goals, event.goal] };
    case "goal.checked": {
      const { id, unmet } = event;
      return { goals: goals.map((it) => (it.id === id ? { ...it, isChecked: true, unmet } : it)) };
    }
    case "queue.planned":
      return { plan: event.plan, listed: event.listed ?? startable(state) };
    case "queue.confirmed":
      return { confirmed: true };
    case "landing.ordered": {
      // An order that names no commits is for those that were known when it was confirmed.
      const commits = state.landing?.confirmed ? state.landing.commits : knownCommits(state);
      return { landing: event.landing && { commits, ...event.landing } };
    }
    case "queue.halted":
      return { halt: event.reason };
    case "quota.reached":
      return { overQuota: event.delay };
    case "quota.unknown":
      return { unguarded: incremented(state.unguarded, event.account) };
    case "queue.stopping":
      return { stopping: true };
    case "queue.looked":
      return { looked: event.looked };
    case "job.began":
      return { jobs: { ...jobs, [event.id]: event.job }, serial: serial + 1 };
    case "job.ended":
      return { jobs: without(jobs, event.id) };
    case "queue.rested":
      return { rest: event.rest, serial: serial + 1 };
    case "queue.ended":
      return { ending: event.ending, stopping: false, landing: null };
    case "step.began":
      return { visits: incremented(state.visits, event.name) };
    case "step.ended":
    case "run.noted":
      return {};
  }
}
