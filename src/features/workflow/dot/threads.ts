import { continues, type Fidelity } from "../../../steps/context/plan.ts";
import type { Report } from "./diagnostics.ts";
import { type Ask, distances, type Graph, type Via } from "./graph.ts";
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

/** One way into a node. Each parallel branch is a scope, with sessions of its own. */
interface Entry {
  readonly id: string;
  readonly via: Via | null;
  readonly scope: string;
  /** The fork that its scope is a branch of. */
  readonly fork: string | null;
}

function entries(graph: Graph): Entry[] {
  const nodes = Object.values(graph.nodes);
  const vias = [graph.defaults, ...nodes.flatMap(({ ask, edges }) => [ask, ...edges])];
  if (!vias.some((via) => via?.fidelity && continues(via.fidelity))) return [];

  const found: Entry[] = [];
  const walk = (scope: string, heads: readonly string[], under: string | null): void => {
    const join = (under !== null && graph.nodes[under]?.fork?.join) || null;
    distances(heads, (from) => {
      const { edges = [], fork, retryTarget } = graph.nodes[from] ?? {};
      const ways = fork?.join
        ? [{ id: fork.join, via: null }]
        : edges.map((via) => ({ id: via.to, via }));
      const inside = ways.filter(({ id }) => id !== join);
      found.push(...inside.map((way) => ({ ...way, scope, fork: under })));
      return [
        ...inside.map(({ id }) => id),
        ...(retryTarget && join === null ? [retryTarget] : []),
      ];
    });
  };
  walk("", [graph.start], null);
  for (const { id, fork, edges } of nodes) {
    for (const [index, via] of (fork?.join ? edges : []).entries()) {
      if (via.to === fork?.join) continue;
      found.push({ id: via.to, via, scope: `${id} ${index}`, fork: id });
      walk(`${id} ${index}`, [via.to], id);
    }
  }
  return found;
}

function threadOf(graph: Graph, { id, via }: Entry): string | null {
  const ask = graph.nodes[id]?.ask;
  return ask ? resolveContext(graph, id, ask, via).thread : null;
}

/** Warns once for each branch and thread, where a step before the fork has begun that thread. */
function checkBranches(
  source: SourceGraph,
  graph: Graph,
  all: readonly Entry[],
  report: Report,
): void {
  const onward = (id: string): string[] => graph.nodes[id]?.edges.map(({ to }) => to) ?? [];
  const told = new Set<string>();
  for (const entry of all) {
    const { id, scope, fork } = entry;
    const thread = threadOf(graph, entry);
    const key = JSON.stringify([scope, thread]);
    if (fork === null || thread === null || told.has(key)) continue;
    told.add(key);
    const around = scopesAround(all, fork);
    const earlier = all.find(
      (it) =>
        around.has(it.scope) &&
        threadOf(graph, it) === thread &&
        distances([it.id], onward).has(fork),
    );
    if (!earlier) continue;
    report.warn(
      "thread_in_branch",
      source.nodes.get(id)?.at ?? source.at,
      `${id} is in a branch of ${fork}, so it cannot continue the thread "${thread}" from ${earlier.id}. It gets a new session and a summary:high.`,
      'Give it a thread_id of its own, or fidelity="summary:high".',
    );
  }
}

/** The scope that a fork is in, and those that hold that one. */
function scopesAround(all: readonly Entry[], fork: string): Set<string> {
  const waysInto = (id: string): Entry[] => all.filter((it) => it.id === id);
  const forks = distances([fork], (id) => waysInto(id).flatMap((it) => it.fork ?? []));
  return new Set([...forks.keys()].flatMap(waysInto).map(({ scope }) => scope));
}

/** A session has one model, so the nodes that share one must all ask for it. */
export function checkThreads(source: SourceGraph, graph: Graph, report: Report): void {
  const firsts = new Map<string, { id: string; ask: Ask }>();
  const threaded = new Set<string>();
  const all = entries(graph);
  checkBranches(source, graph, all, report);
  for (const entry of all) {
    const { id, scope } = entry;
    const [ask, thread] = [graph.nodes[id]?.ask, threadOf(graph, entry)];
    if (!ask || !thread) continue;
    threaded.add(id);
    const key = JSON.stringify([scope, thread]);
    const first = firsts.get(key) ?? { id, ask };
    firsts.set(key, first);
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
