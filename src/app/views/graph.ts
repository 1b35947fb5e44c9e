import { STAGES, type StageState } from "../../features/change/machine/stages.ts";
import type { GenerateState } from "../../features/generate/machine/state.ts";
import { COURSE, TRANSITIONS } from "../../features/generate/machine/table.ts";
import type { LoopState } from "../../features/loop/machine/state.ts";
import { entriesOf } from "../../features/queue/find.ts";
import type { EntryState } from "../../features/queue/machine/state.ts";
import { workflowPath } from "../../features/workflow/graph.ts";
import type { RunRecord } from "../../kernel/engine.ts";
import { own } from "../../kernel/record.ts";
import { hasEnded } from "../../kernel/run.ts";
import { changeState, generateState, loopState } from "../machines.ts";

export type NodeState = "pending" | "active" | "waiting" | "done" | "failed" | "skipped";

export interface GraphNode {
  readonly id: string;
  readonly label: string;
  readonly detail: string;
  readonly state: NodeState;
  readonly visits: number;
  /** The run that it stands for, in a queue. */
  readonly run?: string;
}

export interface GraphEdge {
  readonly from: string;
  readonly to: string;
  readonly label: string;
  readonly taken: boolean;
}

/** A run's machine or graph, with the path that it has taken. */
export interface GraphView {
  readonly nodes: readonly GraphNode[];
  readonly edges: readonly GraphEdge[];
}

export function viewGraph(record: RunRecord): GraphView {
  const { nodes, edges } = drawingOf(record);
  const { status } = record.summary;
  // A machine's state says where it is, and only the run knows whether it moves.
  const halted: NodeState = hasEnded(status)
    ? status === "failed"
      ? "failed"
      : "skipped"
    : "waiting";
  const now = (node: GraphNode): GraphNode =>
    node.state === "active" && status !== "running" ? { ...node, state: halted } : node;
  return { nodes: nodes.map(now), edges };
}

function drawingOf(record: RunRecord): GraphView {
  if (record.kind === "change") return changeGraph(record);
  if (record.kind === "workflow") return workflowPath(record);
  if (record.kind === "queue") return queueGraph(record);
  const job = generateState(record);
  if (job) return generateGraph(job);
  const loop = loopState(record);
  return loop ? loopGraph(loop) : { nodes: [], edges: [] };
}

const STAGE_STATES: Readonly<Record<StageState, NodeState>> = {
  pending: "pending",
  active: "active",
  ready: "waiting",
  done: "done",
  failed: "failed",
  skipped: "skipped",
};

function changeGraph(record: RunRecord): GraphView {
  const { progress, iterations, cycles, delivery } = changeState(record);
  const nodes = STAGES.map((id) => ({
    ...{ id, label: id, detail: "" },
    state: STAGE_STATES[progress[id]],
    visits: iterations[id] ?? 0,
  }));
  const onward = STAGES.slice(1).map((to, index) => ({
    ...{ from: STAGES[index] ?? to, to, label: "" },
    taken: progress[to] !== "pending" || (iterations[to] ?? 0) > 0,
  }));
  const merged = delivery.merged !== null;
  const state: NodeState = merged ? "done" : delivery.merging ? "active" : "pending";
  return {
    nodes: [...nodes, { id: "merge", label: "merge", detail: "", state, visits: Number(merged) }],
    edges: [
      ...onward,
      { from: "review-pr", to: "merge", label: "", taken: state !== "pending" },
      { from: "review", to: "apply", label: "rework", taken: cycles > 0 },
    ],
  };
}

const ENTRY_STATES: Readonly<Record<EntryState, NodeState>> = {
  new: "pending",
  ready: "pending",
  running: "active",
  merging: "active",
  done: "done",
  merged: "done",
  parked: "waiting",
  halted: "waiting",
  failed: "failed",
  skipped: "skipped",
};

function queueGraph(record: RunRecord): GraphView {
  const entries = entriesOf(record);
  return {
    nodes: entries.map(({ id, title, repo, state }) => ({
      ...{ id, run: id, label: title, state: ENTRY_STATES[state], visits: 0 },
      detail: `${repo.split("/").at(-1)} · ${state}`,
    })),
    edges: entries.flatMap(({ id, after, state }) =>
      after.map((from) => ({ from, to: id, label: "", taken: ENTRY_STATES[state] !== "pending" })),
    ),
  };
}

function generateGraph({ phase, failure, visits }: GenerateState): GraphView {
  const place = (name: string): number => (COURSE as readonly string[]).indexOf(name);
  const reached = place(failure?.in ?? phase);
  const stateOf = (name: string): NodeState => {
    if (place(name) !== reached) return place(name) < reached ? "done" : "pending";
    return failure ? "failed" : name === "Success" ? "done" : "active";
  };
  const node = (id: string, state: NodeState): GraphNode => ({
    ...{ id, label: id, detail: "", state },
    visits: id === "Building" ? (visits.build ?? 0) : 0,
  });
  return {
    nodes: [
      ...COURSE.map((id) => node(id, stateOf(id))),
      ...(failure ? [node("Failed", "failed")] : []),
    ],
    edges: TRANSITIONS.filter(({ to }) => failure || to !== "Failed").map(({ from, to }) => {
      if (from === to) return { from, to, label: "patch", taken: (visits.patch ?? 0) > 0 };
      return {
        from,
        to,
        label: "",
        taken: to === "Failed" ? failure?.in === from : place(to) <= reached,
      };
    }),
  };
}

/** Each arrow is an edge of the loop, from the node that writes it to one that reads it. */
function loopGraph({ params, visits, lanes }: LoopState): GraphView {
  const nodes = Object.entries(params.definition.nodes);
  const turns = (id: string): number => own(visits, id) ?? 0;
  const isBusy = (id: string): boolean => own(lanes, id) !== undefined;
  return {
    nodes: nodes.map(([id, { model }]) => ({
      ...{ id, label: id, detail: model, visits: turns(id) },
      state: isBusy(id) ? "active" : turns(id) > 0 ? "done" : "pending",
    })),
    edges: nodes.flatMap(([from, { writes }]) =>
      nodes.flatMap(([to, { reads }]) => {
        const label = writes.filter((edge) => reads.includes(edge)).join(", ");
        return from !== to && label ? { from, to, label, taken: turns(from) * turns(to) > 0 } : [];
      }),
    ),
  };
}
