import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../../adapters/forges/connect.ts";
import { isOutage } from "../../adapters/forges/outage.ts";
import { countAwake } from "../../adapters/process/awake.ts";
import type { App } from "../../app/app.ts";
import type { KindOnWorkers } from "../../app/kind.ts";
import type { EffectContext, Handler, HandlerOf } from "../../kernel/effect.ts";
import { needsRunner } from "../../kernel/engine.ts";
import { explain, InputError, type Reason, type ReasonCode } from "../../kernel/errors.ts";
import { showRun } from "../../kernel/remedy.ts";
import { outageWaitMs, type Watching } from "../../steps/forge.ts";
import type { ChangeCommand } from "../change/machine/commands.ts";
import { changeOutline, changeState } from "../change/record.ts";
import { writeStatusFiles } from "../change/status-files.ts";
import { mergeOrder } from "../change/verdicts.ts";
import { goalState } from "../goal/record.ts";
import { guessHandlers } from "./guesses.ts";
import { checkQuota, conclude, disarm, type Task, tend } from "./machine/contracts.ts";
import { workElsewhere } from "./parents.ts";
import { quotaHandler } from "./quota.ts";
import { standingOf } from "./standing.ts";

type Order = ChangeCommand & { readonly wakes?: true; readonly queued?: true };

const OWNED_POLL_MS = 250;
const SLOW_STAGE_MS = 30 * 60_000;
const SLOW_CHANGE_MS = 2 * 3_600_000;

/** A queue's effects are other runs, so these work through the engine. */
export function queueHandlers(app: App, afterTending = writeStatusFiles): Record<string, Handler> {
  const tending: HandlerOf<typeof tend> = {
    async perform({ change, task, workedMs }, context) {
      const command = await commandFor(app, change, task);
      const refused = command && (await tell(app, change, command, context));
      const clock = watchClock(app, context, { change, workedMs });
      try {
        await driveToRest(app, change, context.signal);
      } finally {
        clock.stop();
      }
      await afterTending(app, change);
      return {
        standing: standingOf(await app.engine.view(change)),
        refused,
        workedMs: clock.workedMs,
      };
    },
  };
  const disarming: HandlerOf<typeof disarm> = {
    async perform({ change }, context) {
      await tell(app, change, { type: "unmerge", merged: null }, context);
      const { delivery, params } = changeState(await app.engine.view(change));
      // The change leaves the forge's merge queue by a step of its own.
      if (delivery.enqueued) await driveToRest(app, change, context.signal);
      // The local forge has no auto-merge, and a worker cannot reach it.
      const isOutOfReach = delivery.forge.kind === "local" && app.isOnWorkers(change);
      if (!delivery.pull || isOutOfReach) return { merged: null };
      const forge = await connect(
        app.world,
        { repo: params.site.repo, forge: delivery.forge },
        context,
      );
      const { number } = delivery.pull;
      const { mergeCommit } = await outlasting(params.watching, context, async () => {
        await forge.disarm(number);
        return forge.pull(number);
      });
      const seen = { run: context.run, key: `${context.key}+merged` };
      if (mergeCommit) await tell(app, change, { type: "unmerge", merged: mergeCommit }, seen);
      return { merged: mergeCommit };
    },
  };
  const concluding: HandlerOf<typeof conclude> = {
    async perform({ goal, begins }, context) {
      if (begins) {
        // A crash may have kept it from hearing that its changes are queued.
        await driveToRest(app, goal, context.signal);
        await tell(app, goal, { type: "resume" }, context);
      }
      await driveToRest(app, goal, context.signal);
      const record = await app.engine.view(goal);
      const { status, reason, wakesAt = null } = record.summary;
      return { status, reason, wakesAt, conflict: goalState(record).conflict };
    },
  };
  return {
    ...guessHandlers(app),
    [tend.kind]: tending,
    [disarm.kind]: disarming,
    [conclude.kind]: concluding,
    [checkQuota.kind]: quotaHandler(app),
  };
}

