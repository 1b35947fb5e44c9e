import { type Clause, type Condition, clausesOf, evaluate } from "../../../steps/condition.ts";
import { distances, type Edge, type Graph, type Node, outcomeOf } from "./graph.ts";

// With on_failure=exit, a failed step takes only an edge whose condition holds, or that it names.

/** True if it holds only for a failure, and false if only for a success. Null if it asks anything else. */
function asksForFailure(condition: Condition | null): boolean | null {
  const isOfOutcome = ({ key, op, value }: Clause): boolean =>
    /^(context\.)?outcome$/.test(key) && (op === "=" || op === "!=") && Boolean(outcomeOf(value));
  if (!condition || !clausesOf(condition).every(isOfOutcome)) return null;
  const [ifFailed = false, ifSucceeded] = ["failed", "succeeded"].map((outcome) =>
    evaluate(condition, ({ op, value }) => (outcomeOf(value) === outcome) === (op === "=")),
  );
  return ifFailed === ifSucceeded ? null : ifFailed;
}

const exits = ({ onFailure }: Node): boolean => onFailure === "exit";

const isPlain = ({ condition, label }: Edge): boolean => !condition && !label;

/** The nodes that only a failure would lead to, each with the node whose on_failure=exit prevents that. */
export function cutOffRecoveries(graph: Graph): Map<string, string> {
  const nodes = Object.values(graph.nodes);
  const cut = new Map<string, string>();

  /** A step that keeps every failure from this diamond. */
  function shieldOf(diamond: Node): Node | undefined {
    const into = ({ edges }: Node): Edge[] => edges.filter(({ to }) => to === diamond.id);
    const before = nodes.filter((it) => into(it).length > 0 || it.retryTarget === diamond.id);
    return before.every((it) => exits(it) && into(it).every(isPlain)) ? before[0] : undefined;
  }

  function onward(node: Node): string[] {
    const { edges, kind, retryTarget, goalGate } = node;
    const shield = kind === "conditional" ? shieldOf(node) : undefined;
    const blocker =
      shield ?? (exits(node) && kind !== "human" && kind !== "parallel" ? node : null);
    const takesSuccess = edges.some(
      ({ condition, maxUses }) => asksForFailure(condition) === false && maxUses === null,
    );
    const isDead = (edge: Edge): boolean =>
      (takesSuccess && isPlain(edge)) ||
      (shield !== undefined && asksForFailure(edge.condition) === true);
    const ways = [
      ...edges.map((edge) => ({ to: edge.to, by: isDead(edge) ? blocker : null })),
      // An unmet goal gate goes back to its target from the exit, whatever its policy.
      ...(retryTarget ? [{ to: retryTarget, by: exits(node) && !goalGate ? node : null }] : []),
    ];
    for (const { to, by } of ways) if (by && !cut.has(to)) cut.set(to, by.id);
    return ways.flatMap(({ to, by }) => (by ? [] : to));
  }

  const reached = distances([graph.start], (id) =>
    graph.nodes[id] ? onward(graph.nodes[id]) : [],
  );
  return new Map([...cut].filter(([id]) => !reached.has(id) && graph.nodes[id]?.kind !== "exit"));
}
