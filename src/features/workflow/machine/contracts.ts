import { effectKind } from "../../../kernel/effect.ts";
import type { Inspection, InspectionTarget } from "../../../steps/agent-task.ts";
import type { BlobHash } from "../../../steps/context/prompt.ts";
import type {
  HookDecision,
  HookRules,
  PlainHook,
  Variables,
} from "../../../steps/tool-settings.ts";
import type { Snapshot, Workspace } from "../../../steps/workspace.ts";
import type { ModelChoice, Script } from "../dot/graph.ts";
import type { Test, Value, Values } from "./values.ts";

export interface Checkpoint extends Snapshot {
  /** The last commit that the workflow's own steps made, if they made any. */
  readonly head?: string;
}

/** A workspace, with where in it and under which variables the workflow's programs run. */
export interface Place extends Workspace {
  readonly snapshot: Checkpoint;
  readonly dir?: string;
  readonly env?: Variables;
}

/** How to read what a step printed or replied. */
export interface ReadingRules {
  readonly node: string;
  /** `routing`, or a JSON Schema. */
  readonly schema: string | null;
  readonly searches: readonly Test[];
  /** The dotted paths into its output that conditions read. Each is stored as a value of its own. */
  readonly fields?: readonly string[];
  /** The branches among which it may name a winner. */
  readonly candidates?: readonly string[];
}

/** What a step said of itself. */
export interface Reading {
  /** Its own word for its outcome, if it gave one. */
  readonly word: string | null;
  readonly why: string | null;
  readonly label: string | null;
  readonly suggested: readonly string[];
  readonly updates: Values;
  readonly winner?: string;
  /** The end of its output or reply. */
  readonly excerpt: string;
  /** For a script or a proof that failed: the tests or the error that its output tells of. */
  readonly cause?: string;
}

/** Snapshots the worktree after an agent's turn, and reads its reply. */
export const readReply = effectKind<
  ReadingRules & InspectionTarget & { readonly workspace: Place; readonly readOnly: boolean },
  Inspection<Reading>
>("reply");

export const runScript = effectKind<
  ReadingRules & {
    readonly workspace: Place;
    readonly script: Script;
    readonly stdin: Value | null;
    readonly timeoutMs: number;
    /** It may be run again after a crash without asking. */
    readonly idempotent: boolean;
  },
  {
    readonly snapshot: Checkpoint;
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

/** Takes in edits that no step reported: a person's, or those of a sub-workflow that was cut short. */
export const saveEdits = effectKind<Place, Checkpoint>("checkpoint");

export const openBranch = effectKind<Place, null>("branch-open");

/** Removes a branch's worktree. Its snapshot stays under a ref. Gives its edits, if asked to. */
export const closeBranch = effectKind<
  Place & { readonly diff: { readonly since: string; readonly chars: number } | null },
  BlobHash | null
>("branch-close");

/** Merges branches' checkpoints into the worktree, in order. One that conflicts is left out whole. */
export const mergeBranches = effectKind<
  { readonly workspace: Place; readonly branches: readonly Pick<Checkpoint, "commit" | "head">[] },
  {
    readonly snapshot: Checkpoint;
    readonly conflicts: readonly { readonly commit: string; readonly paths: readonly string[] }[];
  }
>("merge");

/** Puts the run's branch at its last checkpoint, and gives that commit with its files. */
export const landBranch = effectKind<
  Workspace,
  { readonly commit: string; readonly snapshot: Snapshot }
>("land");

/** A hook is a program, an address, or a question to a model. */
export type Hook =
  | PlainHook
  | (HookRules & {
      readonly ask: {
        readonly prompt: string;
        readonly choice: ModelChoice;
        readonly hasTools: boolean;
      };
    });

export const callHook = effectKind<
  {
    readonly workspace: Place;
    readonly hook: PlainHook;
    readonly about: Readonly<Record<string, string>>;
  },
  HookDecision & { readonly snapshot?: Checkpoint }
>("workflow-hook");
