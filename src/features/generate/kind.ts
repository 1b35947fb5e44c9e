import type { Feature } from "../feature.ts";
import { addGenerateCommands } from "./cli/commands.ts";
import { describeJob, type GenerateView } from "./facts.ts";

declare module "../../app/run-view.ts" {
  interface KindFacts {
    generate: GenerateView;
  }
}

export const generate: Feature = {
  name: "generate",
  ownsRepository: true,
  describe: describeJob,
  progress: ({ generate: facts }) => ({ at: facts?.step ?? "", stoppedAt: facts?.step }),
  machine: async () => (await import("./machine/machine.ts")).generateMachine,
  handlers: async ({ world }) => (await import("./handlers.ts")).generateHandlers(world),
  onWorkers: async () => (await import("./handlers.ts")).onWorkers,
  files: async () => (await import("./files.ts")).files,
  view: async () => (await import("./view.ts")).view,
  control: async () => (await import("./control.ts")).control,
  terminal: async () => (await import("./cli/terminal.ts")).terminal,
  operations: async () => (await import("./operations.ts")).OPERATIONS,
  commands: addGenerateCommands,
};
