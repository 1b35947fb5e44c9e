import { own } from "../../../kernel/record.ts";
import { type Clause, type Condition, clausesOf, evaluate } from "../../../steps/condition.ts";
import { distances, type Edge, type Node, outcomeOf } from "../dot/graph.ts";
import { chance } from "./chance.ts";
import { type Cursor, nodeOf, type WorkflowState } from "./state.ts";
import { passes, type Value } from "./values.ts";

/** The key of `[K] Text`, `K) Text` or `K - Text`, and the text after it. */
export function accelerator(label: string): { key: string | null; text: string } {
  const [, boxed, plain, text] =
    /^(?:\[(\w{1,3})\]|(\w{1,3})(?:\)| -))\s+(.+)$/s.exec(label.trim()) ?? [];
  return { key: boxed ?? plain ?? null, text: text ?? label.trim() };
}

export function sameLabel(a: string, b: string): boolean {
  return accelerator(a).text.toLowerCase() === accelerator(b).text.toLowerCase();
}

/** A context value, or one of those that the engine knows without storing. */
export function lookUp(state: WorkflowState, cursor: Cursor, written: string): Value | undefined {
  const key = written.replace(/^context\./, "");
  const stored = own(cursor.context, written) ?? own(cursor.context, key);
  if (stored) return stored;
  const { last, node } = cursor;
  if (key.startsWith("graph.")) return { json: own(state.params.graph.attributes, key.slice(6)) };
  const known: Record<string, unknown> = {
    current_node: node,
    failure_class: last?.outcome === "failed" ? failureClass(last.transient) : "",
    "internal.run_id": state.run,
    "internal.work_dir": [state.params.site?.worktree, state.params.dir].filter(Boolean).join("/"),
    "internal.node_visit_count": own(cursor.visits, node ?? ""),
    "internal.loop_restart_count": state.restarts,
  };
  return { json: own(known, key) };
}

export function failureClass(transient: boolean): string {
  return transient ? "transient_infra" : "deterministic";
}

export function holds(state: WorkflowState, cursor: Cursor, condition: Condition): boolean {
  const { outcome = "succeeded", word = null, label = null } = cursor.last ?? {};
  return evaluate(condition, (clause: Clause) => {
    const { op, value } = clause;
    const key = clause.key.replace(/^context\./, "");
    const equality = op === "=" || op === "!=";
    if (key === "outcome") {
      if (!equality) return passes({ json: outcome }, clause);
      // Either dialect's word for an outcome will do, and so will a word of the author's own.
      return (
        (outcomeOf(value) === outcome || value.toLowerCase() === word?.toLowerCase()) ===
        (op === "=")
      );
    }
    if (clause.key !== "preferred_label") return passes(lookUp(state, cursor, clause.key), clause);
    return equality
      ? sameLabel(label ?? "", value) === (op === "=")
      : passes({ json: label }, clause);
  });
}

/** The outcomes that a node's conditions name, and those of any diamond, which may pass its word on. */
export function outcomeWords({ params }: WorkflowState, node: Node): string[] {
  const diamonds = Object.values(params.graph.nodes).filter(({ kind }) => kind === "conditional");
  return [node, ...diamonds]
    .flatMap(({ edges }) => edges.flatMap(({ condition }) => clausesOf(condition)))
    .flatMap(({ key, value }) => (/^(context\.)?outcome$/.test(key) ? value.toLowerCase() : []));
}

export const edgeName = (node: Node, edge: Edge): string =>
  `${node.id} ${node.edges.indexOf(edge)}`;

/** The keys by which a condition asks how the step came out. */
const ABOUT_THE_STEP =
  /^(context\.)?(outcome$|failure_|preferred_label$|command\.output$|proof\.verdict$|tool[._])/;

export interface Choice {
  readonly edge: Edge;
  /** The graph asked how the step came out, and did not just walk on. */
  readonly deliberate: boolean;
}

/** The first rule that yields an edge wins. Null leaves a failure to its retry target. */
export function chooseEdge(state: WorkflowState, cursor: Cursor, node: Node): Choice | null {
  const { outcome, label, suggested = [] } = cursor.last ?? {};
  const open = node.edges.filter(
    (it) => (state.edgeUses[edgeName(node, it)] ?? 0) < (it.maxUses ?? Number.POSITIVE_INFINITY),
  );
  const met = best(open.filter(({ condition }) => condition && holds(state, cursor, condition)));
  // A person may pick an edge that has a condition, and their word stands.
  const plain = open.filter(({ condition }) => !condition || node.kind === "human");
  const named =
    plain.find((edge) => label && edge.label && sameLabel(edge.label, label)) ??
    suggested.flatMap((id) => plain.filter(({ to }) => to === id))[0];
  const edge = node.kind === "human" ? (named ?? met) : (met ?? named);
  const deliberate = node.edges
    .flatMap(({ condition }) => clausesOf(condition))
    .some(({ key }) => ABOUT_THE_STEP.test(key));
  if (edge) return { edge, deliberate: deliberate || edge === named };

  const failed = outcome === "failed";
  if (failed && (node.kind === "human" || node.kind === "parallel" || node.onFailure === "exit"))
    return null;
  const fallback = node.random ? weighted(plain, chance(state)) : best(plain);
  return fallback ? { edge: fallback, deliberate } : null;
}

function best(edges: readonly Edge[]): Edge | undefined {
  return edges.toSorted((a, b) => b.weight - a.weight || (a.to < b.to ? -1 : 1))[0];
}

function weighted(edges: readonly Edge[], drawn: number): Edge | undefined {
  const share = ({ weight }: Edge): number => Math.max(1, weight);
  let left = drawn * edges.reduce((sum, edge) => sum + share(edge), 0);
  return edges.find((edge) => {
    left -= share(edge);
    return left < 0;
  });
}

/** A dry run has no real results to route on, so where it is stuck or looping it heads for the exit. */
export function towardsExit(state: WorkflowState, node: Node): Edge | undefined {
  const steps = ({ to }: Edge): number => {
    const reach = distances([to], (id) =>
      id === node.id ? [] : nodeOf(state, id).edges.map((it) => it.to),
    );
    return (
      [...reach].find(([id]) => nodeOf(state, id).kind === "exit")?.[1] ?? Number.MAX_SAFE_INTEGER
    );
  };
  return node.edges.length === 1
    ? node.edges[0]
    : node.edges.toSorted((a, b) => steps(a) - steps(b))[0];
}
