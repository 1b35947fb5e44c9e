import type { Untimed } from "../../kernel/decide-batch.ts";
import type { Effect } from "../../kernel/effect.ts";
import type { RunFilter } from "../../kernel/engine.ts";
import type { Reason } from "../../kernel/errors.ts";
import type { Command, Event } from "../../kernel/machine.ts";
import type { Past, Reach } from "../../kernel/roster.ts";
import type { Summary } from "../../kernel/run.ts";

// The seam between Drover and `drover-temporal`. It is not public, so the two must be of one
// version. All that passes through a workflow is stored in its history, and only ever gains fields.

/** What never changes about a run. */
export interface Card {
  readonly id: string;
  readonly kind: string;
  readonly createdAt: number;
  readonly parent: string | null;
  /** The run whose worktree and budget it shares, which is itself unless it is a child. */
  readonly root: string;
  /** The machine that began it. Temporal only carries this. */
  readonly origin: unknown;
}

export interface Commit {
  /** Of its last event. */
  readonly seq: number;
  readonly at: number;
  readonly format: number;
  readonly events: readonly Event[];
}

/** A run's events. Those from before it last continued as new are in a blob. */
export interface Story {
  readonly archive: { readonly blob: string; readonly seq: number } | null;
  readonly commits: readonly Commit[];
}

/** All that a worker needs to rebuild a run's folders. */
export interface Handover {
  readonly tenure: number;
  readonly serial: number;
  readonly manifest: string;
}

/** A person's edits to a run's documents, by path. */
export type Edits = Readonly<Record<string, { readonly hash: string; readonly serial: number }>>;

/** Where a run's effects are performed. The tenure rises with each move to another worker. */
export interface Berth {
  readonly worker: string | null;
  readonly tenure: number;
  readonly handover: Handover | null;
  readonly edits: Edits;
}

/** What the visibility store holds of a run. */
export interface Posted extends Omit<Card, "origin"> {
  /** Rises with each change to this. */
  readonly stamp: number;
  readonly updatedAt: number;
  readonly summary: Summary;
  readonly children: readonly string[];
  /** The runs that its effects are driving now. */
  readonly tending: readonly string[];
  /** The process that last decided for it, or null if it rests. */
  readonly pid: number | null;
  /** Only timers are in flight. */
  readonly onClock: boolean;
  /** The latest requests that drove or released it. */
  readonly heard: readonly string[];
  readonly handover: Handover | null;
}

/** A request to a run. If its command is refused, the rest is dropped too. */
export interface Order {
  readonly request: string;
  readonly command?: Command;
  /** How far it is to run by itself from now. `none` ends its attempts, and leaves it resumable. */
  readonly reach?: Reach;
  readonly edits?: Readonly<Record<string, string>>;
}

export interface Reply {
  readonly refused: Reason | null;
}

export interface Reading {
  readonly card: Card;
  readonly story: Story;
  readonly posted: Posted;
  /** Names the part of its history that this was read from. */
  readonly execution: string;
  /** What came of its latest requests. */
  readonly replies: Readonly<Record<string, Reason | null>>;
  /** Orders that are stored, and that no worker has decided. */
  readonly pending: readonly Order[];
  /** It has something to decide, and no worker has come for it. */
  readonly unattended: boolean;
}

/** What a run's history tells whoever follows it. */
export type News =
  | { readonly type: "commit"; readonly commit: Commit; readonly summary: Summary }
  | ({ readonly type: "reply"; readonly request: string } & Reply)
  | { readonly type: "posted"; readonly posted: Posted }
  | { readonly type: "attended"; readonly attended: boolean };

export interface Deciding {
  readonly card: Card;
  readonly story: Story;
  /** The last decision's, under which a worker may still have the state. */
  readonly token: string | null;
  readonly inputs: readonly { readonly input: Untimed | null; readonly request?: string }[];
  /** The effects whose specs are not wanted, because they are in flight. */
  readonly flying: readonly string[];
  readonly at: number;
}

export interface Wanted extends Effect {
  /** The run that it works through. Such an effect needs no folder, so any worker performs it. */
  readonly through?: string;
}

/** It is recorded, so replaying a workflow never runs a machine. */
export interface Decision {
  readonly token: string;
  readonly pid: number;
  readonly commit: Commit | null;
  readonly replies: readonly ({ readonly request: string } & Reply)[];
  readonly summary: Summary;
  readonly wanted: readonly Wanted[];
  readonly isStopped: boolean;
  readonly cleared: string | null;
}

