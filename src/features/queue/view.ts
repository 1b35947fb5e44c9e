import type { App } from "../../app/app.ts";
import type { KindView } from "../../app/kind.ts";
import type { Reason } from "../../kernel/errors.ts";
import { findQueue } from "./find.ts";
import { queueGraph } from "./graph.ts";
import { queueOffers } from "./machine/actions.ts";
import { disarm, tend } from "./machine/contracts.ts";
import { type Entry, entryOf } from "./machine/state.ts";
import { queueState } from "./record.ts";
import { standingOf } from "./standing.ts";

const SHIPPED_AGAIN: Reason = {
  code: "head_moved",
  message: "It has shipped a newer commit since, which you have not yet approved.",
};

export const view: KindView<App> = {
  graph: queueGraph,
  offers: async (app, record, situation) =>
    queueOffers(queueState(record), situation, (await findQueue(app)) === record.id),
  through: (effect) =>
    [tend.kind, disarm.kind].includes(effect.kind) ? disarm.spec(effect).change : undefined,

  async amend(app, run) {
    if (!run.queue?.entries.some(({ state }) => state === "halted")) return run;
    const state = queueState(await app.engine.view(run.id));
    const entries = run.queue.entries.map(async (it) =>
      it.state === "halted" && (await hasShippedAgain(app, entryOf(state, it.id)))
        ? { ...it, reason: SHIPPED_AGAIN }
        : it,
    );
    return { ...run, queue: { ...run.queue, entries: await Promise.all(entries) } };
  },
};

/** What kept it from merging was said of an older commit, and the queue has not looked since. */
async function hasShippedAgain({ engine }: App, entry: Entry | undefined): Promise<boolean> {
  if (!entry) return false;
  const { at, work } = standingOf(await engine.view(entry.id));
  return at === "shipped" && work?.commit !== entry.standing?.work?.commit;
}
