import { statSync } from "node:fs";
import { writeDurably } from "../adapters/files/durable.ts";
import { remedy } from "../kernel/remedy.ts";
import { hasEnded } from "../kernel/run.ts";
import type { App } from "./app.ts";
import type { LogEntry } from "./run-log.ts";

/** A log this small frees no block of the disk, and is most likely one that has already expired. */
const SMALL_BYTES = 256;

export interface ExpiredLog {
  readonly id: string;
  readonly bytes: number;
}

/**
 * Empties the logs of the runs that ended over `keepMs` ago, leaving a line that says so. Steps,
 * prompts and code are not in a log, so the runs can still be shown and resumed.
 */
export async function expireLogs(app: App, keepMs: number, dryRun = false): Promise<ExpiredLog[]> {
  const at = Date.now();
  const expired: ExpiredLog[] = [];
  for (const { id, summary, updatedAt, ownerPid } of await app.engine.list()) {
    if (!hasEnded(summary.status) || ownerPid !== null || at - updatedAt < keepMs) continue;
    const bytes = statSync(app.home.log(id), { throwIfNoEntry: false })?.size ?? 0;
    if (bytes <= SMALL_BYTES) continue;
    const text = "This log was removed, as it was older than keep_logs.";
    const remedies = [remedy("See its steps", "get_run", { id })];
    const entry: LogEntry = { at, kind: "note", step: null, text, remedies };
    if (!dryRun) await writeDurably(app.home.log(id), `${JSON.stringify(entry)}\n`);
    expired.push({ id, bytes });
  }
  return expired;
}
