import { noted } from "../../../kernel/common-events.ts";
import { own } from "../../../kernel/record.ts";
import { distances, type Edge, type Node } from "../dot/graph.ts";
import { unmetGate } from "./goal-gates.ts";
import { hooksFor } from "./hooks.ts";
import { causeUnder, prints, whyInBrief } from "./result.ts";
import { type Choice, chooseEdge, edgeName, holds, towardsExit } from "./routing.ts";
import { cursorOf, nodeOf } from "./state.ts";
import type { Walker } from "./walker.ts";

/** Leaves a node that has finished. */
export function route(walker: Walker): void {
  const { state, cursor, node } = walker;
  const { last } = cursor;
  const stopWhen = state.params.from?.parent?.stopWhen;
  // A stop is a success, so with a goal gate unmet the run goes on, to meet it or to fail at its exit.
  const mayStop = stopWhen && !cursor.branch && !last?.candidates && !unmetGate(state);
  if (mayStop && holds(state, cursor, stopWhen))
    return walker.finish({ status: "succeeded", reason: null });
  if (last?.jump) {
    const join = nodeOf(state, last.jump);
    const passesOn = join.kind === "join" && !join.ask;
    if (!passesOn && !walkPast(walker, join)) return;
    return walker.next({
      do: "enter",
      node: join.id,
      via: null,
      way: { from: node.id, jump: "join" },
    });
  }

  const choice = walker.isDry ? dryChoice(walker) : chooseEdge(state, cursor, node);
  const hasFailed = last?.outcome === "failed";
  // A failure goes to its retry target rather than straight out of the graph.
  const leaves = !choice || (!choice.deliberate && nodeOf(state, choice.edge.to).kind === "exit");
  if (
    hasFailed &&
    leaves &&
    node.retryTarget &&
    isWithinReach(walker, node.retryTarget) &&
    node.onFailure !== "exit"
  ) {
    const way = { from: node.id, jump: "retry" } as const;
    return walker.next({ do: "enter", node: node.retryTarget, via: null, way });
  }
  if (choice) return take(walker, choice);
  if (hasFailed || node.edges.length === 0) return arrive(walker, node.id);
  const message = `${node.id} ${last?.outcome.replace("_", " ")}, and none of its edges' conditions holds. Add an edge with no condition.`;
  walker.giveUp({ code: "no_route", message });
}

function dryChoice({ state, cursor, node }: Walker): Choice | null {
  const usual = chooseEdge(state, cursor, node);
  if (usual && (own(cursor.visits, usual.edge.to) ?? 0) < 2) return usual;
  const edge = towardsExit(state, node);
  return edge ? { edge, deliberate: true } : null;
}

function take(walker: Walker, { edge, deliberate }: Choice): void {
  const { state, cursor, node, draft } = walker;
  if (!deliberate && !walkPast(walker, nodeOf(state, edge.to))) return;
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
    way: { from: node.id, edge: node.edges.indexOf(edge) },
  });
}

export function viaOf({ fidelity, thread }: Edge): Pick<Edge, "fidelity" | "thread"> | null {
  return fidelity || thread ? { fidelity, thread } : null;
}

/** A branch can go back only to one of its own steps. */
function isWithinReach({ state, cursor, node }: Walker, target: string): boolean {
  const { branch } = cursor;
  if (!branch) return true;
  const bounds = [branch.join, cursorOf(state, branch.parent).node];
  const next = (id: string): string[] =>
    bounds.includes(id) ? [] : nodeOf(state, id).edges.map(({ to }) => to);
  return distances([target], next).has(node.id);
}

/**
 * Goes on to `next` with no edge having asked how the last step came out. A failure that nothing
 * there will look at is held against the run. A branch ends on it, and then this gives false.
 */
function walkPast(walker: Walker, next: Node): boolean {
  const { state, cursor, draft } = walker;
  const { last } = cursor;
  if (last?.outcome !== "failed") return true;
  const asksPerson = next.kind === "human" && !state.params.autoApprove;
  const readsOutput = prints(nodeOf(state, last.node)) && next.ask !== undefined;
  if (next.kind === "conditional" || asksPerson || readsOutput) return true;
  if (cursor.branch) walker.leave();
  else draft.add({ type: "failure.passed", node: last.node, why: whyInBrief(last) });
  return !cursor.branch;
}

/** The cursor has reached its join, an exit or a dead end. Getting there is not yet success. */
export function arrive(walker: Walker, at: string): void {
  const { state, cursor, draft } = walker;
  if (cursor.branch) return walker.leave();

  const { last } = cursor;
  const printed = last ? causeUnder(nodeOf(state, last.node), last) : "";
  const unmet = unmetGate(state);
  if (unmet) {
    const cause = `The goal gate ${unmet.gate.id} ${unmet.how}`;
    const target = unmet.gate.retryTarget;
    if (target === null || nodeOf(state, target).kind === "exit") {
      return walker.fail({
        code: "goal_gate",
        message: `${cause}, and it has no retry_target.${printed}`,
      });
    }
    draft.add(noted("goal_gate", `${cause}, so the run goes back to ${target}.`));
    return walker.next({
      do: "enter",
      node: target,
      via: null,
      way: { from: at, jump: "goal_gate" },
    });
  }

  if (last?.outcome === "failed") {
    return walker.fail({
      code: "step_failed",
      message: `${last.node} failed: ${last.why}${printed}`,
    });
  }
  const [node, why] = Object.entries(state.unrouted)[0] ?? [];
  if (node === undefined) return walker.finish({ status: "succeeded", reason: null });
  const message = `${node} failed (${why}), and no edge dealt with that. If it may fail, give it on_failure=succeed.`;
  walker.fail({ code: "step_failed", message });
}
