import { isProved } from "../deliver.ts";
import { type ChangeState, workspaceOf } from "../state.ts";

// The two points at which a change's own machine gives way to `withAttempts`.

/** Only the first writing of the code is attempted several times. Repairs and rework are the winner's. */
export function areAttemptsDue({ params, attempts, duty, reviews }: ChangeState): boolean {
  const isFirst = duty?.for === "apply" && reviews.length === 0;
  return params.attempts !== undefined && isFirst && !attempts?.choice;
}

/** An attempt stops where a change would go on to its gaps, a plan, a question or its review. */
export function hasAttemptEnded(state: ChangeState): boolean {
  if (!state.isAttempt) return false;
  const { tree } = workspaceOf(state).snapshot;
  if (state.facts.tooBig) return true;
  return !state.duty && (saysNoChange(state) || isProved(state, tree));
}

export const saysNoChange = ({ snapshot, startTree, facts }: ChangeState): boolean =>
  snapshot?.tree === startTree && facts.noChange !== null;
