import { effectKind } from "../kernel/effect.ts";
import type { Attachment } from "./attachment.ts";
import type { BlobHash } from "./context/prompt.ts";
import type { Finding } from "./finding.ts";

export interface Repository {
  /** The user's checkout. Drover reads it and never changes it. */
  readonly root: string;
  /** Git's common folder, which all worktrees share. */
  readonly gitDir: string;
  /** On a worker's copy: the person's repository, if it is on this machine, and the run's branch. */
  readonly original?: { readonly repo: Repository; readonly branch: string };
}

export interface ShellCommand {
  readonly command: string;
  /** Relative to the top of a checkout; empty for the top itself. */
  readonly dir: string;
  readonly timeoutMs: number;
}

/** What a confined command may reach besides its own folder. A path may start with `~/`. */
export interface Sandbox {
  readonly network: boolean;
  /** Folders that it may write to, besides the usual caches. */
  readonly write: readonly string[];
  /** Paths to hide, besides the usual credentials. */
  readonly hide: readonly string[];
}

/** What makes a checkout as complete as a working clone. */
export interface CheckoutSetup {
  /** Patterns of untracked files to copy from the user's checkout. */
  readonly copy: readonly string[];
  readonly setup: readonly ShellCommand[];
  /** Tokens that set-up, checks and hooks may have. */
  readonly passEnv: readonly string[];
  /** Patterns of the only files that set-up depends on, where the user has said so. */
  readonly setupInputs?: readonly string[];
  /** For set-up and hooks. Null if the user has turned it off. Read it with `sandboxOf`. */
  readonly sandbox?: Sandbox | null;
}

export function sandboxOf({ sandbox }: CheckoutSetup): Sandbox | null {
  return sandbox === undefined ? { network: true, write: [], hide: [] } : sandbox;
}

/** Where a run works. All of it is fixed when the run starts. */
export interface Site {
  readonly repo: Repository;
  readonly branch: string;
  /** Names one of several worktrees in a run. It has no branch, and its own snapshot ref. */
  readonly offshoot?: string;
  /** The folders of those that work beside it on the same job, which its agent must not see. */
  readonly apart?: readonly string[];
  readonly worktree: string;
  /** The folder that agents know as `DROVER_DIR`. */
  readonly documentsDir: string;
  /** Absent if there are none. */
  readonly attachments?: readonly Attachment[];
  readonly furnishing: CheckoutSetup;
}

export interface Base {
  /** As a person would name it, such as `origin/main`. */
  readonly name: string;
  /** The local branch that the work is meant for, if there is one. */
  readonly branch: string | null;
  readonly commit: string;
  readonly tree: string;
  /** A commit on top of the user's HEAD that holds their uncommitted edits, if asked for. */
  readonly dirty: string | null;
  /** The other changes that it holds, which must land first, and the branch that they are meant for. */
  readonly carries?: {
    readonly target: string | null;
    /** Of this commit and all that it was made of, so that a later change can tell that it may reuse it. */
    readonly digest?: string;
    readonly changes: readonly {
      readonly run: string;
      readonly holds: readonly Finding[];
      readonly allowed?: readonly BlobHash[];
    }[];
  };
}

/** The worktree and the documents at one moment. A ref keeps its commit alive. */
export interface Snapshot {
  readonly commit: string;
  readonly tree: string;
  readonly documents: Readonly<Record<string, BlobHash>>;
  /** Untracked paths that copying, set-up or the check makes, which no snapshot takes in. */
  readonly furniture: readonly string[];
  /** Other untracked paths that were kept out, such as an agent's `.env` or an ignored file. */
  readonly leftOut: readonly string[];
}

/** Enough to use a run's worktree, or to rebuild it. */
export interface Workspace extends Site {
  readonly base: Base;
  readonly snapshot: Snapshot;
}

export const resolveBase = effectKind<
  {
    readonly repo: Repository;
    readonly ref: string | null;
    readonly includeDirty: boolean;
    /** The remote that is asked first, in place of `origin`. */
    readonly remote?: string | undefined;
    /** No work will start from it, so what the user's checkout has besides is not noted. */
    readonly quiet?: boolean;
  },
  Base
>("base");

export const createWorktree = effectKind<{ readonly site: Site; readonly base: Base }, Snapshot>(
  "worktree",
);

/** Runs a user's command in the worktree. It is not assumed safe to repeat. */
export const runHook = effectKind<
  {
    readonly workspace: Workspace;
    readonly hook: ShellCommand;
    readonly env: Readonly<Record<string, string>>;
  },
  { readonly failure: string | null }
>("hook");

export function describeCommands(
  commands: readonly Pick<ShellCommand, "command" | "dir">[],
): string {
  return commands.map(({ command, dir }) => (dir ? `${command} (in ${dir})` : command)).join(", ");
}
