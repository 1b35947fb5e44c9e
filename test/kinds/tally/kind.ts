import { refuse } from "../../../src/kernel/machine.ts";
import { question } from "../../../src/kernel/waits.ts";

const ask = {
  reason: { code: "count_on", message: "One more?" },
  details: [],
  options: [{ id: "more", label: "Count one more" }],
  text: null,
};

const machine = {
  kind: "tally",
  format: 1,
  events: { counted: true },
  begin: ({ to }) => ({ to, count: 0 }),
  decide(_state, input) {
    if (input.type === "command" && input.command.type !== "resume") return refuse("no", "No.");
    return input.type === "result" ? [{ type: "counted" }] : [];
  },
  evolve: (state) => ({ ...state, count: state.count + 1 }),
  owed: ({ count, to }) => (count < to ? [question.owe(`ask-${count}`, ask)] : []),
  ending: ({ count, to }) => (count < to ? null : { status: "succeeded", reason: null }),
  outline: ({ count, to }) => ({ title: `Count to ${to}`, repo: null, count }),
};

/** A whole kind of run, which counts its person's answers. */
export const tally = {
  name: "tally",
  describe: ({ summary }) => ({ facts: { count: summary.count } }),
  progress: (run) => ({ at: `at ${run.tally.count}` }),
  machine: async () => machine,
  handlers: async () => ({}),
  // It offers one thing that its machine takes, and one that its machine would refuse.
  view: async () => ({ offers: () => ({ cancel: { type: "cancel" }, steer: { type: "steer" } }) }),
};
