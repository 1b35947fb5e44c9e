import type { App } from "../../app/app.ts";
import { isDropped } from "../queue/machine/dependencies.ts";
import { queueState } from "../queue/record.ts";

/** The queue's changes that a person has skipped or rejected, whether or not the queue has heard. */
export async function leftOut({ engine }: App, queue: string): Promise<Set<string>> {
  const dropped = new Set<string>();
  for (const entry of queueState(await engine.view(queue)).entries) {
    const [listing] = await engine.list({ idPrefix: entry.id });
    if (isDropped(entry) || listing?.summary.status === "cancelled") dropped.add(entry.id);
  }
  return dropped;
}
