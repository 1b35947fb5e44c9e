import { some } from "../../../kernel/text.ts";
import { clausesOf } from "../../../steps/condition.ts";
import type { Position, Report } from "./diagnostics.ts";
import { distances, type Graph, type Node, outcomeOf } from "./graph.ts";
import { cutOffRecoveries } from "./recovery.ts";
import type { SourceGraph } from "./source.ts";

/** What must hold of a graph's shape, and what is likely a slip. */
export function checkRules(source: SourceGraph, graph: Graph, report: Report): void {
  const nodes = Object.values(graph.nodes);
  const at = (id: string): Position => source.nodes.get(id)?.at ?? source.at;
  const ofKind = (kind: Node["kind"]): string[] =>
    nodes.filter((it) => it.kind === kind).map(({ id }) => id);
  const [starts, exits] = [ofKind("start"), ofKind("exit")];
  if (starts.length !== 1) {
    const message =
      starts.length === 0
        ? "There is no start node."
        : `There are several start nodes: ${some(starts)}.`;
    report.error(
      "start_node",
      at(starts[1] ?? ""),
      message,
      "Give exactly one node shape=Mdiamond.",
    );
  }
  if (exits.length === 0)
    report.error(
      "terminal_node",
      source.at,
      "There is no exit node.",
      "Add `exit [shape=Msquare]`, and an edge to it.",
    );
  for (const edge of source.edges) {
    if (starts.includes(edge.to))
      report.error(
        "start_no_incoming",
        edge.at,
        `An edge leads into the start node ${edge.to}.`,
        "Point it at the first real step.",
      );
    if (exits.includes(edge.from))
      report.error(
        "exit_no_outgoing",
        edge.at,
        `An edge leaves the exit node ${edge.from}.`,
        "Remove it: a run ends at its exit.",
      );
  }

  const onward = (id: string): string[] => {
    const node = graph.nodes[id];
    return [
      ...(node?.edges.map(({ to }) => to) ?? []),
      ...(node?.retryTarget ? [node.retryTarget] : []),
    ];
  };
  const reached = distances(starts, onward);
  if (starts.length === 1 && exits[0] && !exits.some((id) => reached.has(id))) {
    report.error(
      "exit_reachable",
      at(exits[0]),
      "No path leads from the start to an exit.",
      `Add an edge to ${exits[0]}.`,
    );
  }
  const trap =
    exits.some((id) => reached.has(id)) && trapped(nodes, onward).find((id) => reached.has(id));
  if (trap) {
    const message = `No path leads from ${trap} to an exit, so a run that gets there goes round for ever.`;
    report.error("exit_reachable", at(trap), message, "Add an edge out of that loop.");
  }
  for (const [id, by] of starts.length === 1 ? cutOffRecoveries(graph) : []) {
    report.warn(
      "reachability",
      at(id),
      `${by} has on_failure=exit, so a failure there ends the run and never reaches ${id}.`,
      `Give ${by} on_failure=route, or an edge to ${id} with condition="outcome=failed".`,
    );
  }
  for (const node of nodes) {
    const where = at(node.id);
    if (starts.length === 1 && !reached.has(node.id) && node.kind !== "exit") {
      report.warn(
        "reachability",
        where,
        `No path leads to ${node.id}, so it never runs.`,
        "Add an edge to it, or remove it.",
      );
    }
    if (!source.nodes.get(node.id)?.declared && node.kind === "agent") {
      report.warn(
        "edge_target_exists",
        where,
        `${node.id} is named only by edges, so it runs as an agent.`,
        "Declare it, or correct the name.",
      );
    }
    checkEdges(node, where, report);
    if (node.gate) checkGate(node, where, report);
    if (node.fork) checkFork(node, where, report);
  }
}

/** The nodes from which no end can be reached. */
function trapped(nodes: readonly Node[], onward: (id: string) => string[]): string[] {
  const sources = new Map<string, string[]>(nodes.map(({ id }) => [id, []]));
  for (const { id } of nodes) for (const to of onward(id)) sources.get(to)?.push(id);
  const ends = nodes
    .filter(({ kind, edges }) => kind === "exit" || edges.length === 0)
    .map(({ id }) => id);
  const escapes = distances(ends, (id) => sources.get(id) ?? []);
  return nodes.map(({ id }) => id).filter((id) => !escapes.has(id));
}

function checkEdges(
  { id, kind, edges, goalGate, retryTarget, random }: Node,
  at: Position,
  report: Report,
): void {
  if (edges.length === 0 && kind !== "exit") {
    report.warn(
      "dead_end",
      at,
      `No edge leaves ${id}, so the run ends there.`,
      "Add an edge to the exit.",
    );
  }
  if (goalGate && !retryTarget) {
    report.warn(
      "goal_gate_has_retry",
      at,
      `If the goal gate ${id} is not met, the run fails at once.`,
      "Add retry_target to try again instead.",
    );
  }
  const plain = edges.filter(({ when, label, freeform }) => !when && !label && !freeform);
  if (
    plain.length > 1 &&
    kind !== "parallel" &&
    kind !== "human" &&
    !random &&
    plain.every(({ weight }) => weight === plain[0]?.weight)
  ) {
    report.warn(
      "ambiguous_edges",
      at,
      `${id} has ${plain.length} edges with no condition or label, and takes only one.`,
      "To take all of them, put a shape=component node between.",
    );
  }
  const invented = edges
    .flatMap(({ condition }) => clausesOf(condition))
    .find(
      ({ key, op, value }) =>
        key === "outcome" && op === "=" && value !== "retry" && !outcomeOf(value),
    );
  if (invented && kind === "command") {
    report.warn(
      "custom_outcome",
      at,
      `${id} is routed on the outcome "${invented.value}", which an exit code cannot give.`,
      "Add output_schema=routing, and print that outcome as JSON.",
    );
  }
}

function checkGate({ id, edges, gate }: Node, at: Position, report: Report): void {
  if (edges.length === 0)
    report.error(
      "gate_has_edges",
      at,
      `The gate ${id} offers no choice.`,
      "Add an edge for each answer.",
    );
  if (edges.filter(({ freeform }) => freeform).length > 1) {
    report.error(
      "freeform_edge_count",
      at,
      `The gate ${id} has more than one freeform edge.`,
      "Keep one.",
    );
  }
  const choice = gate?.defaultChoice;
  if (
    choice &&
    !edges.some(
      ({ to, label }) => to === choice || label?.toLowerCase().includes(choice.toLowerCase()),
    )
  ) {
    report.error(
      "default_choice_exists",
      at,
      `The default choice of ${id}, "${choice}", is none of its edges.`,
      "Name the node that one of them leads to.",
    );
  }
}

function checkFork({ id, edges, fork }: Node, at: Position, report: Report): void {
  if (fork?.forEach && edges.length !== 1) {
    report.error(
      "for_each_contract",
      at,
      `${id} has for_each, and ${edges.length} edges.`,
      "Give it one edge, to the steps that run for each item.",
    );
  } else if (!fork?.join) {
    report.error(
      "fork_has_join",
      at,
      `The branches of ${id} never meet again.`,
      "Lead them all to one shape=tripleoctagon node.",
    );
  }
}
