import { hasEnded } from "../../kernel/run.ts";
import type { App } from "../app.ts";
import type { GraphNode, GraphView, NodeState } from "../kind.ts";
import { viewOf } from "../kinds.ts";

export async function viewGraph(app: App, id: string): Promise<GraphView> {
  const record = await app.engine.view(id);
  const { nodes = [], edges = [] } = (await viewOf(app, record)).graph?.(record) ?? {};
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
