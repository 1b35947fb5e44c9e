import { effectKind } from "../../../kernel/effect.ts";
import type { Reason } from "../../../kernel/errors.ts";
import type { Inspection, InspectionTarget } from "../../../steps/agent-task.ts";
import type { BlobHash } from "../../../steps/context/prompt.ts";
import type { PickConflict } from "../../../steps/starting-point.ts";
import type { Base, Site, Workspace } from "../../../steps/workspace.ts";
import type { AgentStep, GoalTerms, Named, Plan, Queued, Review, Together } from "./state.ts";

/** The folder of a goal's documents that holds the files of its other repositories. */
export const COPIES_DIR = "repositories";

/** A repository for an agent to read: at `base`, or else at its own base as that is now. */
export type Shown = Named & { readonly base?: Base };

/** Makes the worktree from the first repository, and copies the files of the others. */
export const checkOut = effectKind<
  { readonly site: Site; readonly repos: readonly Shown[] },
  Workspace
>("goal.checkout");

export interface Answered {
  readonly plan?: Plan;
  readonly review?: Review;
}

/** Reads the document that an agent's step asks for. */
export const readAnswer = effectKind<
  InspectionTarget & { readonly step: AgentStep; readonly repos: readonly Named[] },
  Inspection<Answered>
>("goal.read");

/** Makes each change once, and puts them all on the open queue. */
export const enqueue = effectKind<
  {
    readonly title: string;
    readonly request: BlobHash;
    readonly plan: Plan;
    readonly terms: GoalTerms;
    readonly named: readonly string[];
  },
  Queued
>("goal.enqueue");

/** Puts the changes of each repository on its base as that is now. */
export const combine = effectKind<
  Queued & { readonly site: Site; readonly repos: readonly Named[] },
  Together | { readonly waits: Reason } | { readonly conflict: PickConflict }
>("goal.combine");
