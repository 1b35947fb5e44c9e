import { parse } from "node:path";
import type { Feature } from "../feature.ts";
import { addChangeCommands } from "./cli/commands.ts";
import type { ChangeFacts } from "./machine/outline.ts";
import { HISTORY_FILE, STATUS_FILE } from "./machine/status.ts";
import { narrate } from "./narrate.ts";
import { CHANGE, changeOutline } from "./record.ts";
import { isMergedAs, shipSection, withShipFacts } from "./ship-kind.ts";

declare module "../../app/run-view.ts" {
  interface KindFacts {
    change: ChangeFacts;
  }
}

export const change: Feature = {
  name: CHANGE,

  describe({ id, summary }, home) {
    const { change: facts, documents = [] } = changeOutline(summary);
    if (!facts) return { facts: null };
    const dir = home.documentsDir(id);
    const files: Record<string, string> = {};
    for (const name of documents) files[parse(name).name] = `${dir}/${name}`;
    files.status = `${dir}/${STATUS_FILE}`;
    files.history = `${dir}/${HISTORY_FILE}`;
    return { facts: withShipFacts(facts), files };
  },

  progress: ({ change: facts }) => ({
    at: facts?.stage ?? facts?.proof?.verdict ?? "",
    stoppedAt: facts?.stage,
  }),

  // Its queue speaks for one that waits for its turn.
  section: (listing, around) =>
    listing.summary.reason?.code === "queued" ? null : shipSection(listing, around),
  isMerged: isMergedAs(CHANGE),

  narrate,
  remarks: async (app, changes) => (await import("./lessons/proposals.ts")).remarksOn(app, changes),

  machine: async () => (await import("./machine/machine.ts")).changeMachine,
  handlers: async (app) => (await import("./handlers.ts")).changeHandlers(app),
  view: async () => (await import("./view.ts")).view,
  control: async () => (await import("./control.ts")).control,
  terminal: async () => (await import("./cli/terminal.ts")).terminal,
  operations: async () => (await import("./operations.ts")).OPERATIONS,
  commands: addChangeCommands,
};
