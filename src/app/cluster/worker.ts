import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { join } from "node:path";
import { Blobs } from "../../adapters/files/blobs.ts";
import { readText, writeDurably } from "../../adapters/files/durable.ts";
import type { World } from "../../adapters/files/world.ts";
import { findRepository } from "../../adapters/git/repository.ts";
import type { Engine } from "../../kernel/engine.ts";
import { InputError } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";
import type { ClusterEngine } from "../../runtime/cluster/engine.ts";
import { ClusterResources } from "../../runtime/cluster/resources.ts";
import { faultHook } from "../../runtime/fault-injection.ts";
import { openDatabase } from "../../runtime/migrations.ts";
import { Resources } from "../../runtime/resources.ts";
import type { App } from "../app.ts";
import { loadConfig } from "../config/load.ts";
import { handlers } from "../handlers.ts";
import { Home } from "../home.ts";
import { WorkerDuties, type WorkerOptions } from "./duties.ts";
import { LogUploader } from "./logs.ts";
import { type Cluster, engineOf, openCluster, storiesOf } from "./open.ts";

export interface WorkerInfo {
  readonly id: string;
  readonly dir: string;
  readonly address: string;
  readonly namespace: string;
  readonly taskQueue: string;
  readonly store: string;
  readonly slots: number;
}

type WorkerRequest = Omit<WorkerOptions, "slots" | "ready"> & {
  readonly slots: number | undefined;
  ready(post: WorkerInfo): void;
};

/** Works until it has drained. It takes the first of this home's worker folders that is free. */
export async function work(app: App, orders: WorkerRequest): Promise<void> {
  // A worker must not go on with another cluster than the one that its folder names.
  await loadConfig(app.env, (await findRepository(app.cwd, app.env))?.root ?? null);
  const cluster = await openCluster(app, app.home);
  if (!cluster) {
    const message =
      "A worker is for `engine: temporal`, and the engine here is embedded. Set that, or use the operator on one machine.";
    throw new InputError("engine_embedded", message, {
      remedies: [
        remedy("Use Temporal", "set_config", { key: "engine", value: "temporal", user: true }),
        remedy("Start the operator", "start_operator", {}),
      ],
    });
  }
  // A store that is away is better found now than by each run that this takes.
  await cluster.store.names("workers", "");
  for (let number = 1; ; number++) {
    const home = new Home({ DROVER_HOME: join(app.home.dir, "workers", String(number)) });
    const served = await app.ifFree(`worker:${number}`, async () => {
      await serve(app, cluster, home, orders);
      return true;
    });
    if (served) return cluster.backend.close();
  }
}

async function serve(own: App, cluster: Cluster, home: Home, orders: WorkerRequest): Promise<void> {
  const { backend, store, meter, breakers, settings, config } = cluster;
  const world: World = {
    ...{ ...own.world, meter, breakers },
    blobs: new Blobs(home.blobs, async () => store),
    cacheDir: home.cache,
    homes: [own.home, home],
    runDir: (run) => home.runDir(run),
    // Approvals are of a person's own clone, and a worker has only a copy.
    requireTrust: async () => {},
  };
  const stories = await storiesOf({ ...own, world });
  const engine = engineOf(cluster, stories, null);
  const app: App = { ...own, home, world, engine: unbound(engine) };
  // Ports are the machine's, whichever of its workers asks.
  const local = new Resources(openDatabase(own.home.journal));
  const services = {
    ...{ app, cluster, engine, worker: await idOf(home), uploader: new LogUploader(store) },
    resources: new ClusterResources(backend, local, settings.lostAfterMs),
    faultPoint: faultHook(app.env),
    kinds: await Promise.all(app.kinds.map(async (kind) => (await kind.onWorkers?.()) ?? {})),
    handler: handlers(app),
  };
  const { address, namespace, taskQueue } = settings;
  const slots = orders.slots ?? config.agent.max_concurrent;
  const post = { id: services.worker, dir: home.dir, address, namespace, taskQueue, slots };
  const ready = (): void => orders.ready({ ...post, store: store.name });
  await backend.serve(new WorkerDuties(services, stories, { ...orders, slots, ready }));
}

/** It is kept with the worktrees, so a worker is the same one exactly as long as it has them. */
async function idOf(home: Home): Promise<string> {
  const file = join(home.dir, "id");
  const kept = (await readText(file))?.trim();
  if (kept) return kept;
  const id = `${hostname().split(".")[0]}-${randomUUID().slice(0, 6)}`;
  await writeDurably(file, id);
  return id;
}

/** As a plain object, so that an effect can be given it with a `drive` of its own. */
function unbound(engine: ClusterEngine): Engine {
  return {
    start: (request) => engine.start(request),
    drive: (id, options) => engine.drive(id, options),
    send: (id, command, request) => engine.send(id, command, request),
    withRunHeld: (id, held) => engine.withRunHeld(id, held),
    view: (id) => engine.view(id),
    list: (filter) => engine.list(filter),
    subscribe: (listener) => engine.subscribe(listener),
    close: () => engine.close(),
  };
}
