import { type Reason, reasonOf } from "../../../kernel/errors.ts";
import type { QueueDraft } from "./events.ts";

/** Whatever is begun next would only meet the same, so the queue waits as a whole. */
export const stopsAll = ({ code }: Reason): boolean =>
  ["login_needed", "daily_budget_spent", "disk_full"].includes(code);

export function halt(draft: QueueDraft, reason: Reason): void {
  if (!draft.state.halt) draft.add({ type: "queue.halted", reason: reasonOf(reason) });
}
