import type { GraphView } from "../../app/kind.ts";
import { own } from "../../kernel/record.ts";
import type { LoopState } from "./machine/state.ts";

/** Each arrow is an edge of the loop, from the node that writes it to one that reads it. */
export function loopGraph({ params, visits, lanes }: LoopState): GraphView {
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
