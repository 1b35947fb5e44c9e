import type { ChangeDraft } from "./events.ts";
import type { Brief, ChangeState, Todo } from "./state.ts";
import { backToApply } from "./todos.ts";

/** Their authors may make any edit that the person's words call for. */
const HEARS_STEERING: readonly Brief["for"][] = [
  "apply",
  "rework",
  "repair",
  "insist",
  "revise",
  "steer",
];

export const hearsSteering = (brief: Brief): boolean => HEARS_STEERING.includes(brief.for);

export const answersSteering = ({ steering }: ChangeState, brief: Brief): boolean =>
  steering === "told" && hearsSteering(brief);

/** Sends the author back to the code, if a person has steered and no turn that would hear it is due. */
export function actOnSteering(draft: ChangeDraft): Todo[] | null {
  const { steering, duty, progress, drift, delivery, snapshot } = draft.state;
  if (steering !== "due" || !snapshot || delivery.merged || progress.apply === "pending")
    return null;
  if (progress.apply === "active" && duty) return null;
  // What the author changes is told from the files as they stand now.
  if (drift !== "nobody") return [{ do: "sync" }];
  draft.add({ type: "duty.assigned", duty: { for: "steer", tree: snapshot.tree } });
  return backToApply(draft);
}
