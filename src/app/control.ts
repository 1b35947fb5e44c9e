import { InputError } from "../kernel/errors.ts";
import type { Command } from "../kernel/machine.ts";
import type { App } from "./app.ts";
import { parseRaise } from "./config/budget.ts";
import type { ResumeRequest, Steering } from "./kind.ts";
import { controlOf } from "./kinds.ts";
import { untilReleased } from "./runs.ts";

// What a person can do to a run of any kind, from any interface.

/** Raises the budget if asked to, and gives the command. `now` does not wait out a usage limit. */
export async function resumption(
  app: App,
  id: string,
  request: ResumeRequest & { budget?: string | undefined; now?: boolean | undefined },
): Promise<Command & { now?: boolean }> {
  const record = await app.engine.view(id);
  const { resume = plainResume } = await controlOf(app, record);
  const command = await resume(app, record, request);
  if (request.budget !== undefined) await app.world.meter.raise(id, parseRaise(request.budget));
  return {
    ...command,
    ...(request.now && record.summary.reason?.code === "usage_limit" && { now: true }),
  };
}

export async function plainResume(
  _app: App,
  { id, kind }: { id: string; kind: string },
  { retry, lane, check, setup, until, reloadConfig, verify }: ResumeRequest,
  otherWay = "",
): Promise<Command> {
  if (verify)
    throw new InputError(
      "not_a_loop",
      `Run ${id} is a ${kind}, and only a loop has commands to verify.`,
    );
  if (![retry, lane, check, setup, until, reloadConfig].some(Boolean)) return { type: "resume" };
  const message = `Run ${id} is a ${kind}, and those flags are for changes. Resume it without them${otherWay}.`;
  throw new InputError("not_a_change", message);
}

/** Gives what to tell the person. */
export async function steerRun(app: App, id: string, words: Steering): Promise<string> {
  const record = await app.engine.view(id);
  const { steer } = await controlOf(app, record);
  if (steer) return steer(app, id, words);
  const message = `Run ${id} is a ${record.kind}, which cannot be steered. It hears you through its questions and its documents.`;
  throw new InputError("cannot_steer", message);
}

/** Gives whether its kind did so in a way of its own, which the run may have yet to finish. */
export async function pauseRun(app: App, id: string): Promise<boolean> {
  const record = await app.engine.view(id);
  if (await (await controlOf(app, record)).pause?.(app, record)) return true;
  await app.engine.send(id, { type: "pause" });
  await untilReleased(app, id);
  return false;
}

/** Gives the same. */
export async function cancelRun(app: App, id: string): Promise<boolean> {
  const record = await app.engine.view(id);
  const isOwnWay = (await (await controlOf(app, record)).cancel?.(app, record)) ?? false;
  if (!isOwnWay) await app.engine.send(id, { type: "cancel" });
  await untilReleased(app, id);
  await (await import("../adapters/agents/pane/worker.ts")).endWorkers(id);
  return isOwnWay;
}
