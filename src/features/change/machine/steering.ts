import type { ChangeDraft } from "./events.ts";
import { type Todo, workspaceOf } from "./state.ts";
import { backToApply } from "./todos.ts";

/** Sends the author back to the code, if a person has steered and no turn that would hear it is due. */
export function actOnSteering(draft: ChangeDraft): Todo[] | null {
  const { isSteered, duty, progress, drift, delivery } = draft.state;
  if (!isSteered || delivery.merged || progress.apply === "pending") return null;
  if (progress.apply === "active" && duty) return null;
  // What the author changes is told from the files as they stand now.
  if (drift !== "nobody") return [{ do: "sync" }];
  const { tree } = workspaceOf(draft.state).snapshot;
  draft.add({ type: "duty.assigned", duty: { for: "steer", tree } });
  return backToApply(draft);
}
