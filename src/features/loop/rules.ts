import type { ReasonCode } from "../../kernel/errors.ts";
import { own } from "../../kernel/record.ts";
import { some } from "../../kernel/text.ts";
import {
  BUILT_IN_EDGES,
  BUILT_IN_NODES,
  type Definition,
  EXECUTOR,
  isBuiltIn,
  type Node,
  OWNER,
  SURROUNDINGS,
} from "./machine/definition.ts";
import type { LoopFile } from "./schema.ts";

export interface Problem {
  readonly rule: string;
  readonly severity: "error" | "warning";
  /** The keys that lead to its place in the file. */
  readonly path: readonly PropertyKey[];
  readonly message: string;
  readonly fix: string;
}

type Graph = Pick<Definition, "nodes" | "edges">;

const problem =
  (severity: Problem["severity"]) =>
  (rule: string, path: Problem["path"], message: string, fix: string): Problem => ({
    rule,
    severity,
    path,
    message,
    fix,
  });

export const error = problem("error");
/** A warning becomes a note of the run, with its rule for a code. */
const warning: (rule: ReasonCode, path: Problem["path"], message: string, fix: string) => Problem =
  problem("warning");

const covers = (all: readonly string[], part: readonly string[]): boolean =>
  part.every((it) => all.includes(it));

const having = ({ nodes }: Graph, set: "reads" | "writes", edge: string): string[] => [
  ...(set === "writes" && edge === OWNER ? ["the owner"] : []),
  ...Object.keys(nodes).filter((name) => nodes[name]?.[set].includes(edge)),
];

export function checkLoop(file: LoopFile, graph: Graph): Problem[] {
  return [
    ...checkMilestones(file),
    ...checkTuples(file),
    ...Object.entries(graph.nodes).flatMap(([name, node]) => [
      ...checkSets(graph, name, node),
      ...(isBuiltIn(name) ? checkRole(name, node) : checkNewNode(graph, name, node)),
    ]),
    ...Object.keys(graph.edges).flatMap((edge) => checkNewEdge(graph, edge)),
  ];
}

function checkMilestones({ milestones = {}, rows }: LoopFile): Problem[] {
  const seen = new Set<string>();
  return Object.entries(milestones).flatMap(([name, names]) =>
    names.flatMap((row) => {
      const path = ["milestones", name];
      if (!Object.hasOwn(rows, row))
        return error(
          "unknown_row",
          path,
          `${name} names "${row}", which is no row.`,
          `The rows are ${some(Object.keys(rows), 12)}.`,
        );
      if (seen.has(row))
        return error(
          "row_repeated",
          path,
          `The row ${row} is named twice.`,
          "Keep the first: a closed row is guarded from then on.",
        );
      seen.add(row);
      return [];
    }),
  );
}

function checkTuples({ nodes = {} }: LoopFile): Problem[] {
  return Object.entries(nodes).flatMap(([name, node]) => {
    const path = ["nodes", name];
    if (node === null) {
      const mayGo = isBuiltIn(name) && name !== EXECUTOR;
      return mayGo
        ? []
        : error(
            "role_changed",
            path,
            `${name} cannot be turned off.`,
            "Only the supervisor and the scout can.",
          );
    }
    const fields = ["prompt", "model", "activation", "reads", "writes", "authority"] as const;
    const missing = isBuiltIn(name) ? [] : fields.filter((field) => node[field] === undefined);
    const neverStops = node.stop === null || (node.stop === undefined && !isBuiltIn(name));
    return [
      ...(missing.length > 0
        ? [
            error(
              "node_incomplete",
              path,
              `${name} has no ${missing.join(", ")}.`,
              "A new node gives all seven fields.",
            ),
          ]
        : []),
      ...(neverStops
        ? [
            error(
              "no_stop_condition",
              path,
              `${name} has no stop condition.`,
              "Add `stop: closed`, or `stop: {activations: 5}`.",
            ),
          ]
        : []),
    ];
  });
}

function checkSets(graph: Graph, name: string, { reads, writes }: Node): Problem[] {
  const edges = Object.keys({ ...BUILT_IN_EDGES, ...graph.edges });
  const undeclared = (set: string, edge: string): Problem =>
    error(
      "undeclared_edge",
      ["nodes", name, set],
      `${name} ${set} "${edge}", which is not a declared edge.`,
      `Declare it under \`edges\`, or use one of ${edges.join(", ")}.`,
    );
  return [
    ...reads
      .filter((edge) => ![...edges, ...SURROUNDINGS].includes(edge))
      .map((edge) => undeclared("reads", edge)),
    ...writes.flatMap((edge) => {
      if (!edges.includes(edge)) return undeclared("writes", edge);
      // A built-in edge is its role's even where that role is turned off.
      const role = Object.keys(BUILT_IN_NODES).find((it) =>
        BUILT_IN_NODES[it]?.writes.includes(edge),
      );
      const first = role ?? having(graph, "writes", edge)[0];
      if (first === name) return [];
      return error(
        "two_writers",
        ["nodes", name, "writes"],
        `${edge} would have two writers: ${first} and ${name}.`,
        `Give ${name} an edge of its own, and have ${first === "the owner" ? "another node" : first} read it.`,
      );
    }),
  ];
}