export interface Assignment {
  readonly card: Card;
  readonly effect: Wanted;
  /** Tells this attempt from an earlier one, whose words no longer count. */
  readonly attempt: string;
  readonly past: Past;
  /** The tenure in which an earlier attempt may have begun. */
  readonly begunIn: number | null;
  readonly berth: Berth | null;
  /** For a child run: how far it is to go, and whether it is to be resumed. */
  readonly reach: Reach;
  readonly resumes: boolean;
}

export interface Outcome {
  /** Null for an attempt that was cut short. */
  readonly input: Untimed | null;
  readonly handover: Handover | null;
  /** The worker is stopping. With `untouched`, it never began the effect. */
  readonly leaving?: "touched" | "untouched";
}

/** An attempt's line to its run. */
export interface Link {
  readonly signal: AbortSignal;
  /** The signal aborted because the run no longer wants the effect, and not to try it elsewhere. */
  isDropped(): boolean;
  /** Resolves once the input is committed, and rejects if the run has given this attempt up. */
  submit(input: Untimed): Promise<void>;
  saved(handover: Handover): Promise<void>;
  /** Resolves once all that was handed to those two has been answered. */
  flushed(): Promise<unknown>;
}

/** What a worker does for Temporal. */
export interface Duties {
  readonly id: string;
  /** Aborts when the worker is to take no more runs. */
  readonly draining: AbortSignal;
  /** Resolves once it is draining and has nothing in flight. */
  readonly drained: Promise<void>;
  ready(): void;
  warn(text: string): void;
  hasRoom(): boolean;
  /** Gives false if it is draining. */
  claim(root: string): boolean;
  /** The run has nothing in flight. If it has ended, its folders may go. */
  release(card: Card, hasEnded: boolean): Promise<void>;
  decide(deciding: Deciding): Promise<Decision>;
  archive(deciding: Pick<Deciding, "card" | "story" | "token">): Promise<Story>;
  perform(assignment: Assignment, link: Link): Promise<Outcome>;
}

/** One process's whole claim on a resource. It lapses unless it is made again within `leaseMs`. */
export interface Claim {
  readonly owner: string;
  readonly serial: number;
  readonly tickets: readonly { readonly id: string; readonly capacity: number }[];
  readonly leaseMs: number;
}

export interface Settings {
  readonly address: string;
  readonly namespace: string;
  readonly taskQueue: string;
  readonly apiKey: string | undefined;
  readonly tls: { readonly ca?: Buffer; readonly cert?: Buffer; readonly key?: Buffer } | null;
  /** How long a worker may be silent before its runs go to another. */
  readonly lostAfterMs: number;
}

export interface Backend {
  /** Fails, with the reason, unless the server and its namespace can be used. */
  check(): Promise<void>;
  /** Gives false, and changes nothing, if the id is taken. */
  start(run: {
    card: Card;
    commit: Commit;
    summary: Summary;
    handover: Handover | null;
  }): Promise<boolean>;
  read(id: string): Promise<Reading | null>;
  /** Never behind, which `list` may be. */
  posted(id: string): Promise<Posted | null>;
  /** All that fit the filter, and perhaps a few that nearly do. */
  list(filter: RunFilter): Promise<Posted[]>;
  /** Null if no worker answered in time. The order may yet be decided. */
  ask(id: string, order: Order): Promise<Reply | null>;
  /** Stores an order, whether or not any worker is up. */
  post(id: string, order: Order): Promise<void>;
  /** It fails once the server has been out of reach for `patienceMs`. */
  follow(
    id: string,
    execution: string,
    signal: AbortSignal,
    patienceMs: number,
  ): AsyncIterable<News>;
  /** Gives those of the claim's tickets that hold a place. */
  claim(resource: string, claim: Claim): Promise<readonly string[]>;
  holders(resource: string): Promise<readonly string[]>;
  /** A tally is a small map that every process shares. Null deletes an entry. */
  writeTally(name: string, entries: Readonly<Record<string, unknown>>): Promise<void>;
  readTally(name: string): Promise<Readonly<Record<string, unknown>>>;
  tallies(prefix: string): Promise<string[]>;
  serve(duties: Duties): Promise<void>;
  close(): Promise<void>;
}

/** `failed` makes the error for a call that Temporal did not take. */
export type Connect = (settings: Settings, failed: (cause: unknown) => Error) => Backend;
