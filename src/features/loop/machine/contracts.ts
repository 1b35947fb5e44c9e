import { effectKind } from "../../../kernel/effect.ts";
import type { Inspection, InspectionTarget } from "../../../steps/agent-task.ts";
import type { Check } from "../../../steps/proof.ts";
import type { Repository, Site, Snapshot, Workspace } from "../../../steps/workspace.ts";
import type { Authority, EdgeType } from "./definition.ts";
import type { Ask, Diff, Findings, Order, Slice } from "./edges.ts";

export interface LedgerWrite {
  readonly summary: string;
  /** Absent keeps the slice that is recorded. */
  readonly next?: Slice | null | undefined;
  readonly notes?: readonly string[] | undefined;
  readonly gaps: readonly (Slice & { readonly blocking: boolean })[];
  readonly dropGaps: readonly string[];
  readonly decision: string | null;
  readonly nothingToRemove: string | null;
  readonly ask: Ask | null;
}

export interface DirectivesWrite {
  readonly summary: string;
  readonly issue: readonly Order[];
  readonly standing: readonly string[];
  readonly retire: readonly string[];
  readonly breach: string | null;
  readonly ask: Ask | null;
}

/** What one activation hands back, by edge. */
export interface Writes {
  readonly ledger?: LedgerWrite | undefined;
  readonly directives?: DirectivesWrite | undefined;
  readonly findings?: Findings | undefined;
  readonly others: Readonly<Record<string, readonly string[]>>;
}

/** What an activation's result is checked against. It is fixed when the activation begins. */
export interface Mandate {
  readonly node: string;
  readonly writes: Readonly<Record<string, EdgeType>>;
  readonly authority: readonly Authority[];
  readonly contextIds: readonly string[];
  /** How many more entries each bounded list takes, and each signal edge of the user's. */
  readonly room: Readonly<Record<"gaps" | "cards" | "standing" | "directives", number>>;
  readonly signalRoom: Readonly<Record<string, number>>;
  /** A gap that is `blocking` here may not be dropped. */
  readonly gaps: readonly { readonly id: string; readonly blocking: boolean }[];
  /** The entries that may be retired. */
  readonly standing: readonly string[];
  readonly directives: readonly string[];
  readonly hasScout: boolean;
  /** The field of the ledger that this turn is for. */
  readonly owes: "next" | "decision" | null;
  /** The boundary that awaits a verdict. */
  readonly claim: string | null;
}

export const RESULT_INVALID = "result_invalid";

export interface Returned {
  readonly writes: Writes | null;
  /** From the last closed round. Null for a node that may not edit. */
  readonly diff: Diff | null;
}

/** Saves what an activation left in its checkout, and reads its result. */
export const readResult = effectKind<
  InspectionTarget & { readonly mandate: Mandate; readonly since: string | null },
  Inspection<Returned>
>("loop-result");

/** Gives a node that may not edit a fresh checkout of the snapshot, with the base's instructions. */
export const seatNode = effectKind<
  { readonly workspace: Workspace },
  Pick<Snapshot, "commit" | "tree">
>("loop-seat");

/** Puts the worktree back to the workspace's snapshot. What it held is kept under a ref. */
export const rollBack = effectKind<{ readonly workspace: Workspace }, Snapshot>("loop-rollback");

/** Runs the detector in a clean checkout. */
export const sweep = effectKind<
  { readonly site: Site; readonly check: Check; readonly commit: string },
  | {
      readonly finds: number;
      readonly sample: readonly string[];
      /** It exited 1 with something to say, which may be its own error and not a few finds. */
      readonly complains: boolean;
    }
  | { readonly failure: string }
>("loop-sweep");

export type FileText = string | { readonly blob: string };

/** What is known to be on disk, by file name. */
export interface Written {
  readonly hashes: Readonly<Record<string, string>>;
  readonly sizes: Readonly<Record<string, number>>;
  readonly checkpoint: string | null;
}

export interface Copy {
  readonly live: Readonly<Record<string, FileText>>;
  readonly archive: readonly { readonly file: string; readonly text: FileText }[];
  readonly checkpoint: string | null;
}

/** Copies the edges to Markdown files. Doing it twice leaves what doing it once does. */
export const writeFiles = effectKind<
  Copy & { readonly dir: string; readonly repo: Repository; readonly written: Written },
  Written
>("loop-files");
