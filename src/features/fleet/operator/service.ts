import { spawn } from "node:child_process";
import { closeSync, mkdirSync, openSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { packageFile } from "../../../adapters/files/package-file.ts";
import { childEnv } from "../../../adapters/process/environment.ts";
import { signal } from "../../../adapters/process/tags.ts";
import type { Tmux } from "../../../adapters/tmux/tmux.ts";
import type { App } from "../../../app/app.ts";
import { DroverError } from "../../../kernel/errors.ts";
import { remedy } from "../../../kernel/remedy.ts";

// There is one operator for each tmux server, and one for no tmux at all.

const PATIENCE_MS = 30_000;

const WINDOW = "operator";

export const seatOf = (tmux: Tmux | null): string => `operator:${tmux?.socket ?? ""}`;

export function operatorPid(app: App, tmux: Tmux | null): number | null {
  const seat = seatOf(tmux);
  return app.holdersOf(seat).find(({ resource }) => resource === seat)?.pid ?? null;
}

export function operatorArgv(tmux: Tmux | null): string[] {
  return [
    process.execPath,
    packageFile("bin", "drover.js"),
    "operator",
    "start",
    ...(tmux ? ["--tmux-socket", tmux.socket] : []),
  ];
}

async function until<T>(found: () => T | null): Promise<T | null> {
  for (let waited = 0; waited < PATIENCE_MS && found() === null; waited += 50) await sleep(50);
  return found();
}

export async function untilRunning(app: App, tmux: Tmux | null): Promise<number> {
  const pid = await until(() => operatorPid(app, tmux));
  if (pid !== null) return pid;
  throw new DroverError(
    "operator_silent",
    `The operator did not start. ${app.home.operatorLog} may say why.`,
    { remedies: [remedy("Run it here", "start_operator", {})] },
  );
}

/** Gives the pid of the operator, which outlives this process and its terminal. */
export async function ensureOperator(app: App, tmux: Tmux | null): Promise<number> {
  const running = operatorPid(app, tmux);
  if (running !== null) return running;
  mkdirSync(app.home.dir, { recursive: true });
  const log = openSync(app.home.operatorLog, "a", 0o600);
  const [program = "", ...args] = operatorArgv(tmux);
  const env = { ...childEnv(app.env), ...(app.env.DROVER_HOME && { DROVER_HOME: app.home.dir }) };
  spawn(program, args, { cwd: "/", env, detached: true, stdio: ["ignore", log, log] }).unref();
  closeSync(log);
  return untilRunning(app, tmux);
}

/** Its runs are left as a crash would leave them, so the next operator carries them on. */
export async function stopOperator(app: App, tmux: Tmux | null): Promise<number | null> {
  const pid = operatorPid(app, tmux);
  if (pid === null) return null;
  signal(pid, "SIGTERM");
  if (await until(() => operatorPid(app, tmux) !== pid || null)) return pid;
  throw new DroverError(
    "operator_silent",
    `The operator, process ${pid}, has not stopped. It may be suspended; \`kill -9 ${pid}\` loses nothing.`,
  );
}

/** Opens the operator's window, or goes to the one that there is. */
export async function openWindow(app: App, tmux: Tmux): Promise<string> {
  const known = await tmux.windowNamed(WINDOW);
  // A tmux server has the environment that it was started with, which may lack these.
  const passed = Object.entries(childEnv(app.env)).filter(
    ([name]) =>
      /^(DROVER_\w+|PATH|HOME|XDG_(STATE|CONFIG)_HOME)$/.test(name) &&
      !/TOKEN|KEY|SECRET/.test(name),
  );
  const start = [
    ...passed.flatMap(([name, value]) => [
      "-e",
      `${name}=${name === "DROVER_HOME" ? app.home.dir : value}`,
    ]),
    "--",
    ...operatorArgv(tmux),
  ];
  const isIdle = known === null || operatorPid(app, tmux) === null;
  const opened = known === null ? ["new-window", "-n", WINDOW] : ["split-window", "-t", known];
  const window = isIdle ? await tmux.run([...opened, "-P", "-F", "#{window_id}", ...start]) : known;
  await tmux.run(["select-window", "-t", window]);
  await tmux.run(["switch-client", "-t", window]).catch(() => {});
  return window;
}
