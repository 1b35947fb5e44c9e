import type { GraphView, NodeState } from "../../app/kind.ts";
import { eventsOf } from "../../app/views/path.ts";
import type { RunRecord } from "../../kernel/engine.ts";
import { lastPart } from "../../kernel/text.ts";
import { inOrder, parentsOf } from "./machine/dependencies.ts";
import type { QueueEvent } from "./machine/events.ts";
import type { EntryState } from "./machine/state.ts";
import { queueState } from "./record.ts";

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

/** An arrow goes to a change from what it builds on, and is taken once the change has begun on that. */
export function queueGraph(record: RunRecord): GraphView {
  const queue = queueState(record);
  const begun = new Set(
    eventsOf<QueueEvent>(record).flatMap((event) =>
      event.type === "entry.changed" && event.changes.state === "running" ? event.id : [],
    ),
  );
  return {
    nodes: inOrder(queue).map(({ id, title, repo, state }) => ({
      ...{ id, run: id, label: title, state: ENTRY_STATES[state], visits: 0 },
      detail: `${lastPart(repo)} · ${state}`,
    })),
    edges: queue.entries.flatMap((entry) =>
      parentsOf(queue, entry).map(({ id }) => ({
        from: id,
        to: entry.id,
        label: "",
        taken: begun.has(entry.id),
      })),
    ),
  };
}
