import type { GraphView, NodeState } from "../../app/kind.ts";
import type { RunRecord } from "../../kernel/engine.ts";
import { STAGES, type StageState } from "./machine/stages.ts";
import { changeState } from "./record.ts";

const STAGE_STATES: Readonly<Record<StageState, NodeState>> = {
  pending: "pending",
  active: "active",
  ready: "waiting",
  done: "done",
  failed: "failed",
  skipped: "skipped",
};

export function changeGraph(record: RunRecord): GraphView {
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
