import type { Reason } from "../../../kernel/errors.ts";
import type { CiState, ForgeAddress } from "../../../steps/forge.ts";
import { type ProofFacts, proofFacts } from "../../../steps/proof.ts";
import type { Source } from "../../../steps/ship.ts";
import { isAccepted } from "./deliver.ts";
import { currentStage, type Progress, type Stage } from "./stages.ts";
import type { ChangeState, Lane } from "./state.ts";

/** The `change` part of a run's JSON. Scripts read it, so it only ever gains fields. */
export interface ChangeFacts {
  readonly stage: Stage | null;
  readonly lane: Lane | null;
  readonly progress: Progress;
  readonly reviewIterations: number;
  readonly type: string | null;
  readonly confidence: number | null;
  readonly tasks: { readonly total: number; readonly done: number } | null;
  readonly base: { readonly name: string; readonly commit: string } | null;
  readonly commit: string | null;
  readonly forge: ForgeAddress["kind"];
  /** Why it stays local although the repository has a forge. */
  readonly notPushed: Reason | null;
  /** The pull request's address. */
  readonly pr: string | null;
  /** What the forge's own checks said of the pushed commit, when Drover last looked. */
  readonly ci: CiState | null;
  /** A person has accepted the held proof of exactly this code. */
  readonly accepted: boolean;
  /** The commit that its merge made. */
  readonly merged: string | null;
  /** Why the latest `change merge` did not merge it. */
  readonly notMerged: Reason | null;
  readonly rejected: boolean;
  /** What was decided for the person without being certain, weakest first. */
  readonly assumptions: readonly string[];
  readonly source: Source | null;
  /** The branch that it was adopted from. */
  readonly adopted: string | null;
  /** The name of its folder under `fab/changes`. */
  readonly folder: string | null;
  /** The gravest findings of the latest review: what failed it, or else what it suggested. */
  readonly findings: readonly string[];
  readonly proof: ProofFacts | null;
}

export type ChangeOutline = {
  readonly title: string;
  readonly repo: string;
  readonly root: string;
  readonly branch: string;
  readonly worktree: string;
  readonly documents: readonly string[];
  readonly change: ChangeFacts;
};

export function outline(state: ChangeState): ChangeOutline {
  const { params, facts, progress, base, delivery } = state;
  const { intake, plan } = facts;
  const { repo, branch, worktree } = params.site;
  return {
    title: intake?.title ?? params.title,
    repo: repo.gitDir,
    root: repo.root,
    branch,
    worktree,
    documents: Object.keys(state.snapshot?.documents ?? {}),
    change: {
      stage: currentStage(progress),
      lane: state.lane,
      progress,
      reviewIterations: state.iterations.review ?? 0,
      type: intake?.type ?? null,
      confidence: intake?.confidence.score ?? null,
      tasks: plan && { total: plan.tasks, done: plan.tasksDone },
      base: base && { name: base.name, commit: base.commit },
      commit: state.shipped?.commit ?? null,
      forge: delivery.forge.kind,
      notPushed: delivery.forge.kind === "local" ? params.shipping.withheld : null,
      pr: delivery.pull?.url ?? null,
      ci: delivery.ci,
      accepted: isAccepted(state),
      merged: delivery.merged,
      notMerged: delivery.declined,
      rejected: delivery.rejected,
      assumptions: intake?.assumed ?? [],
      source: params.source,
      adopted: params.adoption?.branch ?? null,
      folder: params.folder?.name ?? null,
      findings: state.reviews.at(-1)?.headlines ?? [],
      proof: currentProof(state),
    },
  };
}

/** A proof speaks of one tree. It holds for the shipped commit of that tree, and for no other code. */
function currentProof({ proof, shipped, snapshot }: ChangeState): ChangeFacts["proof"] {
  const code = shipped ?? snapshot;
  if (!proof || proof.tree !== code?.tree) return null;
  return { ...proofFacts(proof), commit: shipped?.commit ?? proof.commit };
}
