import type { Feature } from "../feature.ts";
import { addGoalCommands } from "./cli/commands.ts";
import type { GoalFacts, GoalOutline } from "./machine/outline.ts";
import { GOAL } from "./record.ts";

declare module "../../app/run-view.ts" {
  interface KindFacts {
    goal: GoalFacts;
  }
}

export const goal: Feature = {
  name: GOAL,

  describe({ summary }) {
    const { goal: facts = null } = summary as Partial<GoalOutline>;
    return { facts, members: facts?.changes.flatMap(({ id }) => id ?? []) };
  },

  progress: ({ goal: facts }) => ({ at: facts?.stage ?? "" }),

  // Its queue speaks for it until its changes have shipped.
  section: ({ summary }, { usual }) => (summary.reason?.code === "queued" ? null : usual),

  machine: async () => (await import("./machine/machine.ts")).goalMachine,
  handlers: async (app) => (await import("./handlers.ts")).goalHandlers(app),
  view: async () => (await import("./view.ts")).view,
  control: async () => (await import("./control.ts")).control,
  terminal: async () => (await import("./cli/terminal.ts")).terminal,
  operations: async () => (await import("./operations.ts")).OPERATIONS,
  commands: addGoalCommands,
};
