import type { Report } from "./diagnostics.ts";
import type { NodeKind } from "./graph.ts";
import { Reader } from "./reader.ts";
import type { SourceGraph, SourceNode } from "./source.ts";

/** Each kind's shape, then its `type` in each dialect. */
export const KINDS: Readonly<Record<NodeKind, readonly [shape: string, ...types: string[]]>> = {
  start: ["Mdiamond", "start"],
  exit: ["Msquare", "exit"],
  agent: ["box", "agent", "codergen"],
  prompt: ["tab", "prompt"],
  command: ["parallelogram", "command", "tool"],
  proof: ["signature", "proof"],
  human: ["hexagon", "human", "wait.human"],
  conditional: ["diamond", "conditional"],
  parallel: ["component", "parallel"],
  join: ["tripleoctagon", "parallel.fan_in"],
  wait: ["insulator", "wait"],
  child: ["house", "stack.manager_loop", "subgraph"],
};

const ALL = Object.keys(KINDS) as NodeKind[];

/** What stands for a start or an exit in a graph that has none by type or shape. */
const STAND_INS = [
  { kind: "start", id: /^start$/i, shape: "circle" },
  { kind: "exit", id: /^(exit|end)$/i, shape: "doublecircle" },
] as const;

export function kindsOf(graph: SourceGraph, report: Report): Map<string, NodeKind> {
  const nodes = [...graph.nodes.values()];
  const kinds = new Map(nodes.map((node) => [node.id, kindOf(node, report)]));
  for (const { kind, id, shape } of STAND_INS) {
    if ([...kinds.values()].includes(kind)) continue;
    for (const node of nodes) {
      if (id.test(node.id) || node.attributes.get("shape")?.value === shape)
        kinds.set(node.id, kind);
    }
  }
  return kinds;
}

function kindOf(node: SourceNode, report: Report): NodeKind {
  const read = new Reader(node.attributes, report);
  const [type, shape] = [read.attribute("type"), read.attribute("shape")];
  const byType = ALL.find((kind) => KINDS[kind].slice(1).includes(type?.value ?? ""));
  const byShape = ALL.find((kind) => KINDS[kind][0] === shape?.value);
  let kind = byType ?? byShape ?? "agent";
  // `node [shape=box]` often stands above a script, and a diamond with a prompt is meant to judge.
  if (!byType && kind === "agent" && read.text("script") && !read.text("prompt")) kind = "command";
  if (!byType && kind === "conditional" && read.text("prompt")) kind = "agent";
  if (type && !byType) {
    const message = `The type "${type.value}" is unknown, so ${node.id} runs as its shape says: ${kind}.`;
    report.warn(
      "type_known",
      type.at,
      message,
      `Use one of ${ALL.map((it) => KINDS[it][1]).join(", ")}.`,
    );
  }
  return kind;
}
