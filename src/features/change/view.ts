import type { App } from "../../app/app.ts";
import type { KindView } from "../../app/kind.ts";
import { changeGraph } from "./graph.ts";
import { attemptsOf, stateOf } from "./machine/attempts/attempt.ts";
import { changeState } from "./record.ts";
import { shipView } from "./ship-view.ts";

export const view: KindView<App> = {
  ...shipView,
  graph: changeGraph,
  async restarts(_app, record) {
    const state = changeState(record);
    const all = [state, ...attemptsOf(state).open.map((it) => stateOf(state, it))];
    return all.flatMap(({ run, params, snapshot }) =>
      snapshot ? { run, worktree: params.site.worktree, snapshot } : [],
    );
  },
  writeCopies: async (app, record) =>
    (await import("./status-files.ts")).writeStatusOf(app, record),
};
