import type { App } from "../../app/app.ts";
import type { KindView } from "../../app/kind.ts";
import { changeGraph } from "./graph.ts";
import { shipView } from "./ship-view.ts";

export const view: KindView<App> = {
  ...shipView,
  graph: changeGraph,
  writeCopies: async (app, record) =>
    (await import("./status-files.ts")).writeStatusOf(app, record),
};
