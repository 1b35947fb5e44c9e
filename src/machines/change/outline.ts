import { type ProofFacts, proofFacts } from "../../steps/proof.ts";
import { addTurn, type Spend } from "../../steps/usage.ts";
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
  readonly pr: string | null;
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
  readonly spend: Spend;
  readonly change: ChangeFacts;
};

export function outline(state: ChangeState): ChangeOutline {
  const { params, facts, progress, base, spend, spending } = state;
  const { intake, plan } = facts;
  const { repo, branch, worktree } = params.site;
  return {
    title: intake?.title ?? params.title,
    repo: repo.gitDir,
    root: repo.root,
    branch,
    worktree,
    documents: Object.keys(state.snapshot?.documents ?? {}),
    spend: spending ? addTurn(spend, spending) : spend,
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
      pr: state.publication?.pr ?? null,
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
