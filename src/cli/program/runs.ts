import type { Command } from "commander";
import { FOR_AGENTS, type Lazily, lane, noWait, repeated, runId, until } from "./parts.ts";

export function addRunCommands(program: Command, run: Lazily): void {
  program.commandsGroup("Follow and steer runs:");
  program
    .command("report")
    .description("say what needs you, what is ready and what was spent, in every repository")
    .option("--since <time>", "how far back to list what has ended", "24h")
    .action(run(async () => (await import("../commands/report.ts")).report, FOR_AGENTS));
  program
    .command("ls")
    .description("list this repository's runs, newest first")
    .option("--all", "those of every repository")
    .option("--limit <n>", "only this many, or none for no limit (default: 50; with --json, none)")
    .action(run(async () => (await import("../commands/ls.ts")).ls, FOR_AGENTS));
  program
    .command("show")
    .description("say where a run stands, what it did and what to do next")
    .addArgument(runId())
    .option("--all", "every step, not just the latest 200")
    .option("--step <name>", "one step's context and exact prompt; NAME@2 picks a visit")
    .action(run(async () => (await import("../commands/read.ts")).show));
  program
    .command("logs")
    .description("print a run's steps, its agents' actions and its commands' output")
    .addArgument(runId())
    .option("-f, --follow", "keep printing while it runs")
    .action(run(async () => (await import("../commands/read.ts")).logs, FOR_AGENTS));
  program
    .command("answer")
    .description("answer a run's question, and carry on with it")
    .addArgument(runId())
    .argument("[answer...]", "an option's name, your own words, or - to read stdin")
    .option("--step <name>", "which gate, if several wait")
    .option("--no-resume", "only record the answer")
    .addOption(noWait())
    .action(run(async () => (await import("../commands/steer.ts")).answer));
  program
    .command("resume")
    .description("carry on with a paused, parked or interrupted run")
    .addArgument(runId())
    .option("--retry", "give a failed change or generation job another go")
    .addOption(lane("light", "full", "re-enter a spent change in the light lane"))
    .addOption(lane("full", "light", "re-enter a spent change in the full lane"))
    .option("--check <cmd>", "replace the run's check")
    .option("--setup <cmd>", "replace the run's set-up")
    .addOption(repeated("--verify <cmd>", "replace a loop's command; ROW=CMD if it has several"))
    .option("--reload-config", "take checks, set-up, hooks and limits from the config as it is now")
    .option(
      "--budget <limits>",
      "raise its budget: dollars, or such as usd=80,turns=300,day.usd=400",
    )
    .option(
      "--force",
      "take it from a live process, or go past the gate or the limit that it waits at",
    )
    .addOption(until())
    .addOption(noWait())
    .action(run(async () => (await import("../commands/steer.ts")).resume));
  program
    .command("steer")
    .description("tell a change, a loop or a workflow something while it works")
    .addArgument(runId())
    .argument("<text...>", "what to tell it, or - to read stdin")
    .option("--step <name>", "which of a workflow's agents, if several are at work")
    .action(run(async () => (await import("../commands/steer.ts")).steer));
  program
    .command("cancel")
    .description("stop a run for good, keeping its work")
    .addArgument(runId())
    .action(run(async () => (await import("../commands/steer.ts")).cancel));
  program
    .command("clean")
    .description("remove ended runs' worktrees, saving unsaved work to a ref, and expired logs")
    .argument("[run...]", "these runs, ended or not")
    .option("--all", "those of every repository")
    .option("--dry-run", "only list them")
    .action(run(async () => (await import("../commands/clean.ts")).clean));
  program
    .command("backup")
    .description("copy every run, with its unpushed code, to a folder; runs may be under way")
    .argument("<dir>", "a new or empty folder")
    .option("--restore", "put that backup back, moving the present journal aside")
    .action(run(async () => (await import("../commands/backup.ts")).backup));
}
