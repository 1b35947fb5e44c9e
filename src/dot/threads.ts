import { continues, type Fidelity } from "../context/recipe.ts";
import type { Report } from "./diagnostics.ts";
import type { Ask, Graph, Via } from "./graph.ts";
import type { SourceGraph } from "./source.ts";

type Source = "edge" | "node" | "graph" | "default";

export interface Resolved {
  readonly fidelity: Fidelity;
  readonly fidelitySource: Source;
  /** Null unless the fidelity continues a session. */
  readonly thread: string | null;
  readonly threadSource: Source | null;
}

/** Each comes from the edge, else the node, else the graph. A node with no thread keeps its own. */
export function resolveContext(graph: Graph, id: string, ask: Ask, via: Via | null): Resolved {
  const rungs = [
    ["edge", via],
    ["node", ask],
    ["graph", graph.defaults],
  ] as const;
  const [fidelitySource = "default", stated] = rungs.find(([, rung]) => rung?.fidelity) ?? [];
  const fidelity = stated?.fidelity ?? "compact";
  if (!continues(fidelity)) return { fidelity, fidelitySource, thread: null, threadSource: null };
  const [threadSource = "default", named] = rungs.find(([, rung]) => rung?.thread) ?? [];
  return { fidelity, fidelitySource, thread: named?.thread ?? id, threadSource };
}

/** A session has one model, so the nodes that share one must all ask for it. */
export function checkThreads(source: SourceGraph, graph: Graph, report: Report): void {
  const firsts = new Map<string, { id: string; ask: Ask }>();
  const threaded = new Set<string>();
  for (const edge of Object.values(graph.nodes).flatMap(({ edges }) => edges)) {
    const id = edge.to;
    const ask = graph.nodes[id]?.ask;
    const thread = ask && resolveContext(graph, id, ask, edge).thread;
    if (!ask || !thread) continue;
    threaded.add(id);
    const first = firsts.get(thread) ?? { id, ask };
    firsts.set(thread, first);
    const [mine, theirs] = [ask.choice, first.ask.choice];
    const field = (["model", "provider", "effort"] as const).find((it) => mine[it] !== theirs[it]);
    if (!field) continue;
    const says = (value: string | null): string => value ?? "the default";
    report.error(
      "thread_model_mismatch",
      source.nodes.get(id)?.at ?? source.at,
      `${id} and ${first.id} share the thread "${thread}", and differ in ${field}: ${says(mine[field])} and ${says(theirs[field])}.`,
      `Give them the same ${field}, or a thread_id each.`,
    );
  }
  for (const node of source.nodes.values()) {
    const named = node.attributes.get("thread_id");
    if (!named || !graph.nodes[node.id]?.ask || threaded.has(node.id)) continue;
    report.warn(
      "thread_id_requires_fidelity_full",
      named.at,
      "A thread is only continued at full fidelity, so this does nothing.",
      'Add fidelity="full" or "full:delta".',
    );
  }
}
