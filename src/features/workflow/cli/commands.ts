import { Argument, type Command, Option } from "commander";
import { FOR_AGENTS, type Lazily, noWait, repeated, runId } from "../../../cli/program/parts.ts";

export function addWorkflowCommands(program: Command, run: Lazily): void {
  program.commandsGroup("Run a workflow:");
  const file = (): Argument =>
    new Argument("<file>", "a graph, a workflow.toml, or a workflow's folder or name");
  const input = (): Option =>
    repeated("-I, --input <name=value>", "a value for its templates; repeat for more");
  program
    .command("run")
    .description("run a DOT workflow on a branch of its own")
    .addArgument(file())
    .addOption(input())
    .option("--goal <text>", "in place of the workflow's goal")
    .option("--agent <name>", "the agent for every step")
    .option("--model <name>", "the model for steps that name none")
    .option("--effort <level>", "the reasoning effort for steps that name none")
    .option("--check <cmd>", "what its proof nodes run (default: from the config, or detected)")
    .option("--setup <cmd>", "what readies a fresh checkout (default: likewise)")
    .option("--base <ref>", "start from here (default: your HEAD)")
    .option("--include-dirty", "bring your uncommitted edits")
    .option("--dry-run", "walk the graph, and execute nothing")
    .option("--auto-approve", "answer each gate with yes, or its first option")
    .option("--ignore-unsupported", "go on without the settings that Drover cannot honour")
    .addOption(noWait())
    .action(run(async () => (await import("./workflow.ts")).run));
  program
    .command("validate")
    .description("report everything that is wrong with workflows or loop files")
    .argument("<file...>", "graphs, workflow.toml files, workflows' folders or loop files")
    .addOption(input())
    .action(run(async () => (await import("./workflow.ts")).validate, FOR_AGENTS));
  program
    .command("graph")
    .description("draw a workflow")
    .addArgument(file())
    .addOption(input())
    .addOption(
      new Option(
        "--format <format>",
        "what to draw it as, if the output's name does not say",
      ).choices(["svg", "mermaid"]),
    )
    .option("-o, --output <path>", "write it here, and not to stdout")
    .action(run(async () => (await import("./workflow.ts")).graph, FOR_AGENTS));
  program
    .command("fork")
    .description("run a workflow again from one of its steps")
    .addArgument(runId())
    .argument(
      "<step>",
      "NAME for its latest visit, NAME@2 for its second, or @3 for the third step",
    )
    .addOption(noWait())
    .action(run(async () => (await import("./workflow.ts")).fork));
}
