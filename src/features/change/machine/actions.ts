import { isUnderWay } from "../../../kernel/run.ts";
import { type Offers, type Situation, usualOffers } from "../../../steps/actions.ts";
import { isSecretStop } from "../../../steps/ship.ts";
import { isAccepted } from "./deliver.ts";
import type { ChangeState } from "./state.ts";

/** What the journal does not know. */
export interface Outside {
  /** Every change that it builds on has been merged or rejected. */
  readonly ancestorsLanded: boolean;
  /** What a person has done to its local branch with git. */
  readonly byHand: "merged" | "head_moved" | "branch_deleted" | null;
}

export function changeOffers(state: ChangeState, situation: Situation, outside: Outside): Offers {
  const { status, reason } = situation.summary;
  const { delivery, progress, shipped, proof, params } = state;
  if (delivery.merged || outside.byHand === "merged") return {};
  const reject = { type: "reject", words: null };
  // The branch is not what was proved, so it has to be taken in again first.
  if (outside.byHand) return { resume: { type: "revisit", watching: params.watching }, reject };

  const usual = usualOffers(situation);
  const isIdle = !isUnderWay(situation.summary) && reason?.code !== "interrupted";
  const isOffered = isIdle && status !== "cancelled" && progress.ship === "done";
  const hasSecret = isIdle && isSecretStop(reason);
  const isStopped = hasSecret || (isIdle && reason?.code === "red_line");
  const namesReject = isIdle && reason?.remedies?.some((it) => it.operation === "reject_change");
  const isHeld = proof?.verdict === "held" && !isAccepted(state);
  const commit = shipped?.commit ?? "";
  const { ancestorsLanded } = outside;
  const merge = {
    type: "merge",
    seen: commit,
    method: "squash",
    allowUnchecked: true,
    ancestorsLanded,
  };
  return {
    ...usual,
    resume: reason?.code !== "queued" && (usual.resume ?? false),
    retry: status === "failed" && { type: "resume", retry: true },
    accept: ((isOffered && isHeld) || hasSecret) && { type: "accept", commit },
    merge: isOffered && !isHeld && merge,
    revise: (isOffered || isStopped) && { type: "revise", words: "any", gist: "" },
    reject: (isOffered || isStopped || Boolean(namesReject)) && reject,
    steer: !params.origin &&
      (!isIdle || reason?.code === "queued") && { type: "steer", words: "any", gist: "" },
    cancel: !isOffered && (usual.cancel ?? false),
  };
}
