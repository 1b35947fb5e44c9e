import type { Reason } from "../../../kernel/errors.ts";
import type { Ending } from "../../../kernel/machine.ts";
import type { MergeMethod } from "../../../steps/forge.ts";
import type { ChangeStatus, GuessOutcome, Task } from "./contracts.ts";

export const MODES = ["cherry-pick-ladder", "merge-auto", "stacked-prs"] as const;

export type Mode = (typeof MODES)[number];

export const ORDERS = ["given", "confidence", "hybrid"] as const;

export type Order = (typeof ORDERS)[number];

/** Where an entry stands, and where it can go from there. */
export const TRANSITIONS = {
  /** Its intake is still to be run, or it is to be looked at again. */
  new: ["ready", "running", "done", "merged", "parked", "failed", "skipped"],
  /** It waits for its turn. */
  ready: ["running", "new", "skipped"],
  running: ["ready", "done", "merged", "parked", "failed", "new", "skipped"],
  /** It has shipped, so that others can build on it. */
  done: ["merging", "running", "new", "skipped"],
  merging: ["merged", "halted", "done", "skipped"],
  merged: [],
  /** It needs a person. The rest go on. */
  parked: ["new", "merging", "skipped"],
  failed: ["new", "skipped"],
  /** Its merge did not happen. */
  halted: ["running", "new", "skipped"],
  skipped: ["new", "done"],
} as const;

export type EntryState = keyof typeof TRANSITIONS;

/** A change as it is put on the queue. */
export interface Listed {
  readonly id: string;
  readonly title: string;
  /** The root of its repository's checkout. */
  readonly repo: string;
  readonly after: readonly string[];
}

/** What keeps a shipped change from being built on or merged, until its author has put it right. */
export interface Conflict {
  readonly needs: "catch-up" | "resolve" | "repair";
  readonly reason: Reason;
  /** The entries that it must be moved onto. */
  readonly beside: readonly string[];
}

/** The run that planned some of the entries. */
export interface Goal {
  readonly id: string;
  readonly title: string;
  readonly entries: readonly string[];
  /** It has been told that they have all shipped. */
  readonly isChecked?: boolean;
  /** Why that did not end with the goal met. */
  readonly unmet?: Reason | null;
}

export interface Entry extends Listed {
  readonly state: EntryState;
  readonly reason: Reason | null;
  /** The entry that it was chained to without being asked to be. */
  readonly chained: string | null;
  /** What its change last said of itself. */
  readonly standing: ChangeStatus | null;
  readonly workedMs: number;
  /** Its change, or its forge, may go on to merge it until it is told not to. */
  readonly mayBeArmed: boolean;
  readonly conflict?: Conflict | null;
  /** How often it has been sent back for one since a person last acted. */
  readonly resolutions?: number;
  /** The entries that it conflicted with, and is now built on. Absent if it was never sent back. */
  readonly movedOnto?: readonly string[];
  readonly guess?: Guess | null;
  /** It has shown that the changes of its repository can only be proved in turn. */
  readonly endsGuessing?: true;
}

/** A proof of what an entry is expected to be when its turn to merge comes. */
export interface Guess {
  readonly key: string;
  /** The entries that are taken to land before it, in order. */
  readonly ahead: readonly string[];
  /** The entry's own commit when it was begun. */
  readonly commit: string;
  readonly status: "proving" | GuessOutcome | "discarding";
}

/** How a queue is run. The mode is fixed once it has been confirmed. */
export interface Plan {
  readonly mode: Mode;
  readonly modeSource: "flag" | "config" | "default";
  readonly order: Order;
  /** Null is one at a time, each chained to the last. */
  readonly parallel: number | null;
  readonly deadlineMs: number | null;
  /** Only intakes run before this time. It is dropped once that has come. */
  readonly notBefore?: Delay | null;
  /** No change begins while this percentage of one of its accounts' limits is used. */
  readonly quota?: number | null;
  readonly merge: MergeTerms;
}

