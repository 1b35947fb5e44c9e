import { Argument, type Command, Option } from "commander";
import { FOR_AGENTS, type Lazily, repeated } from "./parts.ts";

export function addSetupCommands(program: Command, run: Lazily): void {
  program.commandsGroup("Try and set up:");
  program
    .command("demo")
    .description("watch a run on a scratch repository, with a scripted agent")
    .addArgument(
      new Argument("[what]", "which demo")
        .choices(["change", "workflow", "queue", "night", "loop", "generate"])
        .default("change"),
    )
    .action(run(async () => (await import("../commands/demo.ts")).demo));
  program
    .command("init")
    .description("write .drover/config.yaml with what is detected here")
    .action(run(async () => (await import("../commands/setup.ts")).init));
  program
    .command("doctor")
    .description("check that a change could run here")
    .option("--rehearse", "also run set-up and the checks, sign a commit and dry-run a push")
    .action(run(async () => (await import("../commands/setup.ts")).doctor));
  program
    .command("trust")
    .description("approve the settings with which this repository widens what Drover may do")
    .argument("[path]", "a workflow, a loop file or a project type, in place of the config")
    .option("--commit <ref>", "the agent programs' settings in that commit, in place of the config")
    .option("--show", "list them, and approve nothing")
    .addOption(
      new Option("--revoke", "withdraw approval: with no path, all of this repository's").conflicts(
        ["show", "commit"],
      ),
    )
    .addOption(repeated("-I, --input <name=value>", "a workflow's input, as for `run`"))
    .action(run(async () => (await import("../commands/trust.ts")).trust));
  const config = program.command("config").description("list, read and write settings");
  const user = (): Option => new Option("--user", "in your own config, not the repository's");
  config
    .command("list", { isDefault: true })
    .description("list the settings in force, and where each comes from")
    .argument("[key]", "only those at or under this key")
    .action(run(async () => (await import("../commands/config.ts")).list, FOR_AGENTS));
  config
    .command("get")
    .description("print one setting")
    .argument("<key>", "such as pipeline.max_cycles")
    .action(run(async () => (await import("../commands/config.ts")).get, FOR_AGENTS));
  config
    .command("set")
    .description("write one setting")
    .argument("<key>")
    .argument("<value>")
    .addOption(user())
    .action(run(async () => (await import("../commands/config.ts")).set));
  config
    .command("unset")
    .description("remove one setting")
    .argument("<key>")
    .addOption(user())
    .action(run(async () => (await import("../commands/config.ts")).unset));
}
