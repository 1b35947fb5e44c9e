import { setTimeout as sleep } from "node:timers/promises";
import { errorCode } from "../../kernel/errors.ts";
import type { Command } from "../../kernel/machine.ts";
import type { App } from "../app.ts";
import { waitingFor, writeCopies } from "../kinds.ts";
import { stayAwake } from "../stay-awake.ts";

/** An owner may only be delivering a command, and will then leave the run to nobody. */
const OUTWAIT_MS = 3000;
const RETRY_MS = 100;

/** Drives one run until it ends or needs a person, as `drover resume` would in a terminal left open. */
export async function runInBackground(app: App, run: string, signal: AbortSignal): Promise<void> {
  async function drive(id: string, command?: Command): Promise<void> {
    for (const until = Date.now() + OUTWAIT_MS; !signal.aborted; await sleep(RETRY_MS)) {
      try {
        await app.engine.drive(id, { signal, ...(command && { command }) });
        return await writeCopies(app, id);
      } catch (error) {
        const code = errorCode(error);
        if (code !== "run_owned" && code !== "run_taken_over") throw error;
        if (code === "run_taken_over" || Date.now() > until) return;
      }
    }
  }

  const letSleep = await stayAwake(app, () => console.error("This machine may sleep."));
  try {
    await drive(run);
    const waiter = await waitingFor(app, run);
    if (waiter) await drive(waiter.id, waiter.command);
  } finally {
    letSleep();
  }
}
