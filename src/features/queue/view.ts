import type { App } from "../../app/app.ts";
import type { KindView } from "../../app/kind.ts";
import { findQueue } from "./find.ts";
import { queueGraph } from "./graph.ts";
import { queueOffers } from "./machine/actions.ts";
import { disarm, tend } from "./machine/contracts.ts";
import { queueState } from "./record.ts";

export const view: KindView<App> = {
  graph: queueGraph,
  offers: async (app, record, situation) =>
    queueOffers(queueState(record), situation, (await findQueue(app)) === record.id),
  through: (effect) =>
    [tend.kind, disarm.kind].includes(effect.kind) ? disarm.spec(effect).change : undefined,
};
