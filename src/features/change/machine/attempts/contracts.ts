import { effectKind } from "../../../../kernel/effect.ts";
import type { Inspection, InspectionTarget } from "../../../../steps/agent-task.ts";
import type { Check } from "../../../../steps/proof.ts";
import type { Site, Snapshot, Workspace } from "../../../../steps/workspace.ts";
import type { Fared, Preference } from "./state.ts";

export const CHOICE_FILE = "choice.json";

/** Makes an attempt's worktree and its copy of the documents. Gives the ref that holds its files. */
export const openAttempt = effectKind<{ readonly workspace: Workspace }, string>("open-attempt");

/** Runs one attempt's code under the tests of each other, in clean checkouts. */
export const crossTest = effectKind<
  {
    readonly site: Site;
    readonly checks: readonly Check[];
    readonly base: string;
    readonly commit: string;
    readonly others: readonly { readonly number: number; readonly commit: string }[];
  },
  Fared[]
>("cross-test");

/** Reads which of the tied attempts the reviewer prefers. */
export const readChoice = effectKind<
  { readonly among: readonly number[] } & InspectionTarget,
  Inspection<Preference | null>
>("read-choice");

/** Puts the winner's files and documents in the change's own worktree, and removes those of the attempts. */
export const takeAttempt = effectKind<
  {
    readonly workspace: Workspace;
    readonly winner: Snapshot;
    readonly attempts: readonly Workspace[];
  },
  Snapshot
>("take-attempt");
