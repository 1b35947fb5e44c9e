import type { Store } from "../../adapters/files/store.ts";
import { findToken, signIn } from "../../adapters/forges/token.ts";
import { findRepository } from "../../adapters/git/repository.ts";
import type { HandoverServices } from "../../adapters/handover/commit-store.ts";
import { ClusterBreakers } from "../../runtime/cluster/breakers.ts";
import type { Backend, Settings } from "../../runtime/cluster/contract.ts";
import { ClusterEngine, type Transfer } from "../../runtime/cluster/engine.ts";
import { ClusterMeter } from "../../runtime/cluster/meter.ts";
import { Stories } from "../../runtime/cluster/stories.ts";
import type { App, Place } from "../app.ts";
import { loadApprovedConfig } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import { buildId, type Home } from "../home.ts";
import { machinesOf } from "../kinds.ts";
import { loadTemporal } from "./load.ts";
import { catchUp, saidSince } from "./logs.ts";
import type { Elsewhere } from "./router.ts";
import { settingsOf, storeOf, unreachable } from "./settings.ts";
import { transferOf } from "./transfer.ts";

/** What clients and workers share. */
export interface Cluster {
  readonly config: Config;
  readonly settings: Settings;
  readonly backend: Backend;
  readonly store: Store;
  readonly meter: ClusterMeter;
  readonly breakers: ClusterBreakers;
}

/** Null if the config chooses the embedded engine. It connects at its first use. */
export async function openCluster({ cwd, env }: Place, home: Home): Promise<Cluster | null> {
  const config = await loadApprovedConfig(env, (await findRepository(cwd, env))?.root ?? null);
  if (config.engine === "embedded") return null;
  const connect = loadTemporal();
  const settings = settingsOf(config, await loadApprovedConfig(env, null), env);
  const backend = connect(settings, (cause) => unreachable(settings, cause));
  return {
    ...{ config, settings, backend, store: storeOf(config, home, env) },
    meter: new ClusterMeter(backend),
    breakers: new ClusterBreakers(backend),
  };
}

export async function storiesOf({ world, kinds }: Pick<App, "world" | "kinds">): Promise<Stories> {
  const views = await Promise.all(kinds.map((kind) => kind.view?.()));
  return new Stories({
    machines: await machinesOf({ kinds }),
    build: buildId(),
    blobs: world.blobs,
    through: (effect) => views.flatMap((view) => view?.through?.(effect) ?? [])[0],
  });
}

export function engineOf(
  { backend, store }: Cluster,
  stories: Stories,
  transfer: Transfer | null,
): ClusterEngine {
  const said = (run: string, since: number): ReturnType<typeof saidSince> =>
    saidSince(store, run, since);
  return new ClusterEngine({ backend, stories, transfer, said });
}

export function handoverServices(
  { world }: Pick<App, "world">,
  { store }: Cluster,
): HandoverServices {
  return {
    world,
    store,
    async signIn({ forge }) {
      const token = forge && (await findToken(world, forge));
      return forge && token ? signIn(world.env, forge, token) : {};
    },
  };
}

/** The cluster as a person's commands use it. */
export async function openElsewhere(app: App): Promise<Elsewhere | null> {
  const cluster = await openCluster(app, app.home);
  if (!cluster) return null;
  const stories = await storiesOf(app);
  return {
    ...cluster,
    engine: engineOf(cluster, stories, transferOf(app, handoverServices(app, cluster))),
    catchUp: (run, write) => catchUp({ ...cluster, app, stories }, run, write),
  };
}
