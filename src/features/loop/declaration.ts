import { own } from "../../kernel/record.ts";
import { BUILT_IN_NODES, type Definition, type Node } from "./machine/definition.ts";
import type { LoopFile, NodeFields } from "./schema.ts";

const BLANK: Node = {
  prompt: "",
  model: "cheap",
  activation: { everyMs: 0 },
  reads: [],
  writes: [],
  authority: [],
  stop: "closed",
};

/** A loop file with its defaults filled in. The files that it names are read when it starts. */
export function toDefinition(file: LoopFile): Definition {
  const { limits = {}, milestones: stated = {} } = file;
  const named = Object.entries(Object.keys(stated).length > 0 ? stated : { goal: [] as string[] });
  const milestoneOf = (row: string): number => {
    const at = named.findIndex(([, rows]) => rows.includes(row));
    return at < 0 ? named.length - 1 : at;
  };
  const nodes = Object.keys({ ...BUILT_IN_NODES, ...file.nodes }).flatMap((name) => {
    const fields = own(file.nodes ?? {}, name);
    return fields === null
      ? []
      : [[name, toNode(own(BUILT_IN_NODES, name) ?? BLANK, fields ?? {})] as const];
  });
  return {
    goal: file.goal,
    rows: Object.entries(file.rows).map(([name, verify]) => ({
      name,
      verify,
      milestone: milestoneOf(name),
    })),
    milestones: named.map(([name]) => name),
    redLines: (file.red_lines ?? []).map(({ rule, paths = [], verify = null }) => ({
      rule,
      paths,
      verify,
    })),
    ownerOnly: Object.entries(file.owner_only ?? {}).map(([name, { paths, evidence = null }]) => ({
      name,
      paths,
      evidence,
    })),
    standing: file.standing ?? [],
    context: file.context ?? {},
    ambient: [],
    discover: file.discover ?? null,
    nodes: Object.fromEntries(nodes),
    edges: file.edges ?? {},
    limits: {
      rounds: limits.rounds ?? 100,
      roundsPerFire: limits.rounds_per_fire ?? 8,
      convergeRounds: limits.converge_rounds ?? 5,
      convergeLines: limits.converge_lines ?? 400,
      idleRounds: limits.idle_rounds ?? 2,
      revivals: limits.revivals ?? 2,
      sweepFloor: limits.sweep_floor ?? 3,
    },
  };
}

function toNode(usual: Node, fields: NodeFields): Node {
  const { activation } = fields;
  return {
    prompt: fields.prompt ?? usual.prompt,
    model: fields.model ?? usual.model,
    activation:
      typeof activation === "object"
        ? { everyMs: activation.every }
        : (activation ?? usual.activation),
    reads: [...new Set(fields.reads ?? usual.reads)],
    writes: [...new Set(fields.writes ?? usual.writes)],
    authority: fields.authority ?? usual.authority,
    stop: fields.stop ?? usual.stop,
  };
}
