import type { App } from "../../app/app.ts";
import type { KindView } from "../../app/kind.ts";
import type { Reason } from "../../kernel/errors.ts";
import { asItStands, isSettled } from "./entries.ts";
import { findQueue } from "./find.ts";
import { queueGraph } from "./graph.ts";
import { queueOffers } from "./machine/actions.ts";
import { disarm, tend } from "./machine/contracts.ts";
import type { GoalStanding } from "./machine/outline.ts";
import { type Entry, entryOf } from "./machine/state.ts";
import { queueState } from "./record.ts";
import { standingOf } from "./standing.ts";
import { whyWaiting } from "./waits.ts";

const SHIPPED_AGAIN: Reason = {
  code: "head_moved",
  message: "It has shipped a newer commit since, which you have not yet approved.",
};

export const view: KindView<App> = {
  graph: queueGraph,
  async offers(app, record, situation, { queue }) {
    const settled = queue?.entries.filter(isSettled).map(({ id }) => id);
    const isCurrent = (await findQueue(app)) === record.id;
    return queueOffers(queueState(record), situation, isCurrent, settled);
  },
  through: (effect) =>
    [tend.kind, disarm.kind].includes(effect.kind) ? disarm.spec(effect).change : undefined,

  async amend(app, run) {
    if (!run.queue) return run;
    const state = queueState(await app.engine.view(run.id));
    const current = run.queue.entries.map(async (heard) => {
      const it = await asItStands(app, heard);
      return it.state === "halted" && (await hasShippedAgain(app, entryOf(state, it.id)))
        ? { ...it, reason: SHIPPED_AGAIN }
        : it;
    });
    const queue = { ...run.queue, entries: await Promise.all(current) };
    const why = whyWaiting(queue, run.reason);
    const entries = queue.entries.map((it) => {
      const waits = why(it);
      return waits ? { ...it, waits } : it;
    });
    const goals =
      queue.goals && (await Promise.all(queue.goals.map((it) => withStanding(app, it))));
    // The queue does not hear of a goal that is checked again.
    const isMetSince =
      run.reason?.code === "goal_unmet" &&
      goals?.every(({ status }) => status === "succeeded" || status === "cancelled");
    const reason = isMetSince ? null : run.reason;
    return { ...run, reason, queue: { ...queue, entries, ...(goals && { goals }) } };
  },
};

async function withStanding({ engine }: App, goal: GoalStanding): Promise<GoalStanding> {
  const [listing] = await engine.list({ idPrefix: goal.id });
  return listing
    ? { ...goal, status: listing.summary.status, reason: listing.summary.reason }
    : goal;
}

/** What kept it from merging was said of an older commit, and the queue has not looked since. */
async function hasShippedAgain({ engine }: App, entry: Entry | undefined): Promise<boolean> {
  if (!entry) return false;
  const { at, work } = standingOf(await engine.view(entry.id));
  return at === "shipped" && work?.commit !== entry.standing?.work?.commit;
}
