import { setTimeout as sleep } from "node:timers/promises";
import { Tmux } from "../../../adapters/tmux/tmux.ts";
import type { App } from "../../../app/app.ts";
import { viewRun } from "../../../app/views/run.ts";
import { attend, report } from "../../../cli/attend.ts";
import { EXIT, type Invocation } from "../../../cli/invocation.ts";
import { heading } from "../../../cli/render/fields.ts";
import { logLines } from "../../../cli/render/progress.ts";
import { DroverError, explain } from "../../../kernel/errors.ts";
import type { Command } from "../../../kernel/machine.ts";
import { changeState } from "../../change/record.ts";
import { ensureOperator } from "../../fleet/operator/service.ts";
import type { QueueState } from "../machine/state.ts";

// What happens between `queue start` and the queue running by itself.

const ADOPTION_MS = 15_000;

export interface HandOver {
  readonly at?: string | undefined;
  readonly detach?: boolean | undefined;
  readonly tmuxSocket?: string | undefined;
  readonly wait: boolean;
}

/** Runs each intake while a person is there for its questions. Gives an exit code if they interrupt. */
export async function askAtIntake(
  invocation: Invocation,
  app: App,
  { entries }: QueueState,
): Promise<number | null> {
  for (const entry of entries.filter(({ state }) => state === "new" || state === "parked")) {
    const record = await app.engine.view(entry.id);
    if (!changeState(record).settings.queued || record.ownerPid !== null) continue;
    invocation.tell(heading(invocation.progressStyle, entry));
    const { exitCode } = await attend(invocation, app, entry.id, {
      command: { type: "resume" },
      skipTimers: true,
    });
    if (exitCode > EXIT.waiting) return exitCode;
  }
  invocation.tell([
    "",
    "That is all that the queue will ask before it runs. You can leave it now.",
    "",
  ]);
  return null;
}

/** Gives the queue a command, and runs it here, or follows whoever runs it, or leaves it to the operator. */
export async function handOver(
  invocation: Invocation,
  app: App,
  id: string,
  { command, at, detach, tmuxSocket, wait }: HandOver & { command: Command },
): Promise<number> {
  const { engine } = app;
  if (!detach) {
    if (wait && at !== undefined && at !== "now")
      invocation.tell(["It waits in this terminal. `--detach` would leave it to the operator."]);
    try {
      return await report(
        invocation,
        await attend(invocation, app, id, { command, skipTimers: !wait }),
      );
    } catch (error) {
      if (explain(error).code !== "run_owned") throw error;
    }
  }
  await engine.send(id, command);
  if (!detach) return follow(invocation, app, id);
  const asks = async (): Promise<boolean> => (await viewRun(app, id)).question !== null;
  if (await asks())
    return report(invocation, { run: await viewRun(app, id), exitCode: EXIT.waiting });
  if (app.isOnWorkers(id)) {
    await engine.drive(id, { signal: AbortSignal.abort() });
    invocation.tell(["It is left to the workers, so you can close this terminal."]);
    return report(invocation, { run: await viewRun(app, id), exitCode: EXIT.succeeded });
  }
  const pid = await ensureOperator(app, Tmux.find(invocation.env, tmuxSocket));
  await untilAdopted(app, id, pid);
  invocation.tell([`The operator (process ${pid}) has it now, so you can close this terminal.`]);
  return report(invocation, { run: await viewRun(app, id), exitCode: EXIT.succeeded });
}

async function untilAdopted({ engine }: App, id: string, pid: number): Promise<void> {
  for (let waited = 0; waited < ADOPTION_MS; waited += 50) {
    if ((await engine.view(id)).summary.reason?.code !== "interrupted") return;
    await sleep(50);
  }
  throw new DroverError(
    "operator_silent",
    `The queue is saved, but nothing is running it: the operator, process ${pid}, has not taken it up. \`drover queue resume\` runs it here, and \`drover operator status\` says how the operator stands.`,
  );
}

async function follow(invocation: Invocation, app: App, id: string): Promise<number> {
  const since = Date.now();
  invocation.tell(["Another process runs the queue. Ctrl-C only stops following it."]);
  for await (const entry of app.log.read(id, true))
    if (entry.at >= since) invocation.tell(logLines(invocation.progressStyle, entry));
  const run = await viewRun(app, id);
  return report(invocation, { run, exitCode: EXIT[run.status] });
}
