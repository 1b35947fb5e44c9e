import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { parse, stringify } from "yaml";
import { startTemporal, TEMPORAL } from "../../bench/temporal-server.ts";
import { merge } from "../../src/app/config/tree.ts";
import { KEYS, LAZY_GC, startBucket } from "../generate/bucket.ts";
import { scratchDir } from "../support/scratch.ts";
import { storeHistories } from "./histories.ts";

/** So low that most runs continue as new on their way, where the usual 4,096 would have none do so. */
const HISTORY_EVENTS = 150;

/** A Temporal server and a bucket. Null if either is not installed. */
export async function startCluster(finished) {
  const home = scratchDir(finished, "drover-temporal-");
  const [server, bucket] = await Promise.all([
    startTemporal(home, { "limit.historyCount.suggestContinueAsNew": HISTORY_EVENTS }, LAZY_GC),
    startBucket(finished),
  ]);
  finished(() => server?.stop());
  if (server && process.env.STORE_HISTORIES)
    finished(() => storeHistories(server.address, process.env.STORE_HISTORIES));
  if (!server || !bucket) return null;
  const cli = (...args) =>
    promisify(execFile)(TEMPORAL, [...args, "--address", server.address, "--output", "json"], {
      env: { HOME: home, TEMPORAL_VERSION_CHECK_DISABLED: "1" },
    }).then(({ stdout }) => JSON.parse(stdout));

  /** Moves a scratch to Temporal, on a task queue of its own. With `bare`, there is no bucket. */
  return function onTemporal(s, { bare, ...settings } = {}) {
    const task_queue = randomUUID();
    const temporal = { address: server.address, task_queue, ...settings };
    const storage = { ...bucket.storage, endpoint: bucket.direct };
    const shared = { engine: "temporal", temporal, ...(!bare && { storage }) };
    const file = join(s.home, "config.yaml");
    writeFileSync(file, stringify(merge(parse(readFileSync(file, "utf8")), shared)));
    Object.assign(s.env, KEYS);

    return Object.assign(s, {
      /** It has a folder of its own, no repository, and none of the client's config but the above. */
      async worker(name, ...flags) {
        const dir = join(s.dir, name);
        mkdirSync(dir, { recursive: true });
        writeFileSync(join(dir, "config.yaml"), stringify(shared));
        const env = { DROVER_HOME: bare ? s.home : dir, HOME: dir, WORKER: name };
        const { child, done } = s.start(["worker", "--json", ...flags], { cwd: dir, env });
        const failed = done.then(({ stdout, stderr }) => Promise.reject(Error(stdout + stderr)));
        await Promise.race([once(child.stdout, "data"), failed]);
        return { dir, done, stop: (signal) => child.kill(signal) && done };
      },
      /** What Temporal itself says of a run's workflow. */
      async executions(id) {
        const query = `WorkflowId = "${task_queue}/run/${id}"`;
        return (await cli("workflow", "list", "--query", query)).map(({ status }) => status);
      },
    });
  };
}
