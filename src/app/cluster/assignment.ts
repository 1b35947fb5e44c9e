import { setTimeout as sleep } from "node:timers/promises";
import type { Origin } from "../../adapters/handover/manifest.ts";
import type { WorkerFolders } from "../../adapters/handover/worker-folders.ts";
import { workspaceIn } from "../../adapters/handover/worktrees.ts";
import type { Untimed } from "../../kernel/decide-batch.ts";
import type { Effect, Handler } from "../../kernel/effect.ts";
import type { Engine } from "../../kernel/engine.ts";
import { explain, type Reason } from "../../kernel/errors.ts";
import { childRun } from "../../kernel/waits.ts";
import { Attempt, type AttemptHost } from "../../runtime/attempt.ts";
import { fromChild } from "../../runtime/children.ts";
import type { Assignment, Berth, Link, Outcome } from "../../runtime/cluster/contract.ts";
import type { ClusterEngine } from "../../runtime/cluster/engine.ts";
import { agentTurn } from "../../steps/agent.ts";
import type { App } from "../app.ts";
import type { KindOnWorkers } from "../kind.ts";
import { performedAway } from "./away.ts";
import type { LogUploader } from "./logs.ts";
import type { Cluster } from "./open.ts";

/** What a lost worker can take with it of a turn that is under way. */
const SAVE_EVERY_MS = 60_000;

/** A remote or a bucket that is away for a moment must not stop a run for the night. */
const SAVE_AGAIN_MS = [1000, 5000, 20_000];

/** What every attempt of one worker shares. */
export interface WorkerServices extends Pick<AttemptHost, "resources" | "faultPoint"> {
  readonly worker: string;
  readonly app: App;
  readonly cluster: Cluster;
  readonly engine: ClusterEngine;
  readonly uploader: LogUploader;
  readonly kinds: readonly KindOnWorkers<App>[];
  handler(effect: string, runKind: string): Promise<Handler>;
}

async function handlerOnWorker(
  services: WorkerServices,
  app: App,
  { card, effect }: Assignment,
): Promise<Handler> {
  const own = services.kinds.map((it) => it.handlers?.(app)[effect.kind]).find(Boolean);
  return own ?? services.handler(effect.kind, card.kind);
}

/** An effect in the run's folders. Its result counts only together with the hand-over of its work. */
export async function performInFolders(
  services: WorkerServices,
  assignment: Assignment & { berth: Berth },
  workerFolders: WorkerFolders,
  link: Link,
): Promise<Outcome> {
  const { app, cluster, worker } = services;
  const { card, berth, begunIn } = assignment;
  const { key, kind } = assignment.effect;
  const { paths } = workerFolders;
  const workspace = workspaceIn(paths.inward(assignment.effect.spec));
  const save = (): Promise<Outcome["handover"]> => workerFolders.save(berth.tenure, workspace);
  const attempt = attemptOf(services, card.id, assignment.effect, link, {
    async handler() {
      if (await workerFolders.enter(berth, attempt)) await attempt.note(moved(worker));
      if (workspace) await workerFolders.fetchWorktree(workspace, attempt);
      const usual = await handlerOnWorker(services, app, assignment);
      const { perform, recover } = performedAway(kind, usual, {
        ...{ world: app.world, backend: cluster.backend, worker, workerFolders },
        origin: card.origin as Origin,
        wasBegunElsewhere: begunIn !== null && begunIn < berth.tenure,
        unrepeatable: services.kinds.flatMap((it) => it.unrepeatable ?? []),
      });
      return {
        perform: (spec, context) => perform(paths.inward(spec), context),
        recover: recover && ((spec, context) => recover(paths.inward(spec), context)),
      };
    },
  });
  const saveSoFar = async (): Promise<void> => {
    const handover = await save();
    if (handover?.tenure === berth.tenure) await link.saved(handover);
  };
  const everyMs = Math.min(SAVE_EVERY_MS, 2 * cluster.settings.lostAfterMs);
  const saving =
    kind === agentTurn.kind ? setInterval(() => saveSoFar().catch(() => {}), everyMs) : null;
  const input = await attempt.execute(assignment.past);
  clearInterval(saving ?? undefined);
  try {
    const [handover] = await Promise.all([
      patiently(save, link.signal),
      cluster.meter.settle(attempt),
      services.uploader.flush(card.id),
    ]);
    return { input: input?.type === "result" ? paths.outward(input) : input, handover };
  } catch (error) {
    const found = explain(error);
    const reason = { ...found, message: app.world.redact(found.message) };
    return { input: { type: "fault", key, reason }, handover: null };
  }
}

async function patiently<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
  for (const waitMs of SAVE_AGAIN_MS) {
    try {
      return await work();
    } catch {
      if (!(await sleep(waitMs, true, { signal }).catch(() => false))) break;
    }
  }
  return work();
}

function moved(worker: string): Reason {
  const message = `The run moved to the worker ${worker}, which rebuilt its files from the last hand-over. Agents' sessions stayed behind, so new ones are told what has happened so far.`;
  return { code: "worker_changed", message };
}

/** An effect that works through another run. That run stops only if the effect is no longer wanted. */
export async function performThrough(
  services: WorkerServices,
  assignment: Assignment,
  link: Link,
): Promise<Outcome> {
  const { app, engine } = services;
  const { card, effect, reach, resumes } = assignment;
  const tending: Engine = {
    ...app.engine,
    drive: (id, options = {}) => engine.tend(id, options, link.isDropped),
  };
  const attempt = attemptOf(services, card.id, effect, link, {
    handler: () => handlerOnWorker(services, { ...app, engine: tending }, assignment),
    async driveChild({ key }, signal): Promise<Untimed> {
      const id = effect.through ?? "";
      if (!(await services.cluster.backend.posted(id)))
        await engine.start({ id, ...childRun.spec(effect) }, card);
      const command = resumes ? { type: "resume" } : undefined;
      await tending.drive(id, { signal, command, skipTimers: reach === "work" });
      signal.throwIfAborted();
      return fromChild(key, id, (await engine.view(id)).summary);
    },
  });
  return { input: await attempt.execute(assignment.past), handover: null };
}

function attemptOf(
  { app, resources, faultPoint, uploader }: WorkerServices,
  run: string,
  effect: Effect,
  link: Link,
  own: Pick<AttemptHost, "handler"> & Partial<AttemptHost>,
): Attempt {
  const attempt = new Attempt(
    {
      ...{ run, resources, faultPoint, now: Date.now, redact: app.world.redact },
      submit: link.submit,
      say: (text, type) => uploader.add({ type, run, at: Date.now(), text }),
      driveChild: () => Promise.reject(new Error("a child run needs no folders")),
      ...own,
    },
    effect,
  );
  if (link.signal.aborted) attempt.abort();
  link.signal.addEventListener("abort", () => attempt.abort());
  return attempt;
}
