import { setTimeout as sleep } from "node:timers/promises";
import { Context } from "@temporalio/activity";
import type { Client, WorkflowHandle } from "@temporalio/client";
import type { Duties, Link } from "../../../src/runtime/cluster/contract.ts";
import {
  type Activities,
  findBerth,
  fromAttempt,
  tellBerth,
  type Word,
  workflowId,
} from "./protocol.ts";

/** A cancellation comes back with a heartbeat, so this is also how soon an agent is stopped. */
export const HEARTBEAT_MS = 1000;

export function activitiesOf(client: Client, taskQueue: string, duties: Duties): Activities {
  const handleOf = (run: string): WorkflowHandle =>
    client.workflow.getHandle(workflowId(taskQueue, "run", run));
  const whileWanted = <T>(work: () => Promise<T>): Promise<T> =>
    beating(({ cancellationSignal }) =>
      client.withAbortSignal(AbortSignal.any([cancellationSignal, duties.draining]), work),
    );
  return {
    decide: (deciding) => duties.decide(deciding),
    archive: (deciding) => duties.archive(deciding),
    release: (card, hasEnded) => duties.release(card, hasEnded),
    claim: async (root) => (duties.claim(root) ? duties.id : null),
    findBerth: (root) => whileWanted(() => handleOf(root).executeUpdate(findBerth)),
    tellBerth: (root, finding) =>
      beating(() => handleOf(root).executeUpdate(tellBerth, { args: [finding] })),
    perform: (assignment) =>
      beating(async (context) =>
        (await isStillWanted(client, context))
          ? duties.perform(
              assignment,
              linkOf(context, handleOf(assignment.card.id), assignment.attempt),
            )
          : { input: null, handover: null },
      ),
  };
}

/**
 * A worker that was frozen wakes to tasks that its runs have long given up, and its first heartbeat
 * would say so only once the script or the merge had begun. So it asks before it starts.
 */
async function isStillWanted(client: Client, { info }: Context): Promise<boolean> {
  try {
    await client.activity.heartbeat(info.taskToken);
    return true;
  } catch {
    // If it was the asking that failed, the run sends the effect again.
    return sleep(HEARTBEAT_MS, false);
  }
}

async function beating<T>(work: (context: Context) => Promise<T>): Promise<T> {
  const context = Context.current();
  const heart = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
  try {
    return await work(context);
  } finally {
    clearInterval(heart);
  }
}

function linkOf(context: Context, run: WorkflowHandle, attempt: string): Link {
  const cutOff = new AbortController();
  let told: Promise<unknown> = Promise.resolve();
  /** In order, and no effect goes on after a word of it that was not committed. */
  const tell = (word: Word): Promise<void> => {
    const telling = told.then(async () => {
      if (!(await run.executeUpdate(fromAttempt, { args: [word] })))
        throw new Error("the run has given this attempt up");
    });
    told = telling.catch(() => cutOff.abort());
    return telling;
  };
  return {
    signal: AbortSignal.any([context.cancellationSignal, cutOff.signal]),
    isDropped: () => context.cancellationDetails?.cancelRequested ?? false,
    submit: (input) => tell({ attempt, input }),
    saved: (handover) => tell({ attempt, handover }),
    flushed: () => told,
  };
}
