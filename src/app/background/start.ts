import { spawn } from "node:child_process";
import { closeSync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { packageFile } from "../../adapters/files/package-file.ts";
import { childEnv } from "../../adapters/process/environment.ts";
import { DroverError } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";
import { hasEnded } from "../../kernel/run.ts";
import type { App } from "../app.ts";
import { waitingFor } from "../kinds.ts";

const POLL_MS = 40;

/** An owner that only came to deliver a command has left by then. */
const VISIT_MS = 200;

const PATIENCE_MS = 15_000;

/**
 * Sees that a run goes on, in a background runner: a process of its own that outlives this one. So an interface
 * with no terminal can be stopped at any time, and no client can hold a run up.
 */
export async function carry(app: App, run: string): Promise<void> {
  const id = await outermost(app, run);
  const ownerOf = async (): Promise<number | null> => (await app.engine.view(id)).ownerPid;
  if ((await ownerOf()) !== null) await sleep(VISIT_MS);
  // This process drives nothing, so it has the run only for another request's command.
  const until = Date.now() + PATIENCE_MS;
  while ((await ownerOf()) === process.pid && Date.now() < until) await sleep(POLL_MS);
  const { ownerPid, summary } = await app.engine.view(id);
  if (hasEnded(summary.status)) return carryWaiter(app, id);
  if (ownerPid !== null) return;

  const { home, env } = app;
  mkdirSync(home.runDir(id), { recursive: true });
  const logFile = join(home.runDir(id), "carrier.log");
  const log = openSync(logFile, "a", 0o600);
  const backgroundRunner = spawn(
    process.execPath,
    [packageFile("bin", "drover.js"), "__carry", id],
    {
      // A repository's config may be what chooses the engine.
      cwd: app.isOnWorkers(id) ? app.cwd : "/",
      env: { ...childEnv(env), ...(env.DROVER_HOME && { DROVER_HOME: home.dir }) },
      detached: true,
      stdio: ["ignore", log, log],
    },
  );
  closeSync(log);
  // One that cannot be started has an exit code too.
  backgroundRunner.on("error", () => {}).unref();

  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    if (backgroundRunner.exitCode === 0 || (await ownerOf()) !== null) return;
    if (backgroundRunner.exitCode !== null || backgroundRunner.signalCode !== null) {
      const message = `Run ${id} is saved, but the process that was to run it ended at once. ${logFile} may say why.`;
      throw new DroverError("carrier_failed", message, {
        remedies: [remedy("Resume it", "resume_run", { id })],
      });
    }
  }
}

/** A cancel, a rejection or an answer can end a run at once, with no runner to tell one that waits for it. */
async function carryWaiter(app: App, run: string): Promise<void> {
  const waiter = await waitingFor(app, run);
  if (!waiter) return;
  await app.engine.send(waiter.id, waiter.command);
  await carry(app, waiter.id);
}

/** A child run goes on with its parent. */
async function outermost(app: App, id: string): Promise<string> {
  const parent = (await app.engine.list({ open: true })).find(({ children }) =>
    children.includes(id),
  );
  return parent ? outermost(app, parent.id) : id;
}
