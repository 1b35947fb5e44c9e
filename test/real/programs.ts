import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "../support/scratch.ts";

/** The pinned agent programs. No other copy on this machine is ever run. */
export const pinned = (name) => join(ROOT, "test/real/programs/node_modules/.bin", name);

/** Skips the test by name for a user who lacks something, and fails it in CI. */
export function need(context, what, available) {
  if (available) return;
  if (process.env.CI) throw new Error(`CI lacks ${what}`);
  context.skip(`needs ${what}`);
}

export function needPrograms(context, ...programs) {
  for (const program of programs) {
    need(context, program, spawnSync("sh", ["-c", 'command -v "$1"', "sh", program]).status === 0);
  }
}
