import { FIDELITIES } from "../../../steps/context/plan.ts";
import { compileNode } from "./compile-node.ts";
import type { Report } from "./diagnostics.ts";
import type { Edge, Graph, Node, RunChoice } from "./graph.ts";
import { findJoins } from "./joins.ts";
import { kindsOf } from "./kinds.ts";
import type { NodeExtras } from "./node-setting.ts";
import { Reader } from "./reader.ts";
import { checkRules } from "./rules.ts";
import type { SourceEdge, SourceGraph } from "./source.ts";
import { applyStylesheet } from "./stylesheet.ts";
import { checkThreads } from "./threads.ts";

/** Attributes that only say how to draw, or that were used before this point. */
const HARMLESS =
  /^(x\..*|shape|type|handler|node_type|class|label|xlabel|backend|is_codergen|description|comment|tooltip|style|(fill|font|bg|pen|label)?color|font(name|size)|penwidth|width|height|margin|rank|group|arrow(head|tail|size)|dir|constraint|minlen|peripheries|fixedsize|human\.(description|preview))$/;

export interface CompileOptions {
  readonly extras: ReadonlyMap<string, NodeExtras>;
  readonly runChoice: RunChoice;
}

/** Types and checks a graph whose imports, files and templates are already in place. */
export function compile(source: SourceGraph, options: CompileOptions, report: Report): Graph {
  const kinds = kindsOf(source, report);
  applyStylesheet(source, kinds, report);
  const graphReader = new Reader(source.attributes, report);
  const outgoing = new Map<string, Edge[]>([...source.nodes.keys()].map((id) => [id, []]));
  for (const edge of source.edges) outgoing.get(edge.from)?.push(compileEdge(edge, report));
  const retryTargets = (reader: Reader): string[] =>
    ["retry_target", "fallback_retry_target"].flatMap((name) => {
      const target = reader.attribute(name);
      if (!target || source.nodes.has(target.value)) return target?.value ?? [];
      report.warn(
        "retry_target_exists",
        target.at,
        `${name} names ${target.value}, which is no node.`,
        "Correct the name, or remove it.",
      );
      return [];
    });
  const graphTargets = retryTargets(graphReader);

  const nodes = new Map<string, Node>();
  for (const node of source.nodes.values()) {
    const own = new Reader(node.attributes, report);
    const kind = kinds.get(node.id) ?? "agent";
    const extras = options.extras.get(node.id) ?? {};
    const compiled = compileNode({
      source: node,
      kind,
      own,
      graph: graphReader,
      extras,
      runChoice: options.runChoice,
      report,
    });
    const retryTarget = [...retryTargets(own), ...graphTargets][0] ?? null;
    nodes.set(node.id, { ...compiled, retryTarget, edges: outgoing.get(node.id) ?? [] });
    // A default for all nodes reaches some that have no use for it, and that is no mistake.
    reportUnread(
      own,
      report,
      (line) => line >= node.at.line && kind !== "start" && kind !== "exit",
      `a ${kind} node`,
    );
  }
  const joins = findJoins(nodes);
  for (const node of nodes.values()) {
    if (node.fork)
      nodes.set(node.id, { ...node, fork: { ...node.fork, join: joins.get(node.id) ?? null } });
  }

  const graph: Graph = {
    name: graphReader.text("label") ?? source.name,
    goal: graphReader.text("goal") ?? "",
    start: [...nodes.values()].find(({ kind }) => kind === "start")?.id ?? "",
    nodes: Object.fromEntries(nodes),
    attributes: Object.fromEntries(
      [...source.attributes].flatMap(([key, { value }]) =>
        value.length > 2000 ? [] : [[key, value]],
      ),
    ),
    defaults: {
      fidelity: graphReader.choice("default_fidelity", FIDELITIES),
      thread: graphReader.text("default_thread"),
    },
    maxVisits: graphReader.bound("max_node_visits"),
    signatureLimit: graphReader.bound("loop_restart_signature_limit") ?? 3,
    stallMs: graphReader.duration("stall_timeout") ?? undefined,
    gatesMustRun: source.at.file.endsWith(".fabro"),
  };
  // A graph's other attributes are its own business: conditions and prompts can read them.
  reportUnread(
    graphReader,
    report,
    (_line, key) => key.startsWith("tool_hooks."),
    "a graph with no agent to take it",
  );
  checkRules(source, graph, report);
  checkThreads(source, graph, report);
  return graph;
}

function compileEdge(edge: SourceEdge, report: Report): Edge {
  const read = new Reader(edge.attributes, report);
  const compiled = {
    to: edge.to,
    label: read.text("label"),
    condition: read.condition("condition"),
    when: read.text("condition"),
    weight: read.integer("weight") ?? 0,
    restarts: read.flag("loop_restart"),
    freeform: read.flag("freeform"),
    maxUses: read.bound("max_visits"),
    fidelity: read.choice("fidelity", FIDELITIES),
    thread: read.text("thread_id"),
  };
  reportUnread(read, report, () => true, "an edge");
  return compiled;
}

function reportUnread(
  reader: Reader,
  report: Report,
  isMistake: (line: number, key: string) => boolean,
  what: string,
): void {
  for (const [key, { at, value }] of reader.unread) {
    if (key === "sensitive") {
      if (value !== "false")
        report.unsupported(at, "sensitive: every answer is stored with its run");
    } else if (!HARMLESS.test(key) && isMistake(at.line, key)) {
      report.warn(
        "inert_attribute",
        at,
        `${key} does nothing on ${what}.`,
        "Correct its name, or remove it.",
      );
    }
  }
}
