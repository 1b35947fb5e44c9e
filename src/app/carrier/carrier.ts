import { errorCode } from "../../kernel/errors.ts";
import type { Command } from "../../kernel/machine.ts";
import type { App } from "../app.ts";
import { writeStatusFiles } from "../change/status-files.ts";
import { entriesOf, openQueue } from "../queue/find.ts";
import { stayAwake } from "../stay-awake.ts";

/** Drives one run until it ends or needs a person, as `drover resume` would in a terminal left open. */
export async function beCarrier(app: App, run: string, signal: AbortSignal): Promise<void> {
  async function drive(id: string, command?: Command): Promise<void> {
    try {
      await app.engine.drive(id, { signal, ...(command && { command }) });
      await writeStatusFiles(app, id);
    } catch (error) {
      // Someone else got there first, and it is theirs.
      if (!["run_owned", "run_taken_over"].includes(errorCode(error) ?? "")) throw error;
    }
  }

  const letSleep = await stayAwake(app, () => console.error("This machine may sleep."));
  try {
    await drive(run);
    // A queue that stopped for this change would otherwise never hear that it has moved on.
    const queue = await openQueue(app);
    const waitsForIt =
      queue?.summary.reason?.code === "entries_waiting" &&
      entriesOf(queue).some(({ id, state }) => id === run && state === "parked");
    if (waitsForIt && !signal.aborted) await drive(queue.id, { type: "look" });
  } finally {
    letSleep();
  }
}
