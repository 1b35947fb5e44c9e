import { clip } from "../../../kernel/text.ts";
import type { Edge, Graph, NodeKind } from "./graph.ts";
import { KINDS } from "./kinds.ts";

// Both drawings number their nodes and escape their labels, so no name or label can be syntax.

const MERMAID_SHAPES: Readonly<Record<NodeKind, readonly [string, string]>> = {
  start: ["([", "])"],
  exit: ["([", "])"],
  agent: ["[", "]"],
  prompt: ["(", ")"],
  command: ["[/", "/]"],
  proof: ["[/", "/]"],
  human: ["{{", "}}"],
  conditional: ["{", "}"],
  parallel: ["[/", "\\]"],
  join: ["[\\", "/]"],
  wait: ["((", "))"],
  child: ["[[", "]]"],
};

function parts(graph: Graph): {
  nodes: { name: string; kind: NodeKind; label: string }[];
  edges: { from: string; to: string; label: string }[];
} {
  const all = Object.values(graph.nodes);
  const names = new Map(all.map(({ id }, index) => [id, `n${index}`]));
  const name = (id: string): string => names.get(id) ?? "";
  const words = ({ label, when }: Edge): string => clip(label ?? when ?? "", 50);
  return {
    nodes: all.map(({ id, kind, label }) => ({ name: name(id), kind, label: clip(label, 60) })),
    edges: all.flatMap(({ id, edges }) =>
      edges.map((edge) => ({ from: name(id), to: name(edge.to), label: words(edge) })),
    ),
  };
}

function direction({ attributes }: Graph): string {
  return /^(LR|RL|BT)$/.exec(attributes.rankdir ?? "")?.[0] ?? "TB";
}

export function toMermaid(graph: Graph): string {
  const quoted = (text: string): string =>
    `"${text.replace(/["#<>&`|]/g, (it) => `#${it.charCodeAt(0)};`)}"`;
  const { nodes, edges } = parts(graph);
  return [
    `flowchart ${direction(graph)}`,
    ...nodes.map(
      ({ name, kind, label }) =>
        `  ${name}${MERMAID_SHAPES[kind].join("\0").replace("\0", () => quoted(label))}`,
    ),
    ...edges.map(({ from, to, label }) => `  ${from} -->${label && `|${quoted(label)}|`} ${to}`),
  ].join("\n");
}

/** DOT that Graphviz itself can read, which a workflow's own text need not be. */
export function toGraphviz(graph: Graph): string {
  const quoted = (text: string): string =>
    `"${text
      .replace(/\p{Cc}/gu, "")
      .replace(/["\\]/g, "\\$&")
      .replaceAll("&", "&amp;")}"`;
  const { nodes, edges } = parts(graph);
  return [
    `digraph { rankdir=${direction(graph)}`,
    'node [fontname="Helvetica", fontsize=12] edge [fontname="Helvetica", fontsize=10]',
    ...nodes.map(
      ({ name, kind, label }) => `${name} [shape=${KINDS[kind][0]}, label=${quoted(label)}]`,
    ),
    ...edges.map(({ from, to, label }) => `${from} -> ${to} [label=${quoted(label)}]`),
    "}",
  ].join("\n");
}
