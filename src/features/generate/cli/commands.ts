import type { Command } from "commander";
import { type Lazily, noWait } from "../../../cli/program/parts.ts";

export function addGenerateCommands(program: Command, run: Lazily): void {
  program.commandsGroup("Start a new project:");
  program
    .command("generate")
    .description("take a description or a schema to a project that builds, zipped")
    .argument("[text...]", "what to build, a schema's path, or - to read stdin")
    .option("--type <type>", "python-react, dotnet-nextjs, or a project type of your own")
    .option("--schema <file>", "its entities, in YAML or JSON")
    .option("--agent <name>", "a built-in or configured provider")
    .option("--model <name>", "the agent's model")
    .option("--no-model", "ask no model: the templates alone make the project")
    .option("--effort <level>", "the agent's reasoning effort")
    .option("--out <dir>", "put the zip in this folder, and not in the configured store")
    .option("--key <key>", "the same request under the same key makes one job")
    .addOption(noWait())
    .action(run(async () => (await import("./generate.ts")).generate));
}