/** Drover's own code plays a part in each built-in role, and relies on these. */
function checkRole(name: string, node: Node): Problem[] {
  const usual = own(BUILT_IN_NODES, name);
  if (!usual) return [];
  const needed = usual.reads.filter((edge) => !SURROUNDINGS.includes(edge));
  const kept = {
    reads: covers(node.reads, needed) || `include ${needed.join(", ")}`,
    writes: covers(node.writes, usual.writes) || `include ${usual.writes.join(", ")}`,
    authority:
      (covers(usual.authority, node.authority) &&
        covers(node.authority, usual.authority.slice(0, 1))) ||
      `include ${usual.authority[0]}, and go no further than ${usual.authority.join(", ")}`,
    activation:
      typeof node.activation === typeof usual.activation ||
      (usual.activation === "brief" ? "be brief" : "be a timer"),
    stop: node.stop === usual.stop || `be ${usual.stop}`,
  };
  return Object.entries(kept).flatMap(([field, must]) =>
    must === true
      ? []
      : error(
          "role_changed",
          ["nodes", name, field],
          `The ${name}'s ${field} must ${must}.`,
          "Leave the field out for its default, or add a node of your own.",
        ),
  );
}

function checkNewNode({ nodes }: Graph, name: string, node: Node): Problem[] {
  const path = ["nodes", name];
  if (name === OWNER)
    return [error("name_taken", path, `"${OWNER}" is you.`, "Give the node another name.")];
  const earlier = Object.entries(nodes).slice(0, Object.keys(nodes).indexOf(name));
  const [twin] =
    earlier.find(
      ([other, it]) =>
        node.authority.length > 0 &&
        typeof it.activation === typeof node.activation &&
        covers(it.authority, node.authority) &&
        (isBuiltIn(other) || covers(it.reads, node.reads)),
    ) ?? [];
  return [
    ...(node.activation === "brief" || node.stop === "answered"
      ? [
          error(
            "role_changed",
            path,
            `Only the scout answers briefs, and ${name} would too.`,
            "Give it a timer and `stop: closed`, or add to the scout's prompt.",
          ),
        ]
      : []),
    ...(twin
      ? [
          warning(
            "node_collapses",
            path,
            `${name} collapses into ${twin}: it fires the same way, and has no authority that ${twin} lacks.`,
            `Add its task to the prompt of ${twin}.`,
          ),
        ]
      : []),
    ...(node.authority.some((it) => it !== "advise")
      ? [
          warning(
            "authority_unusable",
            [...path, "authority"],
            `${name} can only advise: the other authorities go with the ledger and the directives.`,
            "Write `authority: advise`.",
          ),
        ]
      : []),
  ];
}

function checkNewEdge(graph: Graph, edge: string): Problem[] {
  const path = ["edges", edge];
  if (Object.hasOwn(BUILT_IN_EDGES, edge) || SURROUNDINGS.includes(edge))
    return [
      error(
        "name_taken",
        path,
        `"${edge}" is built in.`,
        "Remove this line, or give the edge another name.",
      ),
    ];
  const [writer] = having(graph, "writes", edge);
  const readers = having(graph, "reads", edge);
  if (!writer || readers.length === 0)
    return [
      warning(
        "edge_unused",
        path,
        `No node ${writer ? "reads" : "writes"} ${edge}.`,
        "Add it to a node's set, or remove it.",
      ),
    ];
  const all = Object.entries({ ...BUILT_IN_EDGES, ...graph.edges });
  const [twin] =
    all
      .slice(
        0,
        all.findIndex(([it]) => it === edge),
      )
      .find(
        ([other, type]) =>
          type === graph.edges[edge] &&
          having(graph, "writes", other)[0] === writer &&
          covers(having(graph, "reads", other), readers),
      ) ?? [];
  return twin
    ? [
        warning(
          "edge_collapses",
          path,
          `${edge} collapses into ${twin}: the same type, the same writer, and no new reader.`,
          `Put what it carries on ${twin}.`,
        ),
      ]
    : [];
}
