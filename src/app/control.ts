import type { RunRecord } from "../kernel/engine.ts";
import { errorCode, InputError, invariant } from "../kernel/errors.ts";
import type { Command } from "../kernel/machine.ts";
import { describeAmount, isAccountWait, MEASURES, type Raise, raiseIn } from "../steps/limits.ts";
import type { App } from "./app.ts";
import { parseRaise } from "./config/budget.ts";
import type { ResumeFlag, ResumeRequest, Steering } from "./kind.ts";
import { controlOf } from "./kinds.ts";
import { untilReleased } from "./runs.ts";
import { requireFitting } from "./text-limit.ts";

// What a person can do to a run of any kind, from any interface.

export interface Resumption extends ResumeRequest {
  readonly budget?: string | undefined;
  /** Do not wait out a usage limit. */
  readonly now?: boolean | undefined;
}

const RESUME_FLAGS = Object.keys({
  ...{ verify: true, retry: true, lane: true, check: true },
  ...{ setup: true, until: true, reloadConfig: true },
} satisfies Record<ResumeFlag, true>) as ResumeFlag[];

/** Raises the budget if asked to, and gives the command. */
export async function resumption(
  app: App,
  id: string,
  request: Resumption,
): Promise<Command & { now?: boolean }> {
  const record = await app.engine.view(id);
  const { resume, resumeFlags = [], insteadOfFlags } = await controlOf(app, record);
  const stray = RESUME_FLAGS.find((flag) => request[flag] && !resumeFlags.includes(flag));
  if (stray) {
    const taker = await kindThatTakes(app, stray);
    const message = `Run ${id} is a ${record.kind}, and those options are for ${taker}s. Resume it without them.`;
    throw new InputError(`not_a_${taker}`, message, {
      remedies: insteadOfFlags && [insteadOfFlags(id)],
    });
  }
  const command = (await resume?.(app, record, request)) ?? { type: "resume" };
  if (request.budget !== undefined)
    await app.world.meter.raise(id, await enough(app, record, request.budget));
  return {
    ...command,
    ...(request.now && isAccountWait(record.summary.reason) && { now: true }),
  };
}

/** A limit that is no more than what is used would only stop the run again, once it had been called resumed. */
async function enough({ world }: App, { id, summary }: RunRecord, budget: string): Promise<Raise> {
  const raise = parseRaise(budget);
  const advice = raiseIn(summary.reason);
  if (!advice) return raise;
  const { used } = await world.meter.standing(id);
  for (const scope of ["run", "day"] as const) {
    const short = MEASURES.find((it) => (raise[scope]?.[it] ?? Infinity) <= used[scope][it]);
    if (!short) continue;
    const message = `That limit is no higher than what is already used, which is ${describeAmount(short, used[scope][short])}, so the run could not go on. Give a higher one.`;
    throw new InputError("invalid_budget", message);
  }
  return raise;
}

async function kindThatTakes({ kinds }: App, flag: ResumeFlag): Promise<string> {
  const controls = await Promise.all(kinds.map((kind) => kind.control?.()));
  const kind = kinds[controls.findIndex((it) => it?.resumeFlags?.includes(flag))];
  invariant(kind, `some kind of run takes ${flag}`);
  return kind.name;
}

/** Gives what to tell the person. */
export async function steerRun(app: App, id: string, words: Steering): Promise<string> {
  requireFitting(words.text, "What you said");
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
  const control = await controlOf(app, record);
  const hasWithdrawn = await control.withdraw?.(app, record);
  const isOwnWay = (await control.cancel?.(app, record)) ?? false;
  if (!isOwnWay)
    await app.engine.send(id, { type: "cancel" }).catch((error: unknown) => {
      // The run can see what was withdrawn, and end by itself first.
      if (!hasWithdrawn || errorCode(error) !== "run_ended") throw error;
    });
  await untilReleased(app, id);
  await (await import("../adapters/agents/pane/worker.ts")).endWorkers(id);
  if (control.withdraw) await control.withdraw(app, await app.engine.view(id));
  return isOwnWay;
}
