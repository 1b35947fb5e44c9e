import { defineQuery, defineSignal, defineUpdate } from "@temporalio/workflow";
import type { Untimed } from "../../../src/kernel/decide-batch.ts";
import type { Reason } from "../../../src/kernel/errors.ts";
import type { Reach } from "../../../src/kernel/roster.ts";
import type {
  Assignment,
  Berth,
  Card,
  Claim,
  Duties,
  Handover,
  Order,
  Outcome,
  Posted,
  Reading,
  Reply,
  Story,
} from "../../../src/runtime/cluster/contract.ts";

// The names and shapes that clients, workers and workflows share. Histories hold them all.

/** Ids start with the task queue, so that two teams can share a namespace. */
export const workflowId = (
  queue: string,
  type: "run" | "resource" | "tally",
  name: string,
): string => `${queue}/${type}/${name}`;

/** Polled only by workers that have room for another run. */
export const claimsQueue = (queue: string): string => `${queue}/claims`;

export const workerQueue = (queue: string, worker: string): string => `${queue}/worker/${worker}`;

export const MEMO = "drover";

/** All that a run's workflow begins with, at first and each time that it continues as new. */
export interface Carried {
  readonly card: Card;
  readonly story: Story;
  readonly posted: Posted;
  readonly reach: Reach;
  readonly berth: Berth;
  /** For each effect that may have been begun, the tenure of that. */
  readonly begunIn: Readonly<Record<string, number>>;
  /** Oldest first. `body` tells a repeat from another request under the same id. */
  readonly answered: readonly (Reply & { readonly request: string; readonly body: string })[];
  /** Child runs that are cancelled if they are no longer wanted. */
  readonly unended: readonly string[];
  /** The keys of the children that are to be resumed when they are next driven. */
  readonly toResume: readonly string[];
  readonly lostAfterMs: number;
}

/** What an attempt found out about its berth. */
export type Finding =
  | { readonly tenure: number; readonly handover: Handover | null }
  /** A silent worker may only have been restarted. */
  | { readonly tenure: number; readonly lost: "silent" | "gone" };

export type Word = { readonly attempt: string } & (
  | { readonly input: Untimed }
  | { readonly handover: Handover }
);

export const readRun = defineQuery<Reading>("read");
export const askRun = defineUpdate<Reply, [Order]>("ask");
export const postToRun = defineSignal<[Order]>("post");
/** Gives false if the run has given that attempt up. */
export const fromAttempt = defineUpdate<boolean, [Word]>("flight");
/** A child run has moved on. */
export const stirRun = defineSignal("stir");
export const findBerth = defineUpdate<Berth>("berth");
export const tellBerth = defineUpdate<boolean, [Finding]>("finding");

export const claimResource = defineUpdate<string[], [Claim]>("claim");
export const readHolders = defineQuery<string[]>("holders");

export type Tally = Readonly<Record<string, unknown>>;

export const writeTally = defineSignal<[Tally]>("write");
export const readTally = defineQuery<Tally>("read");

export function written(tally: Tally, entries: Tally): Tally {
  const all = Object.entries({ ...tally, ...entries });
  return Object.fromEntries(all.filter(([, value]) => value !== null));
}

export function repliesOf(answered: Carried["answered"]): Record<string, Reason | null> {
  return Object.fromEntries(answered.map(({ request, refused }) => [request, refused]));
}

export interface Activities extends Pick<Duties, "decide" | "archive" | "release"> {
  /** Gives the worker's id, or null if it is stopping. */
  claim(root: string): Promise<string | null>;
  perform(assignment: Assignment): Promise<Outcome>;
  /** These two reach the workflow of a child's root. */
  findBerth(root: string): Promise<Berth>;
  tellBerth(root: string, finding: Finding): Promise<boolean>;
}
