import type { App } from "../../app/app.ts";
import type { KindView } from "../../app/kind.ts";
import { haveAncestorsLanded } from "./ancestors.ts";
import { changeGraph } from "./graph.ts";
import { BY_HAND, sinceShipped } from "./local-branch.ts";
import { changeOffers } from "./machine/actions.ts";
import { siteOf } from "./machine/state.ts";
import { changeState } from "./record.ts";
import { droverCommands } from "./shipped-commands.ts";

export const view: KindView<App> = {
  graph: changeGraph,

  async offers(app, record, situation, { reason }) {
    const state = changeState(record);
    const isFromGit =
      reason?.code !== record.summary.reason?.code ||
      reason?.message !== record.summary.reason?.message;
    const byHand = (isFromGit && BY_HAND.find((code) => code === reason?.code)) || null;
    return changeOffers(state, situation, {
      byHand,
      ancestorsLanded: await haveAncestorsLanded(app, state),
    });
  },

  workspace(record) {
    const state = changeState(record);
    return {
      site: siteOf(state),
      snapshot: state.snapshot,
      base: state.base?.commit,
      tip: state.shipped?.commit,
    };
  },

  shipped(record) {
    const { ending, publication } = changeState(record);
    return ending?.status === "failed" ? null : publication;
  },

  blobs: (record) => ({ review: changeState(record).reviews.at(-1)?.findings }),

  async amend(app, run) {
    const { id, change, shipped } = run;
    const reason = await sinceShipped(app, run);
    if (!reason || !change || !shipped) return run;
    if (reason.code === "merged")
      return { ...run, reason, change: { ...change, merged: change.commit } };
    // Git would merge whatever the branch holds now.
    return { ...run, reason, shipped: { ...shipped, ...droverCommands(id) } };
  },

  writeCopies: async (app, record) =>
    (await import("./status-files.ts")).writeStatusOf(app, record),
};