export interface Delay {
  readonly untilMs: number;
  readonly reason: Reason;
}

export interface MergeTerms {
  readonly method: MergeMethod | null;
  readonly allowUnchecked: boolean;
}

/** One order to land changes. */
export interface Landing extends MergeTerms {
  readonly ids: readonly string[];
  /** For each of those, the commit that it was ordered at. No later one is merged. */
  readonly commits: Readonly<Record<string, string>>;
  /** The pause, stop or halt that was lifted for it, and that holds again afterwards. */
  readonly lifted?: Reason | null;
}

/** What the queue has under way for one entry, or for a goal. */
export interface Job {
  readonly key: string;
  /** The step that `show` lists it under, if any. */
  readonly step: { readonly key: string; readonly name: string } | null;
  readonly work:
    | Task
    | { readonly do: "disarm" }
    | { readonly do: "check_quota"; readonly quota: number }
    | { readonly do: "conclude"; readonly begins: boolean }
    | { readonly do: "wait"; readonly untilMs: number; readonly reason: Reason }
    /** Its pull request is due another look, which waits for one of the `parallel` places. */
    | { readonly do: "await-room" };
}

/** Why the queue as a whole waits for a person, or for a time. */
export type Rest = { readonly key: string } & (
  | { readonly for: "start" | "merge" }
  | { readonly for: "resume"; readonly reason: Reason }
  | ({ readonly for: "time" } & Delay)
);

export interface QueueState {
  readonly run: string;
  /** In the order in which they were added. */
  readonly entries: readonly Entry[];
  readonly goals: readonly Goal[];
  readonly plan: Plan | null;
  /** The entries that the latest start listed. A yes runs those alone. */
  readonly listed: readonly string[];
  readonly confirmed: boolean;
  readonly landing: (Landing & { readonly confirmed: boolean }) | null;
  /** Why no entry may begin. Those under way go on. */
  readonly halt: Reason | null;
  /** The quota is used, so no change begins until its limit resets. */
  readonly overQuota: Delay | null;
  /** By account, the changes that began with no figure to hold against the quota. */
  readonly unguarded: Readonly<Record<string, number>>;
  /** A person has ended the queue. It waits only for what is under way. */
  readonly stopping: boolean;
  /** The parked entries have been looked at since another last finished. */
  readonly looked: boolean;
  readonly jobs: Readonly<Record<string, Job>>;
  readonly rest: Rest | null;
  readonly serial: number;
  readonly visits: Readonly<Record<string, number>>;
  readonly ending: Ending | null;
}

/** Following a chain looks up each link, which a search would make quadratic. */
const BY_ID = new WeakMap<readonly Entry[], ReadonlyMap<string, Entry>>();

export function entryOf({ entries }: QueueState, id: string): Entry | undefined {
  if (!BY_ID.has(entries)) BY_ID.set(entries, new Map(entries.map((it) => [it.id, it])));
  return BY_ID.get(entries)?.get(id);
}

export function inState({ entries }: QueueState, ...states: EntryState[]): Entry[] {
  return entries.filter(({ state }) => states.includes(state));
}

/** The entries that a stop paused midway, or that a start had not listed. The next start takes them up. */
export function putOff(state: QueueState): Entry[] {
  const codes = ["stopped", "not_listed"];
  return inState(state, "skipped").filter(({ reason }) => codes.includes(reason?.code ?? ""));
}

/** The ids that a start lists. */
export function startable(state: QueueState): string[] {
  const again = putOff(state);
  return state.entries
    .filter((it) => it.state !== "skipped" || again.includes(it))
    .map(({ id }) => id);
}

/** Each entry's commit, as the queue last heard of it. */
export function knownCommits({ entries }: QueueState): Record<string, string> {
  return Object.fromEntries(
    entries.flatMap(({ id, standing }) => (standing?.work ? [[id, standing.work.commit]] : [])),
  );
}
