import { Blobs } from "../adapters/files/blobs.ts";
import { packageFile } from "../adapters/files/package-file.ts";
import { Secrets } from "../adapters/files/secrets.ts";
import type { World } from "../adapters/files/world.ts";
import { endTagged } from "../adapters/process/tags.ts";
import { SqliteBreakers } from "../runtime/breakers.ts";
import { faultHook } from "../runtime/fault-injection.ts";
import { Host, type HostOptions } from "../runtime/host.ts";
import { SqliteMeter } from "../runtime/meter.ts";
import { openDatabase } from "../runtime/migrations.ts";
import { Resources } from "../runtime/resources.ts";
import type { App, Place } from "./app.ts";
import { mayUseTemporal } from "./cluster/chosen.ts";
import { type Lazy, routed, routedBreakers, routedMeter } from "./cluster/router.ts";
import { buildId, Home } from "./home.ts";
import { knownKind } from "./kinds.ts";
import { RunIndex } from "./run-index.ts";
import { RunLog } from "./run-log.ts";

export function openApp(
  { cwd, env, kinds }: Place & Pick<App, "kinds">,
  options: Pick<HostOptions, "handsOver"> = {},
): App {
  const home = new Home(env);
  const secrets = new Secrets(env);
  const database = openDatabase(home.journal);
  const elsewhere = mayUseTemporal({ cwd, env }, home) ? lazily(() => app) : null;
  const [meter, breakers] = [new SqliteMeter(database), new SqliteBreakers(database)];
  const world: World = {
    env,
    blobs: new Blobs(home.blobs, elsewhere && (async () => (await elsewhere())?.store)),
    promptsDir: packageFile("prompts"),
    cacheDir: home.cache,
    homes: [home],
    runDir: (run) => home.runDir(run),
    requireTrust: async (run, turn) =>
      (await import("./trust/agent-files.ts")).requireBaseTrust(env, run, turn),
    secrets,
    meter: elsewhere ? routedMeter(meter, elsewhere) : meter,
    breakers: elsewhere ? routedBreakers(breakers, elsewhere) : breakers,
    redact: (text) => secrets.redact(text),
  };
  // Commands that only read never pay for loading the handlers.
  let handlers: Promise<HostOptions["handler"]> | undefined;
  const host = new Host({
    ...options,
    database,
    build: buildId(),
    machines: (kind) => knownKind({ kinds }, { kind })?.machine(),
    unlisted: kinds.flatMap(({ name, unlisted }) => (unlisted ? name : [])),
    faultPoint: faultHook(env),
    reclaim: endTagged,
    redact: world.redact,
    async handler(effect, runKind) {
      handlers ??= import("./handlers.ts").then((module) => module.handlers(app));
      return (await handlers)(effect, runKind);
    },
  });
  const engine = elsewhere ? routed(host, elsewhere) : host;
  const { signal } = new AbortController();
  const resources = new Resources(database);
  const app: App = {
    ...{ cwd, env, kinds, home, world, engine },
    log: new RunLog(home, engine, kinds, (run) => (app.isOnWorkers(run) ? elsewhere : null)),
    index: new RunIndex(engine),
    isOnWorkers: (run) => elsewhere !== null && !host.has(run),
    exclusively: (resource, work) => resources.holding({ resource, capacity: 1 }, { signal }, work),
    ifFree: (resource, work) => resources.ifFree(resource, null, work),
    holdersOf: (prefix) => resources.holders(prefix),
  };
  return app;
}

/** A failure is not kept, so that a server recovers once its config is put right. */
function lazily(app: () => App): Lazy {
  let opening: ReturnType<Lazy> | undefined;
  return () => {
    opening ??= import("./cluster/open.ts").then((module) => module.openElsewhere(app()));
    opening.catch(() => {
      opening = undefined;
    });
    return opening;
  };
}
