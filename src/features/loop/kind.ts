import { count } from "../../kernel/text.ts";
import type { ShipFacts } from "../../steps/ship.ts";
import { isMergedAs, shipSection, withShipFacts } from "../change/ship-kind.ts";
import type { Feature } from "../feature.ts";
import { addLoopCommands } from "./cli/commands.ts";
import type { LoopFacts } from "./machine/outline.ts";
import { LOOP, loopOutline } from "./record.ts";

declare module "../../app/run-view.ts" {
  interface KindFacts {
    loop: LoopFacts & ShipFacts;
  }
}

export const loop: Feature = {
  name: LOOP,

  describe({ summary }) {
    const { loop: facts, edges = {} } = loopOutline(summary);
    return { facts: withShipFacts(facts), files: edges };
  },

  progress: ({ loop: facts }) => ({ at: facts ? count(facts.rounds, "round") : "" }),

  section: shipSection,
  isMerged: isMergedAs(LOOP),

  machine: async () => (await import("./machine/machine.ts")).loopMachine,
  handlers: async ({ world }) => (await import("./handlers.ts")).loopHandlers(world),
  files: async () => (await import("./files.ts")).files,
  view: async () => (await import("./view.ts")).view,
  control: async (record) => (await import("./control.ts")).control(record),
  terminal: async () => (await import("./cli/terminal.ts")).terminal,
  operations: async () => (await import("./operations.ts")).OPERATIONS,
  commands: addLoopCommands,
};
