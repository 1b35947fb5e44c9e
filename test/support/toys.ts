import { join } from "node:path";
import { onTestFinished } from "vitest";
import { refuse } from "../../src/kernel/machine.ts";
import { Host } from "../../src/runtime/host.ts";
import { openDatabase } from "../../src/runtime/migrations.ts";
import { expectSoundJournal } from "./invariants.ts";
import { scratchDir } from "./scratch.ts";

/** Owes each of its nodes, an effect with an `after` list, once those before it have a result. */
export const graph = {
  kind: "graph",
  format: 1,
  events: { "node.done": true, "node.reported": true, "node.dropped": true },
  begin: (nodes) => ({ nodes, results: {}, reports: [] }),
  decide(state, input) {
    if (input.type === "result") {
      if (input.value === "bug") throw new Error("a bug in the machine");
      return [{ type: "node.done", key: input.key, value: input.value }];
    }
    if (input.type === "report") return [{ type: "node.reported", value: input.value }];
    if (input.type !== "command" || input.command.type !== "drop") return [];
    const { key } = input.command;
    return key in state.results
      ? refuse("too_late", `${key} is done.`)
      : [{ type: "node.dropped", key }];
  },
  evolve(state, event) {
    if (event.type === "node.reported")
      return { ...state, reports: [...state.reports, event.value] };
    if (event.type === "node.done")
      return { ...state, results: { ...state.results, [event.key]: event.value } };
    if (event.type === "node.dropped")
      return { ...state, results: { ...state.results, [event.key]: "dropped" } };
    return state;
  },
  owed: ({ nodes, results }) =>
    nodes
      .filter(({ key, after = [] }) => !(key in results) && after.every((it) => it in results))
      .map(({ after: _after, ...effect }) => ({ kind: "work", spec: null, ...effect })),
  ending: ({ nodes, results }) =>
    nodes.every(({ key }) => key in results) ? { status: "succeeded", reason: null } : null,
  outline: ({ results }) => ({ title: "A graph", repo: null, done: Object.keys(results).length }),
};

/** One journal, and as many hosts on it as a test wants. Each stands for one process. */
export function toyJournal({ machines = [graph], sound = true } = {}) {
  const path = join(scratchDir(), "journal.db");
  const databases = [];
  onTestFinished(() => {
    for (const database of databases) database.close();
    if (sound) expectSoundJournal(path, machines);
  });
  const open = () => databases[databases.push(openDatabase(path)) - 1];
  const host = (handler = { perform: async () => "ok" }, options = {}) =>
    new Host({
      database: open(),
      build: "test",
      machines,
      handler: async () => handler,
      ...options,
    });
  return { path, open, host };
}

export const summaryOf = async (host, id) => (await host.view(id)).summary;

export const resultsOf = async (host, id) => (await host.view(id)).run.state.results;

/** Rejects when the signal aborts, as a handler that is cut short does. */
export function untilAborted(signal) {
  return new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
}
