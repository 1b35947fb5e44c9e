import type { BlobHash } from "../context/prompt.ts";
import { effectKind } from "../kernel/effect.ts";
import type { ShellCommand, Site } from "./workspace.ts";

export interface Check extends ShellCommand {
  /** Run it only for a commit that differs from the base under `dir`. */
  readonly onlyIfTouched: boolean;
}

export interface Proof {
  readonly commit: string;
  readonly tree: string;
  readonly verdict: "proven" | "failed" | "unchecked";
  /** The commands that were run, in order. */
  readonly ran: readonly string[];
  readonly failure: ProofFailure | null;
  /** For a baseline, the untracked paths that running the check leaves behind. */
  readonly litter: readonly string[];
}

export interface ProofFailure {
  readonly command: string;
  /** Such as "exited 1". */
  readonly how: string;
  /** The command could not start or never ended, so it says nothing of the code. */
  readonly couldNotStart: boolean;
  readonly lastLines: string;
  readonly output: BlobHash;
}

/** Runs the checks on one commit, in a clean checkout that no agent has had. */
export const prove = effectKind<
  {
    readonly site: Site;
    readonly checks: readonly Check[];
    readonly commit: string;
    /** Null to run every check, whatever was touched. */
    readonly base: string | null;
  },
  Proof
>("proof");
