import type { Feature } from "../feature.ts";
import { addWorkflowCommands } from "./cli/commands.ts";
import type { WorkflowFacts } from "./machine/outline.ts";
import { WORKFLOW, workflowFacts } from "./record.ts";

declare module "../../app/run-view.ts" {
  interface KindFacts {
    workflow: WorkflowFacts;
  }
}

export const workflow: Feature = {
  name: WORKFLOW,
  skipsPushConsent: true,
  describe: ({ summary }) => ({ facts: workflowFacts(summary) }),
  progress: ({ workflow: facts }) => ({ at: facts?.dryRun ? "dry run" : (facts?.at[0] ?? "") }),
  section: ({ summary }, { usual }) => (workflowFacts(summary)?.dryRun ? null : usual),
  machine: async () => (await import("./machine/machine.ts")).workflowMachine,
  handlers: async ({ world }) => (await import("./handlers.ts")).workflowHandlers(world),
  view: async () => (await import("./view.ts")).view,
  control: async () => (await import("./control.ts")).control,
  terminal: async () => (await import("./cli/terminal.ts")).terminal,
  operations: async () => (await import("./operations.ts")).OPERATIONS,
  commands: addWorkflowCommands,
};
