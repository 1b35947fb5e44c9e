import { hasEnded, isUnderWay } from "../../../kernel/run.ts";
import { type Offers, type Situation, usualOffers } from "../../../steps/actions.ts";
import { leftByStop } from "./goals.ts";
import { inState, type QueueState } from "./state.ts";

const ANY_PLAN = { mode: "cherry-pick-ladder", order: "given", parallel: null, deadlineMs: null };

/**
 * `isCurrent` is that a start would mean this queue, and no later one. `settled` are the entries
 * that have been merged or rejected, whether or not the queue has heard.
 */
export function queueOffers(
  state: QueueState,
  situation: Situation,
  isCurrent: boolean,
  settled: readonly string[] = [],
): Offers {
  const { status, reason } = situation.summary;
  const usual = usualOffers(situation);
  const isIdle = !isUnderWay(situation.summary) && reason?.code !== "interrupted";
  const isStopped = status === "cancelled" && isCurrent && leftByStop(state).length > 0;
  const mustStart = reason?.code === "not_started" || isStopped;
  const canLand =
    reason?.code !== "confirm_merge" &&
    inState(state, "done", "halted").some(
      ({ id, standing }) => !settled.includes(id) && standing?.reason?.code !== "needs_maintainer",
    );
  const merge = { type: "merge", only: null, method: null, allowUnchecked: false, confirmed: true };
  return {
    start: mustStart && { type: "start", plan: state.plan ?? ANY_PLAN, confirmed: true },
    // One that is paused lets what is under way finish, and can be let go on meanwhile.
    resume: !mustStart &&
      (Boolean(usual.resume) || status === "failed" || isPausing(state, status)) && {
        type: "resume",
      },
    merge: isIdle && canLand && merge,
    pause: Boolean(usual.pause) && !isPausing(state, status) && { type: "hold" },
    cancel: !hasEnded(status) && { type: "stop", now: true },
  };
}

const isPausing = ({ halt }: QueueState, status: string): boolean =>
  status === "running" && halt?.code === "paused";
