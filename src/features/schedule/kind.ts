import type { Feature } from "../feature.ts";
import { addScheduleCommands } from "./cli/commands.ts";

export const schedule: Feature = {
  name: "schedule",
  unlisted: true,
  describe: () => ({ facts: null }),
  remarks: async (app) => (await import("./view.ts")).remarksOn(app),
  machine: async () => (await import("./machine/machine.ts")).scheduleMachine,
  handlers: async (app) => (await import("./handlers.ts")).scheduleHandlers(app),
  operations: async () => (await import("./operations.ts")).OPERATIONS,
  commands: addScheduleCommands,
};