/** No other change of the repository may merge before this is done, so the wait holds nothing up. */
async function outlasting<T>(
  watching: Watching,
  context: EffectContext,
  work: () => Promise<T>,
): Promise<T> {
  for (let waits = 0; ; waits++) {
    try {
      return await work();
    } catch (error) {
      const waitMs = outageWaitMs(watching, waits);
      if (!isOutage(error) || waitMs === null) throw error;
      context.say(explain(error).message);
      await sleep(waitMs, null, { signal: context.signal });
    }
  }
}

/** Status files are for a person, and none reads them on a worker. */
export const onWorkers: KindOnWorkers<App> = {
  handlers: (app) => ({ ...queueHandlers(app, async () => {}), ...guessHandlers(app, () => true) }),
};

async function commandFor(app: App, change: string, task: Task): Promise<Order | null> {
  if (task.do === "release") {
    const elsewhere = await workElsewhere(app, change);
    return { type: "release", footing: task.footing, elsewhere, wakes: true };
  }
  if (task.do === "catch-up") return { type: "catch-up", footing: task.footing, wakes: true };
  if (task.do === "resolve") return { type: "revise", words: null, gist: "", wakes: true };
  if (task.do === "repair") return { type: "resume", retry: true };
  if (task.do === "merge") {
    const { method, allowUnchecked, seen, without } = task;
    const order = await mergeOrder(app, change, {
      seen,
      without,
      ...(method && { method }),
      allowUnchecked,
    });
    return { ...order, queued: true, wakes: true };
  }
  const record = await app.engine.view(change);
  const { summary, run } = record;
  // A pull request that has waited in vain for its review is not made to hold the queue up again.
  const isSettled = standingOf(record).at === "shipped";
  const mayResume =
    summary.status === "waiting" &&
    !isSettled &&
    !run.stop?.unknownKey &&
    summary.reason?.code !== "hook_interrupted";
  return task.do === "follow" && task.resume && mayResume ? { type: "resume" } : null;
}

/** The request is named for the effect, so after a crash the change does not hear it twice. */
async function tell(
  app: App,
  change: string,
  command: Order,
  { run, key }: Pick<EffectContext, "run" | "key">,
): Promise<Reason | null> {
  try {
    await app.engine.send(change, command, `${run}/${key}`);
    return null;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.code === "request_reused" ? null : explain(error);
  }
}

/** If a person is running the change themselves, it waits for them. */
async function driveToRest({ engine }: App, change: string, signal: AbortSignal): Promise<void> {
  for (;;) {
    try {
      await engine.drive(change, { signal, skipTimers: true });
      signal.throwIfAborted();
      if (!needsRunner(await engine.view(change))) return;
    } catch (error) {
      if (!["run_owned", "run_taken_over"].includes(explain(error).code)) throw error;
    }
    await sleep(OWNED_POLL_MS, null, { signal });
  }
}

/** Flags a change that is slow, once for each cause. Waiting and sleeping do not count. */
function watchClock(
  { engine }: App,
  context: EffectContext,
  { change, workedMs }: { change: string; workedMs: number },
): { workedMs: number; stop(): void } {
  const stage = { name: "", sinceMs: workedMs };
  let working = true;
  let lastMs = 0;
  const flag = (code: ReasonCode, what: string): void =>
    void context
      .note({
        code,
        message: `${change} has worked for over ${what}. It goes on, but look at it.`,
        remedies: [showRun(change)],
      })
      .catch(() => {});
  const stops = [
    engine.subscribe((notice) => {
      if (notice.run !== change || notice.type !== "events") return;
      const name = changeOutline(notice.summary).change?.stage ?? "";
      working = notice.summary.status === "running";
      if (name !== stage.name) Object.assign(stage, { name, sinceMs: clock.workedMs });
    }),
    countAwake((awakeMs) => {
      const before = clock.workedMs;
      clock.workedMs += working ? awakeMs - lastMs : 0;
      lastMs = awakeMs;
      const passes = (limitMs: number): boolean => before < limitMs && clock.workedMs >= limitMs;
      if (passes(stage.sinceMs + SLOW_STAGE_MS)) flag("stage_slow", `30 minutes in ${stage.name}`);
      if (passes(SLOW_CHANGE_MS)) flag("change_slow", "2 hours");
    }),
  ];
  const clock = {
    workedMs,
    stop(): void {
      for (const stop of stops) stop();
    },
  };
  return clock;
}
