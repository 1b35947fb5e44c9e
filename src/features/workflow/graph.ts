import type { GraphView, NodeState } from "../../app/kind.ts";
import { recentEvents } from "../../app/views/steps.ts";
import type { RunRecord } from "../../kernel/engine.ts";
import { own } from "../../kernel/record.ts";
import type { WorkflowEvent } from "./machine/events.ts";
import { outline } from "./machine/outline.ts";
import { cursorOf, MAIN } from "./machine/state.ts";
import { workflowState } from "./record.ts";

/** The path is read from so many of the latest steps, so that a long run is drawn as fast as a short one. */
const STEPS_DRAWN = 1000;

export function workflowPath(record: RunRecord): GraphView {
  const state = workflowState(record);
  const nodes = Object.values(state.params.graph.nodes);
  const { moves, outcomes } = walk(record);
  // A run ends at its exit without entering it.
  const exit = state.ending?.status === "succeeded" && nodes.find(({ kind }) => kind === "exit");
  if (exit) {
    outcomes.set(exit.id, "succeeded");
    moves.add(move(cursorOf(state, MAIN).node ?? "", exit.id));
  }
  const { at } = outline(state).workflow;
  const stateOf = (id: string): NodeState => {
    const outcome = outcomes.get(id);
    if (at.includes(id)) return "active";
    if (outcome === "failed" || outcome === "skipped") return outcome;
    if (outcome === "cancelled") return "skipped";
    return outcome || own(state.visits, id) ? "done" : "pending";
  };
  return {
    nodes: nodes.map(({ id, label, kind }) => ({
      ...{
        id,
        label,
        detail: [...new Set([label.toLowerCase(), id.toLowerCase(), kind])].slice(1).join(" · "),
        state: stateOf(id),
      },
      visits: own(state.visits, id) ?? 0,
    })),
    edges: nodes.flatMap(({ id, edges }) =>
      edges.map(({ to, label, when }) => ({
        ...{ from: id, to, label: label ?? when ?? "" },
        taken: moves.has(move(id, to)),
      })),
    ),
  };
}

const move = (from: string, to: string): string => JSON.stringify([from, to]);

function walk(record: RunRecord): { moves: Set<string>; outcomes: Map<string, string> } {
  const moves = new Set<string>();
  const outcomes = new Map<string, string>();
  const places = new Map<string, string>();
  const branches = new Map<string, Set<string>>();
  for (const stored of recentEvents(record, STEPS_DRAWN)) {
    const event = stored.event as WorkflowEvent;
    // What follows is the ship step's, whose steps may be named like nodes.
    if (event.type === "workflow.ended") break;
    if (event.type === "step.ended") outcomes.set(event.name, event.outcome);
    else if (event.type === "branch.opened") {
      branches.set(
        event.cursor,
        (branches.get(event.cursor) ?? new Set<string>()).add(event.branch),
      );
      places.set(event.branch, places.get(event.cursor) ?? "");
    } else if (event.type === "node.entered") {
      // A join is entered from where each of its branches ended.
      for (const cursor of branches.get(event.cursor) ?? [event.cursor])
        moves.add(move(places.get(cursor) ?? "", event.node));
      branches.delete(event.cursor);
      places.set(event.cursor, event.node);
    }
  }
  return { moves, outcomes };
}
