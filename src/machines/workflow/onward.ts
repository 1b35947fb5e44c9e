import type { Edge, Node } from "../../dot/graph.ts";
import { noted } from "../../kernel/common-events.ts";
import { own } from "../../kernel/record.ts";
import { hooksFor } from "./hooks.ts";
import { type Choice, chooseEdge, edgeName, holds, towardsExit } from "./routing.ts";
import { nodeOf } from "./state.ts";
import type { Walker } from "./walker.ts";

/** Leaves a node that has finished. */
export function route(walker: Walker): void {
  const { state, cursor, node } = walker;
  const { last } = cursor;
  const stopWhen = state.params.from?.parent?.stopWhen;
  if (stopWhen && !cursor.branch && holds(state, cursor, stopWhen)) {
    return walker.finish({ status: "succeeded", reason: null });
  }
  if (last?.jump) return walker.next({ do: "enter", node: last.jump, via: null });

  const choice = walker.isDry ? dryChoice(walker) : chooseEdge(state, cursor, node);
  const hasFailed = last?.outcome === "failed";
  // A failure goes to its retry target rather than straight out of the graph.
  const leaves = !choice || (!choice.deliberate && nodeOf(state, choice.edge.to).kind === "exit");
  if (hasFailed && leaves && node.retryTarget && !cursor.branch && node.onFailure !== "exit") {
    return walker.next({ do: "enter", node: node.retryTarget, via: null });
  }
  if (choice) return take(walker, choice);
  if (hasFailed || node.edges.length === 0) return arrive(walker);
  const message = `${node.id} ${last?.outcome.replace("_", " ")}, and none of its edges' conditions holds. Add an edge with no condition.`;
  walker.fail({ code: "no_route", message });
}

function dryChoice({ state, cursor, node }: Walker): Choice | null {
  const usual = chooseEdge(state, cursor, node);
  if (usual && (own(cursor.visits, usual.edge.to) ?? 0) < 2) return usual;
  const edge = towardsExit(state, node);
  return edge ? { edge, deliberate: true } : null;
}

function take(walker: Walker, { edge, deliberate }: Choice): void {
  const { state, cursor, node, draft } = walker;
  const { last } = cursor;
  if (
    last?.outcome === "failed" &&
    !deliberate &&
    !isLookedAt(nodeOf(state, last.node), nodeOf(state, edge.to))
  ) {
    if (!cursor.branch) draft.add({ type: "failure.passed", node: last.node, why: last.why ?? "" });
    // A branch that has failed, and has no edge for that, has nothing more to add.
    else return arrive(walker);
  }
  if (edge.restarts || edge.maxUses !== null) {
    draft.add({
      type: "edge.taken",
      cursor: cursor.id,
      edge: edgeName(node, edge),
      restarts: edge.restarts,
    });
  }
  walker.next(...hooksFor(state, ["edge_selected"], { node, to: edge.to }), {
    do: "enter",
    node: edge.to,
    via: viaOf(edge),
  });
}

export function viaOf({ fidelity, thread }: Edge): Pick<Edge, "fidelity" | "thread"> | null {
  return fidelity || thread ? { fidelity, thread } : null;
}

/** A diamond or a person looks at any failure, and a model at a failed command's output. */
function isLookedAt(failing: Node, next: Node): boolean {
  if (next.kind === "conditional" || next.kind === "human") return true;
  return failing.kind === "command" && next.ask !== undefined;
}

/** The cursor has reached its join, an exit or a dead end. Getting there is not yet success. */
export function arrive(walker: Walker): void {
  const { state, cursor, draft } = walker;
  if (cursor.branch)
    return walker.instead(...(walker.isDry ? [] : [{ do: "close" } as const]), { do: "rejoin" });

  const { graph } = state.params;
  const unmet = Object.values(graph.nodes).find(({ id, goalGate }) => {
    const outcome = goalGate ? own(state.outcomes, id) : "succeeded";
    return outcome ? !outcome.endsWith("succeeded") : graph.gatesMustRun && !walker.isDry;
  });
  if (unmet) {
    const cause = `The goal gate ${unmet.id} ${own(state.outcomes, unmet.id) ? "was not met" : "never ran"}`;
    const target = unmet.retryTarget;
    if (target === null || nodeOf(state, target).kind === "exit") {
      return walker.fail({ code: "goal_gate", message: `${cause}, and it has no retry_target.` });
    }
    draft.add(noted("goal_gate", `${cause}, so the run goes back to ${target}.`));
    return walker.next({ do: "enter", node: target, via: null });
  }

  const { last } = cursor;
  if (last?.outcome === "failed") {
    return walker.fail({ code: "step_failed", message: `${last.node} failed: ${last.why}` });
  }
  const [node, why] = Object.entries(state.unrouted)[0] ?? [];
  if (node === undefined) return walker.finish({ status: "succeeded", reason: null });
  const message = `${node} failed (${why}), and no edge dealt with that. If it may fail, give it on_failure=succeed.`;
  walker.fail({ code: "step_failed", message });
}
