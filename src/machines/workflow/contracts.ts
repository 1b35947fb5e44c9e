import type { BlobHash } from "../../context/prompt.ts";
import type { Script } from "../../dot/graph.ts";
import { effectKind } from "../../kernel/effect.ts";
import type { Inspection, InspectionTarget } from "../../steps/errand.ts";
import type { Snapshot, Workspace } from "../../steps/workspace.ts";
import type { Test, Value, Values } from "./values.ts";

/** How to read what a step printed or replied. */
export interface ReadingRules {
  readonly node: string;
  /** `routing`, or a JSON Schema. */
  readonly schema: string | null;
  readonly searches: readonly Test[];
}

/** What a step said of itself. */
export interface Reading {
  /** Its own word for its outcome, if it gave one. */
  readonly word: string | null;
  readonly why: string | null;
  readonly label: string | null;
  readonly suggested: readonly string[];
  readonly updates: Values;
  /** The end of its output or reply. */
  readonly excerpt: string;
}

/** Snapshots the worktree after an agent's turn, and reads its reply. */
export const readReply = effectKind<
  ReadingRules & InspectionTarget & { readonly readOnly: boolean },
  Inspection<Reading>
>("reply");

export const runScript = effectKind<
  ReadingRules & {
    readonly workspace: Workspace;
    readonly script: Script;
    readonly stdin: Value | null;
    readonly timeoutMs: number;
    /** It may be run again after a crash without asking. */
    readonly idempotent: boolean;
  },
  {
    readonly snapshot: Snapshot;
    readonly reading: Reading;
    /** Such as "exited 1". Null if it succeeded. */
    readonly failure: string | null;
    readonly timedOut: boolean;
  }
>("script");

export interface Item {
  readonly label: string;
  /** Its JSON. */
  readonly blob: BlobHash;
}

/** Stores each item of a list, or says why the value is no list that can be fanned out. */
export const splitItems = effectKind<{ readonly value: Value | null }, readonly Item[] | string>(
  "split",
);

/** Makes a branch's worktree, or removes it. Its snapshot stays under a ref. */
export const openBranch = effectKind<Workspace, null>("branch-open");
export const closeBranch = effectKind<Workspace, null>("branch-close");

/** Merges branches' snapshots into the worktree, in order. One that conflicts is left out whole. */
export const mergeBranches = effectKind<
  { readonly workspace: Workspace; readonly commits: readonly string[] },
  {
    readonly snapshot: Snapshot;
    readonly conflicts: readonly { readonly commit: string; readonly paths: readonly string[] }[];
  }
>("merge");

/** Puts the run's branch at its last checkpoint, and gives that commit. */
export const landBranch = effectKind<Workspace, string>("land");

export interface Hook {
  readonly name: string;
  readonly event: string;
  readonly matcher: string | null;
  readonly argv: readonly string[];
  readonly blocking: boolean;
  readonly timeoutMs: number;
}

export interface HookDecision {
  readonly decision: "proceed" | "skip" | "block" | "override";
  readonly reason: string | null;
  readonly edgeTo: string | null;
}

export const callHook = effectKind<
  {
    readonly workspace: Workspace;
    readonly hook: Hook;
    readonly about: Readonly<Record<string, string>>;
  },
  HookDecision
>("workflow-hook");
