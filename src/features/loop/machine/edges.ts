import type { BlobHash } from "../../../steps/context/prompt.ts";
import type { Proof } from "../../../steps/proof.ts";

// What each edge holds. Every list here has a bound.

/** One item of work, with what it may touch and what proves it. */
export interface Slice {
  readonly item: string;
  readonly paths: readonly string[];
  readonly verify: string;
  readonly context: readonly string[];
}

export interface Gap extends Slice {
  readonly id: string;
  /** No gate is raised while it is open. */
  readonly blocking: boolean;
  /** The card or the brief that it waits for. */
  readonly blockedOn: string | null;
  /** A round has failed on it, so it is no longer taken up unasked. */
  readonly tried: boolean;
}

export interface Diff {
  readonly paths: readonly string[];
  readonly added: number;
  readonly removed: number;
  /** Production lines only: no tests, fixtures, prose or lockfiles. */
  readonly net: number;
}

export interface Round {
  readonly number: number;
  /** `held` is closed, with findings that the supervisor must weigh. `idle` changed no file. */
  readonly outcome: "closed" | "held" | "failed" | "idle";
  readonly tag: string | null;
  readonly item: string;
  /** The changed paths and their lines, in words. */
  readonly change: string;
  readonly evidence: string;
}

/** A claim that a milestone is done, about one exact tree. */
export interface Gate {
  readonly boundary: string;
  readonly proof: Proof;
}

export interface Ask {
  readonly question: string;
  readonly why: string;
  /** The first is the recommendation. */
  readonly options: readonly string[];
}

export interface Card extends Ask {
  readonly id: string;
  /** What choosing the first option allows. Null if the answer is only passed on. */
  readonly grants: { readonly ownerOnly: string } | "gate" | "findings" | null;
}

export interface Ledger {
  readonly status: "active" | "exit-ready" | "stalled" | "closed";
  readonly milestone: number;
  /** The number of the round that is next, or under way. */
  readonly round: number;
  readonly slice: Slice | null;
  /** For each row that has been measured: whether it passed, and on which tree. */
  readonly rows: Readonly<Record<string, Score>>;
  readonly since: { readonly rounds: number; readonly net: number };
  /** The command that closed the latest round. */
  readonly lastVerify: string | null;
  readonly idle: number;
  readonly revivals: number;
  readonly gate: Gate | null;
  /** Counts the gates raised, so that no verdict on a withdrawn one can pass a later. */
  readonly lastGate: number;
  /** No gate is raised again for this tree. */
  readonly refusedTree: string | null;
  /** The paths changed in this milestone, or null once they are too many to list. */
  readonly surface: readonly string[] | null;
  readonly passed: readonly string[];
  readonly watermark: number;
  /** Directives beyond the watermark that were folded out of order. */
  readonly foldedAhead: readonly number[];
  readonly stopped: string | null;
  readonly red: { readonly what: string; readonly lines: string } | null;
  readonly notes: readonly string[];
  readonly gaps: readonly Gap[];
  readonly lastGap: number;
  readonly cards: readonly Card[];
  readonly lastCard: number;
  /** The owner-only edits that the owner has allowed. */
  readonly permits: readonly string[];
  readonly pointers: readonly { readonly brief: string; readonly question: string }[];
  readonly decisions: readonly string[];
  readonly sweep: Sweep | null;
}

export interface Score {
  readonly closed: boolean;
  readonly tree: string;
  readonly evidence: string;
}

export interface Sweep {
  readonly tree: string;
  readonly finds: number;
  readonly sample: readonly string[];
  /** Dry sweeps of this tree in a row. */
  readonly dry: number;
}

export type Order =
  | { readonly kind: "accept"; readonly boundary: string; readonly reason: string }
  | { readonly kind: "stop"; readonly action: string; readonly until: string }
  | {
      readonly kind: "redo" | "plan";
      readonly action: string;
      readonly reason: string;
      readonly paths: readonly string[];
      readonly verify: string;
      readonly context: readonly string[];
      readonly gap: string | null;
      readonly supersedes: string | null;
    }
  | {
      readonly kind: "brief";
      readonly question: string | null;
      readonly constraints: string | null;
      readonly capMs: number | null;
      readonly context: readonly string[];
      readonly gap: string | null;
    };

/** It never changes once it is issued. */
export type Directive = Order & { readonly number: number };

export interface Directives {
  readonly live: readonly Directive[];
  /** Those that wait for room in the queue. */
  readonly deferred: readonly Directive[];
  readonly last: number;
  readonly standing: readonly {
    readonly id: string;
    readonly text: string;
    readonly isOwners?: boolean;
  }[];
  readonly lastStanding: number;
}

export interface Findings {
  readonly status: "complete" | "partial" | "blocked";
  readonly answer: string;
  /** The whole of it, as Markdown. */
  readonly text: BlobHash | null;
}

export interface Brief {
  readonly id: string;
  readonly order: Order & { readonly kind: "brief" };
  readonly findings: Findings | null;
}

/** The owner's edge, or one of the user's. A state edge holds only its latest entry. */
export interface Channel {
  readonly entries: readonly { readonly number: number; readonly text: string }[];
  readonly last: number;
  /** Each reader's watermark. */
  readonly read: Readonly<Record<string, number>>;
}
