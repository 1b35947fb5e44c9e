import type { GraphNode, GraphView, NodeState } from "../../app/kind.ts";
import type { GenerateState } from "./machine/state.ts";
import { COURSE, TRANSITIONS } from "./machine/table.ts";

export function generateGraph({ phase, failure, visits }: GenerateState): GraphView {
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
