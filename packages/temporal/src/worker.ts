import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@temporalio/client";
import {
  type ActivitySlotInfo,
  type CustomSlotSupplier,
  DefaultLogger,
  NativeConnection,
  type NativeConnectionOptions,
  Runtime,
  Worker,
} from "@temporalio/worker";
import { errorMessage } from "../../../src/kernel/errors.ts";
import type { Duties, Settings } from "../../../src/runtime/cluster/contract.ts";
import { activitiesOf, HEARTBEAT_MS } from "./activities.ts";
import { claimsQueue, workerQueue } from "./protocol.ts";

const ROOM_POLL_MS = 50;

/** Drover bounds the work by runs and by agents, so Temporal's own bound only has to be out of the way. */
const MANY = 10_000;

/** Polls three queues: the shared one, the one for new runs, and this worker's own. */
export async function serve(
  client: Client,
  settings: Settings & { connection: NativeConnectionOptions },
  duties: Duties,
): Promise<void> {
  const { namespace, taskQueue } = settings;
  Runtime.install({
    shutdownSignals: [],
    logger: new DefaultLogger("WARN", ({ message, meta }) => {
      // Two of the three queues are for activities alone.
      if (message.startsWith("No workflows registered")) return;
      duties.warn(meta?.error ? `${message}: ${errorMessage(meta.error)}` : message);
    }),
    telemetryOptions: { logging: { filter: { core: "ERROR", other: "ERROR" }, forward: {} } },
  });
  const connection = await NativeConnection.connect(settings.connection);
  const common = {
    ...{ connection, namespace, identity: duties.id },
    activities: activitiesOf(client, taskQueue, duties),
    maxHeartbeatThrottleInterval: HEARTBEAT_MS,
  };
  const fixed = { type: "fixed-size", numSlots: 2 } as const;
  const claims = await Worker.create({
    ...common,
    taskQueue: claimsQueue(taskQueue),
    maxConcurrentActivityTaskPolls: 1,
    tuner: {
      activityTaskSlotSupplier: whileThereIsRoom(duties),
      workflowTaskSlotSupplier: fixed,
      localActivityTaskSlotSupplier: fixed,
      nexusTaskSlotSupplier: fixed,
    },
  });
  const own = await Worker.create({
    ...common,
    taskQueue: workerQueue(taskQueue, duties.id),
    maxConcurrentActivityTaskExecutions: MANY,
  });
  const shared = await Worker.create({
    ...common,
    taskQueue,
    workflowBundle: { codePath: join(__dirname, "workflows.js") },
    maxConcurrentActivityTaskExecutions: MANY,
    // How long a run waits for a worker that has died with its workflow in memory.
    stickyQueueScheduleToStartTimeout: "2s",
  });

  const serving = Promise.all([
    claims.runUntil(async () => duties.draining.aborted || once(duties.draining, "abort")),
    own.runUntil(duties.drained),
    // Effects report to their workflows until they end, and this may be the only worker.
    shared.runUntil(duties.drained.then(() => untilStopped(own))),
  ]);
  duties.ready();
  await serving;
  await connection.close();
}

async function untilStopped(worker: Worker): Promise<void> {
  while (!["STOPPED", "FAILED"].includes(worker.getState())) await sleep(ROOM_POLL_MS);
}

/** A worker asks for one new run at a time, and only while it has room, so the others get the rest. */
function whileThereIsRoom(duties: Duties): CustomSlotSupplier<ActivitySlotInfo> {
  let isAsking = false;
  return {
    type: "custom",
    async reserveSlot(_context, signal) {
      while (isAsking || !duties.hasRoom()) {
        signal.throwIfAborted();
        await sleep(ROOM_POLL_MS);
      }
      isAsking = true;
      return {};
    },
    tryReserveSlot: () => null,
    markSlotUsed: () => {},
    releaseSlot() {
      isAsking = false;
    },
  };
}
