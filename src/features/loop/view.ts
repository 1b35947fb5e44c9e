import type { App } from "../../app/app.ts";
import type { KindView } from "../../app/kind.ts";
import { hasEnded } from "../../kernel/run.ts";
import { usualOffers } from "../../steps/actions.ts";
import { withShipView } from "../change/ship-view.ts";
import { loopGraph } from "./graph.ts";
import { loopState } from "./record.ts";

export const view: KindView<App> = withShipView({
  graph: (record) => loopGraph(loopState(record)),
  decisions: (record) => loopState(record).decisions,

  offers: (_app, { summary }, situation) => ({
    ...usualOffers(situation),
    steer: !hasEnded(summary.status) && { type: "steer", text: "any", standing: false },
  }),

  workspace(record) {
    const { params, snapshot, base, shipped } = loopState(record);
    return { site: params.site, snapshot, base: base?.commit, tip: shipped?.commit };
  },
});
