import type { App } from "../../app/app.ts";
import type { KindView, Restart } from "../../app/kind.ts";
import type { RunRecord } from "../../kernel/engine.ts";
import { hasEnded, isUnderWay } from "../../kernel/run.ts";
import { usualOffers } from "../../steps/actions.ts";
import { withShipView } from "../change/ship-view.ts";
import { workflowPath } from "./graph.ts";
import { cursorOf, MAIN, workspaceOf } from "./machine/state.ts";
import { workflowState } from "./record.ts";
import { canSteer } from "./steer.ts";

export const view: KindView<App> = withShipView({
  graph: workflowPath,
  restarts,
  decisions: (record) => workflowState(record).decisions,

  async offers(app, record, situation) {
    const steer = isUnderWay(record.summary) && (await canSteer(app, record.id));
    return { ...usualOffers(situation), steer };
  },

  workspace(record) {
    const state = workflowState(record);
    const { site, from } = state.params;
    // A sub-workflow's worktree is its parent's to show and to clean.
    if (!site || from?.parent) return null;
    return {
      site,
      snapshot: cursorOf(state, MAIN).snapshot,
      base: state.base?.commit,
      tip: state.commit ?? undefined,
    };
  },
});

async function openChildren({ engine }: App, { children }: RunRecord): Promise<RunRecord[]> {
  const records = await Promise.all(children.map((child) => engine.view(child)));
  return records.filter(({ summary }) => !hasEnded(summary.status));
}

/** One for each parallel branch, and those of its unfinished sub-workflows. */
async function restarts(app: App, record: RunRecord): Promise<Restart[]> {
  const state = workflowState(record);
  const found: Restart[] = Object.values(state.cursors)
    .filter(({ snapshot }) => snapshot)
    .map((cursor) => ({ ...workspaceOf(state, cursor), run: record.id }));
  for (const child of await openChildren(app, record)) found.push(...(await restarts(app, child)));
  return found;
}
