import type { App } from "../../app/app.ts";
import { findRun } from "../../app/runs.ts";
import type { RunListing } from "../../kernel/engine.ts";
import { InputError } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";
import { hasEnded } from "../../kernel/run.ts";
import { some } from "../../kernel/text.ts";
import { QUEUE } from "./record.ts";

// One queue is open at a time, over all repositories. Those that have ended can still be merged.

export function queues({ engine }: App): Promise<RunListing[]> {
  return engine.list({ kind: QUEUE });
}

export async function openQueue(app: App): Promise<RunListing | undefined> {
  return (await queues(app)).find(({ summary }) => !hasEnded(summary.status));
}

/** The one that is named, else the newest that `fits`, else the open or the newest one. */
export async function findQueue(
  app: App,
  named?: string,
  fits?: (queue: RunListing) => boolean,
): Promise<string> {
  const all = await queues(app);
  if (named !== undefined) {
    const id = await findRun(app, named);
    if (all.some((queue) => queue.id === id)) return id;
    throw new InputError("not_a_queue", `Run ${id} is no queue.`, {
      remedies: [remedy("List the runs, queues too", "list_runs", {})],
    });
  }
  const queue = (fits && all.find(fits)) ?? (await openQueue(app)) ?? all[0];
  if (queue) return queue.id;
  throw new InputError("no_queue", "There is no queue yet.", {
    remedies: [remedy("Begin one", "add_to_queue", {})],
  });
}

/** An earlier queue is open again while it is merged, and then a command must say which it means. */
export async function queueToSteer(app: App, named: string | undefined): Promise<string> {
  const open = (await queues(app)).filter(({ summary }) => !hasEnded(summary.status));
  if (named !== undefined || open.length < 2) return findQueue(app, named);
  const [newest, ...earlier] = open.map(({ id }) => id);
  throw new InputError(
    "ambiguous_run",
    `The queue ${newest} is open, and ${some(earlier)} is being merged. Give the id of the one that you mean.`,
  );
}
