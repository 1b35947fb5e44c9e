import { passesGate } from "./documents/intake.ts";
import type { ChangeDraft } from "./events.ts";
import { type Brief, type ChangeState, workspaceOf } from "./state.ts";

// An author that finds the job small and clear has read all that it needs by the end of its intake, so
// it may make the change there and then. Wherever that falls short, apply has its turn as usual.

const OWN_PROMPTS = ["intake", "apply-unplanned"];

/** It is not offered where something is meant to come between the two steps, or to shape the second. */
export function intakeBrief({ params, settings, lane, facts, steering }: ChangeState): Brief {
  const isWaitedFor = settings.queued || settings.until === "intake" || params.reviewIntake;
  const isHooked = params.hooks["intake.post"] || params.hooks["apply.pre"];
  const isShaped =
    params.attempts ||
    (settings.lane ?? params.lane) === "full" ||
    OWN_PROMPTS.some((name) => params.templates[name]);
  const isFirst = !lane && !facts.intake && !facts.plan && !steering;
  return isFirst && !isWaitedFor && !isHooked && !isShaped
    ? { for: "intake", mayApply: true }
    : { for: "intake" };
}

/** Each turn on the intake settles this anew, since the code was written to the intake as it then stood. */
export function noteIfMade(draft: ChangeDraft): boolean {
  const { facts, duty, sideBaseline } = draft.state;
  const isMade = facts.isApplied === true && passesGate(facts.intake);
  if (isMade) draft.add({ type: "duty.assigned", duty: { for: "apply", isMade } });
  else if (duty?.for === "apply" && duty.isMade)
    draft.add({ type: "duty.assigned", duty: { for: "apply" } });
  // Only the baseline can tell which of its new files the check made.
  if (isMade && sideBaseline) draft.add({ type: "worktree.exposed", to: "hook" });
  return isMade;
}

/** Whether apply has nothing left for its author to do. */
export function isAlreadyMade(state: ChangeState): boolean {
  const { duty, isPlanless, steering, startTree, facts } = state;
  const isSmallStill = isPlanless && !facts.plan && !steering;
  const isMade = duty?.for === "apply" && duty.isMade === true;
  return isMade && isSmallStill && workspaceOf(state).snapshot.tree !== startTree;
}
