import type { GraphView, NodeState } from "../../app/kind.ts";
import type { RunRecord } from "../../kernel/engine.ts";
import type { EntryState } from "./machine/state.ts";
import { entriesOf } from "./record.ts";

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

export function queueGraph(record: RunRecord): GraphView {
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
