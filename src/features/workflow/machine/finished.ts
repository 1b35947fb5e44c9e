import type { Finished } from "../../change/machine/finished.ts";
import { outline } from "./outline.ts";
import type { WorkflowState } from "./state.ts";

/** A workflow proves and pushes nothing unasked, and its nodes' agents are not for revising it. */
export function finished(state: WorkflowState): Finished | null {
  const { ending, commit, landed, base, params } = state;
  const { site, ship, templates, checks } = params;
  if (ending?.status !== "succeeded" || !commit || !landed || !base || !site || !ship) return null;
  if (landed.tree === base.tree) return null;
  const { agent, ...settings } = ship;
  const { sandboxFallback } = state;
  return {
    ...{
      title: outline(state).title,
      site,
      templates,
      base,
      ending,
      agents: null,
      sandboxGaps: {},
    },
    origin: {
      review: "was not done: this is the work of a workflow",
      redLines: [],
      goal: [],
      agent,
    },
    settings: {
      ...{ ...settings, checks },
      sandboxFallback: sandboxFallback === "sandboxed" ? null : sandboxFallback,
    },
    snapshot: landed,
    decisions: state.decisions,
    shipped: { commit, tree: landed.tree },
    ...{ proof: null, offer: null, serial: state.serial, visits: state.visits },
  };
}
