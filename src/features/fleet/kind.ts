import type { Feature } from "../feature.ts";
import { addOperatorCommands } from "./cli/operator-commands.ts";

export const fleet: Feature = {
  name: "fleet",
  unlisted: true,
  describe: () => ({ facts: null }),
  machine: async () => (await import("./machine/machine.ts")).fleetMachine,
  handlers: async (app) => (await import("./handlers.ts")).fleetHandlers(app),
  operations: async () => (await import("./operations.ts")).OPERATIONS,
  commands: addOperatorCommands,
};
