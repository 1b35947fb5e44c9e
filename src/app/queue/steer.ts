import type { QueueCommand } from "../../machines/queue/commands.ts";
import type { App } from "../app.ts";
import { untilReleased } from "../runs.ts";
import { queueState } from "./find.ts";

/**
 * Has the queue hear a command, whoever runs it. A change that it lets go of midway is paused, so
 * that no operator takes it for one that crashed.
 */
export async function steerQueue(app: App, id: string, command: QueueCommand): Promise<void> {
  const { engine } = app;
  const before = queueState(await engine.view(id));
  await engine.send(id, command);
  for (const entry of queueState(await engine.view(id)).entries) {
    if (entry.state !== "skipped" || !before.jobs[entry.id]) continue;
    await engine.send(entry.id, { type: "pause" });
    await untilReleased(app, entry.id);
  }
}
