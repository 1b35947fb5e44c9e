import { type ProofFacts, proofFacts } from "../../../steps/proof.ts";
import type { GoalState, Work } from "./state.ts";

export type GoalStage = "planning" | "proposed" | "queued" | "checking" | "checked";

export interface PlannedFacts {
  readonly key: string;
  readonly title: string;
  readonly repo: string;
  readonly after: readonly string[];
  /** Its change, once the plan is accepted. */
  readonly id: string | null;
  /** Only a full view has this, and the state of its entry on the queue. */
  readonly request?: string;
  readonly state?: string;
}

/** The `goal` part of a run's JSON. Scripts read it, so it only ever gains fields. */
export interface GoalFacts {
  readonly stage: GoalStage;
  readonly queue: string | null;
  readonly changes: readonly PlannedFacts[];
  /** What the agent said of its plan. Only a full view has it. */
  readonly note?: string;
  /** For each repository, the proof of all its changes together. */
  readonly proofs: readonly (ProofFacts & { readonly repo: string })[];
  /** What the reviewer finds missing. Null until it has been reviewed. */
  readonly missing: readonly string[] | null;
  readonly remarks: readonly string[];
  /** The changes that have another commit than the one that was checked. Only a full view has it. */
  readonly outdated?: readonly string[];
}

export type GoalOutline = {
  readonly title: string;
  readonly repo: string;
  readonly root: string;
  readonly worktree: string;
  readonly goal: GoalFacts;
};

function stageOf({ queued, review, ending }: GoalState, work: Work | undefined): GoalStage {
  if (!queued) return work?.do === "ask" || work?.do === "enqueue" ? "proposed" : "planning";
  if (ending && review) return "checked";
  return work?.do === "hold" ? "queued" : "checking";
}

export function outline(state: GoalState): GoalOutline {
  const { params, plan, queued, together, proofs, review } = state;
  const { repo, worktree } = params.site;
  return {
    ...{ title: params.title, repo: repo.gitDir, root: repo.root, worktree },
    goal: {
      stage: stageOf(state, state.underway?.work),
      queue: queued?.queue ?? null,
      changes: (plan?.changes ?? []).map(({ request: _, ...it }) => ({
        ...it,
        id: queued?.ids[it.key] ?? null,
      })),
      proofs: proofs.map((proof, index) => ({
        ...proofFacts(proof),
        repo: together?.repos[index]?.site.repo.root ?? "",
      })),
      missing: review?.missing ?? null,
      remarks: review?.remarks ?? [],
    },
  };
}
