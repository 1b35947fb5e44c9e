import type { ShipFacts } from "../../steps/ship.ts";
import { isMergedAs, shipSection, withShipFacts } from "../change/ship-kind.ts";
import type { Feature } from "../feature.ts";
import { addWorkflowCommands } from "./cli/commands.ts";
import type { WorkflowFacts } from "./machine/outline.ts";
import { WORKFLOW, workflowFacts } from "./record.ts";

declare module "../../app/run-view.ts" {
  interface KindFacts {
    workflow: WorkflowFacts & ShipFacts;
  }
}

export const workflow: Feature = {
  name: WORKFLOW,
  skipsPushConsent: true,
  describe: ({ summary }) => ({ facts: withShipFacts(workflowFacts(summary)) }),
  progress: ({ workflow: facts }) => ({ at: facts?.dryRun ? "dry run" : (facts?.at[0] ?? "") }),
  section: (listing, around) =>
    workflowFacts(listing.summary)?.dryRun ? null : shipSection(listing, around),
  isMerged: isMergedAs(WORKFLOW),
  machine: async () => (await import("./machine/machine.ts")).workflowMachine,
  handlers: async ({ world }) => (await import("./handlers.ts")).workflowHandlers(world),
  onWorkers: async () => (await import("./handlers.ts")).onWorkers,
  files: async () => (await import("./files.ts")).files,
  view: async () => (await import("./view.ts")).view,
  control: async (record) => (await import("./control.ts")).control(record),
  terminal: async () => (await import("./cli/terminal.ts")).terminal,
  operations: async () => (await import("./operations.ts")).OPERATIONS,
  commands: addWorkflowCommands,
};
