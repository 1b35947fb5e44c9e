import type { Attachment } from "../../../steps/attachment.ts";
import type { ForgeAddress } from "../../../steps/forge.ts";
import { type Proof, type ProofFacts, proofFacts } from "../../../steps/proof.ts";
import type { ShipFacts, Source } from "../../../steps/ship.ts";
import { attemptsFacts } from "./attempts/attempt.ts";
import type { AttemptsFacts } from "./attempts/state.ts";
import { isAccepted } from "./deliver.ts";
import { needsMaintainer } from "./merge.ts";
import { currentStage, type Progress, type Stage } from "./stages.ts";
import { type ChangeState, carriedRuns, type Lane, titleOf } from "./state.ts";
import { withJudgements } from "./test-changes.ts";

/** The `change` part of a run's JSON. Scripts read it, so it only ever gains fields. */
export interface ChangeFacts extends ShipFacts {
  readonly stage: Stage | null;
  readonly lane: Lane | null;
  readonly progress: Progress;
  readonly reviewIterations: number;
  readonly type: string | null;
  readonly confidence: number | null;
  readonly tasks: { readonly total: number; readonly done: number } | null;
  readonly forge: ForgeAddress["kind"];
  /** What was decided for the person without being certain, weakest first. */
  readonly assumptions: readonly string[];
  readonly source: Source | null;
  /** The branch that it was adopted from. */
  readonly adopted: string | null;
  /** The name of its folder under `fab/changes`. */
  readonly folder: string | null;
  /** The rules that it proposes for later changes. Absent if there are none. */
  readonly lessons?: readonly string[];
  /** Absent if there are none. */
  readonly attachments?: readonly Omit<Attachment, "blob">[];
  /** Absent unless several were asked for. */
  readonly attempts?: AttemptsFacts;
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
  const { params, facts, progress, delivery } = state;
  const { intake, plan } = facts;
  const { repo, branch, worktree, attachments } = params.site;
  return {
    title: titleOf(state),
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
      forge: delivery.forge.kind,
      assumptions: intake?.assumed ?? [],
      source: params.source,
      adopted: params.adoption?.branch ?? null,
      folder: params.folder?.name ?? null,
      ...(state.lessons.length > 0 && { lessons: state.lessons }),
      ...(attachments && { attachments: attachments.map(({ blob: _blob, ...it }) => it) }),
      ...attemptsFacts(state),
      ...shipFacts(state),
    },
  };
}

export function shipFacts(state: ChangeState): ShipFacts {
  const { params, base, delivery, publication } = state;
  return {
    base: base && { name: base.name, commit: base.commit },
    commit: state.shipped?.commit ?? null,
    buildsOn: carriedRuns(state),
    notPushed: delivery.forge.kind === "local" ? params.shipping.withheld : null,
    pr: delivery.pull?.url ?? publication?.pr ?? null,
    // The look that finds the checks over also merges, and records only that.
    ci: delivery.merged && delivery.ci === "pending" ? null : delivery.ci,
    accepted: isAccepted(state),
    merged: delivery.merged,
    notMerged: needsMaintainer(state) ?? delivery.declined,
    rejected: delivery.rejected,
    findings: state.reviews.at(-1)?.headlines ?? [],
    proof: currentProof(state),
  };
}

/** A proof speaks of one tree. It holds for the shipped commit of that tree, and for no other code. */
function currentProof(state: ChangeState): ChangeFacts["proof"] {
  const { proof, shipped, snapshot } = state;
  return proof && proof.tree === (shipped ?? snapshot)?.tree ? toldProof(state, proof) : null;
}

/** A proof, with what the change's author and its reviewer said of it. */
export function toldProof(state: ChangeState, proof: Proof): ProofFacts {
  const facts = proofFacts(proof);
  const gapsAnswer = state.gapsShown?.answer;
  return {
    ...facts,
    commit: state.shipped?.commit ?? proof.commit,
    findings: withJudgements(state, facts.findings),
    ...(gapsAnswer && { gapsAnswer }),
  };
}
