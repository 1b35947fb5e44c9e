import { Report } from "./diagnostics.ts";
import { kindsOf } from "./kinds.ts";
import { writtenAs } from "./reader.ts";
import { className, type SourceEdge, type SourceGraph, type SourceNode } from "./source.ts";
import { classesOf } from "./stylesheet.ts";

/** What a placeholder passes on to the nodes that it imports, as their defaults. */
const PASSED_ON =
  "model provider reasoning_effort speed backend acp.command acp.config fidelity max_retries thread_id".split(
    " ",
  );

/** What restricts an agent is never dropped: it also passes from the imported graph to its nodes. */
const GUARDS = ["permissions", "allowed_tools", "tool_hooks.pre", "tool_hooks.post"];

const ROUTING = "condition label weight fidelity thread_id loop_restart freeform".split(" ");

const routes = (edge: SourceEdge): boolean => ROUTING.some((name) => edge.attributes.has(name));

/** Puts a graph in the place of the node that imports it. Returns what is wrong, if it cannot. */
export function splice(
  graph: SourceGraph,
  placeholder: SourceNode,
  imported: SourceGraph,
): string | null {
  const kinds = kindsOf(imported, new Report());
  const isEnd = (id: string): boolean => kinds.get(id) === "start" || kinds.get(id) === "exit";
  const entries = imported.edges.filter(({ from }) => kinds.get(from) === "start");
  const exits = imported.edges.filter(({ to }) => kinds.get(to) === "exit");
  const [[entry], [exit]] = [entries, exits];
  if (!entry || !exit || entries.length + exits.length > 2 || routes(entry) || routes(exit)) {
    return "it needs exactly one plain edge out of its start, and one into its exit";
  }

  const { id } = placeholder;
  const renamed = (inner: string): string => `${id}.${inner}`;
  graph.nodes.delete(id);
  if (entry === exit) return bypass(graph, id);

  for (const node of imported.nodes.values()) {
    if (isEnd(node.id)) continue;
    if (graph.nodes.has(renamed(node.id))) return `the node ${renamed(node.id)} exists already`;
    const attributes = new Map(node.attributes);
    for (const name of PASSED_ON) {
      const given = placeholder.attributes.get(writtenAs(placeholder.attributes, name) ?? name);
      if (given && !writtenAs(attributes, name)) attributes.set(name, given);
    }
    for (const name of kinds.get(node.id) === "agent" ? GUARDS : []) {
      const inGraph = imported.attributes.get(
        name === "permissions" ? "default_permissions" : name,
      );
      const given = attributes.get(name) ?? inGraph ?? placeholder.attributes.get(name);
      if (given) attributes.set(name, given);
    }
    for (const name of ["retry_target", "fallback_retry_target", "human.default_choice"]) {
      const target = attributes.get(name);
      if (target && imported.nodes.has(target.value))
        attributes.set(name, { ...target, value: renamed(target.value) });
    }
    const classes = [
      ...node.classes,
      ...classesOf(placeholder),
      className(id.replaceAll("_", "-")),
    ];
    graph.nodes.set(renamed(node.id), { ...node, id: renamed(node.id), attributes, classes });
  }
  graph.edges = [
    ...graph.edges.map((edge) => ({
      ...edge,
      from: edge.from === id ? renamed(exit.from) : edge.from,
      to: edge.to === id ? renamed(entry.to) : edge.to,
    })),
    ...imported.edges
      .filter(({ from, to }) => !isEnd(from) && !isEnd(to))
      .map((edge) => ({ ...edge, from: renamed(edge.from), to: renamed(edge.to) })),
  ];
  for (const { attributes } of [graph, ...graph.nodes.values()]) {
    for (const name of ["retry_target", "fallback_retry_target"]) {
      const target = attributes.get(name);
      if (target?.value === id) attributes.set(name, { ...target, value: renamed(entry.to) });
    }
  }
  return null;
}

/** An empty import joins its neighbours. */
function bypass(graph: SourceGraph, id: string): string | null {
  const out = graph.edges.filter(({ from }) => from === id);
  if (out.some(routes))
    return "it is empty, so the edges that leave it can have no label or condition";
  graph.edges = graph.edges
    .filter(({ from }) => from !== id)
    .flatMap((edge) => (edge.to === id ? out.map(({ to }) => ({ ...edge, to })) : [edge]));
  return null;
}
