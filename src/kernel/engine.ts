import type { Command, Event } from "./machine.ts";
import { isUnderWay, type Run, type Summary } from "./run.ts";

export interface StoredEvent {
  readonly seq: number;
  readonly at: number;
  readonly event: Event;
}

/** A run as a list shows it, read without replaying anything. */
export interface RunListing {
  readonly id: string;
  readonly kind: string;
  readonly children: readonly string[];
  readonly createdAt: number;
  readonly updatedAt: number;
  readonly summary: Summary;
  /** The live process that runs it, if any. */
  readonly ownerPid: number | null;
}

/** It has work to do and no process, whether it was interrupted or has only just been set going. */
export function needsRunner({ ownerPid, summary }: RunListing): boolean {
  return ownerPid === null && (isUnderWay(summary) || summary.reason?.code === "interrupted");
}

export interface RunRecord extends RunListing {
  readonly run: Run;
  /** Read as far as the caller goes, so that the end of a long run is cheap. */
  newestEvents(): Iterable<StoredEvent>;
}

/** What a watcher hears while this process runs something. */
export type Notice = { readonly run: string; readonly at: number } & (
  | { readonly type: "events"; readonly events: readonly Event[]; readonly summary: Summary }
  | { readonly type: "action" | "output"; readonly text: string }
);

export interface DriveOptions {
  /** Decided before anything else. If it is refused, the drive throws and nothing starts. */
  readonly command?: Command;
  /** Aborting ends the effects in flight and lets go of the run, which stays resumable. */
  readonly signal?: AbortSignal;
  /** Return, rather than wait, when only timers are left. */
  readonly skipTimers?: boolean;
  /** Take the run from a live owner. */
  readonly force?: boolean;
}

export interface RunFilter {
  readonly repo?: string;
  readonly idPrefix?: string;
  readonly kind?: string;
  /** Only those that have not ended. */
  readonly open?: boolean;
  /** Only those whose `updatedAt` is this or later. */
  readonly updatedSince?: number;
  /** Only those that are listed after this one. */
  readonly olderThan?: string;
  /** Only this many of the newest are wanted. An engine may give more. */
  readonly limit?: number;
}

/** All that use cases know of where runs live. A refusal is thrown as an `InputError`. */
export interface Engine {
  /** Stores a new run. The same request again changes nothing; another under its id is refused. */
  start(request: { id: string; kind: string; params: unknown }): Promise<void>;
  /** Runs effects in this process until the run ends or needs a person. */
  drive(id: string, options?: DriveOptions): Promise<void>;
  /** Has the run decide a command, whoever owns it. A repeated `requestId` gets the first answer. */
  send(id: string, command: Command, requestId?: string): Promise<void>;
  /** Keeps every process from running the run while `work` lasts. */
  withRunHeld<T>(id: string, work: () => Promise<T>): Promise<T>;
  view(id: string): Promise<RunRecord>;
  /** Newest first. */
  list(filter?: RunFilter): Promise<RunListing[]>;
  subscribe(listener: (notice: Notice) => void): () => void;
  close(): void;
}
