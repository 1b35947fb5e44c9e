import { readFileSync } from "node:fs";
import { Argument, Command, Option } from "commander";
import { packageFile } from "../app/home.ts";
import { STAGES, STATUS_EVENTS, type StatusEvent } from "../machines/change/stages.ts";
import type { Invocation } from "./invocation.ts";

/** A command's work. Its arguments come in order, then its options, and it returns the exit code. */
type Handler = (invocation: Invocation, ...args: never[]) => Promise<number>;

const EVENT_HELP: Readonly<Record<StatusEvent, string>> = {
  start: "make a pending or failed stage active",
  advance: "mark an active stage ready",
  finish: "mark a stage done, and activate the next",
  reset: "reopen a stage, and return later ones to pending",
  skip: "skip a stage and all later ones",
  fail: "mark a review failed",
};

/** Only what a command needs is loaded, so that `--help` and `ls` start fast. */
export function buildProgram(
  run: (load: () => Promise<Handler>) => (...args: unknown[]) => Promise<void>,
): Command {
  const { version } = JSON.parse(readFileSync(packageFile("package.json"), "utf8")) as {
    version: string;
  };
  const program = new Command("drover")
    .description("Runs coding agents unattended: one sentence becomes a reviewed, checked branch.")
    .version(version)
    .option("--repo <dir>", "act on the repository at this folder")
    .option("--json", "print one JSON document on stdout, and progress on stderr")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} })
    .exitOverride()
    .addHelpText("after", '\nStart with `drover demo`, then `drover do "what you want changed"`.');
  const runId = (): Argument => new Argument("<run>", "a run's id, or the start of one");
  const until = (): Option =>
    new Option("--until <stage>", "stop once this stage is done").choices(STAGES);
  const lane = (name: string, other: string, help: string): Option =>
    new Option(`--${name}`, help).conflicts(other);
  const noWait = (): Option => new Option("--no-wait", "exit 3 rather than wait on a clock");

  program.commandsGroup("Make a change:");
  program
    .command("do")
    .description("take one request to a reviewed, checked branch")
    .argument("<text...>", "what to change, or - to read it from stdin")
    .option("--agent <name>", "claude, codex or a configured provider, for every role")
    .option("--model <name>", "the model for every role")
    .option("--effort <level>", "the reasoning effort for every role")
    .option("--check <cmd>", "what must pass (default: from the config, or detected)")
    .option("--setup <cmd>", "what readies a fresh checkout (default: likewise)")
    .option("--base <ref>", "start from here (default: the fetched default branch)")
    .option("--include-dirty", "start from your HEAD and bring your uncommitted edits")
    .option("--local", "finish on a local branch, and push nothing")
    .addOption(lane("light", "full", "work in one conversation, whatever the plan's size"))
    .addOption(lane("full", "light", "hand the plan to a worker, whatever its size"))
    .option("--review-intake", "stop for you to read the intake")
    .option("--force", "go ahead even if confidence is under the gate")
    .addOption(until())
    .addOption(noWait())
    .action(run(async () => (await import("./commands/do.ts")).doChange));
  const change = program
    .command("change")
    .description("move a change's stages by hand, or read its history");
  for (const event of STATUS_EVENTS) {
    change
      .command(event)
      .description(EVENT_HELP[event])
      .addArgument(runId())
      .addArgument(new Argument("<stage>", "the stage").choices(STAGES))
      .action(run(async () => (await import("./commands/change.ts")).statusEvent(event)));
  }
  change
    .command("refresh")
    .description("recompute type, confidence and task counts from the documents")
    .addArgument(runId())
    .action(run(async () => (await import("./commands/change.ts")).refresh));
  change
    .command("history")
    .description("list its stage entries, reviews, scores and lane")
    .addArgument(runId())
    .action(run(async () => (await import("./commands/change.ts")).history));

  program.commandsGroup("Run a workflow:");
  const file = (): Argument =>
    new Argument("<file>", "a graph, a workflow.toml, or a workflow's folder or name");
  const input = (): Option =>
    new Option("-I, --input <name=value>", "a value for its templates; repeat for more").argParser(
      (pair, earlier: string[] = []) => [...earlier, pair],
    );
  program
    .command("run")
    .description("run a DOT workflow on a branch of its own")
    .addArgument(file())
    .addOption(input())
    .option("--goal <text>", "in place of the workflow's goal")
    .option("--agent <name>", "the agent for every step")
    .option("--model <name>", "the model for steps that name none")
    .option("--effort <level>", "the reasoning effort for steps that name none")
    .option("--base <ref>", "start from here (default: your HEAD)")
    .option("--include-dirty", "bring your uncommitted edits")
    .option("--dry-run", "walk the graph, and execute nothing")
    .option("--auto-approve", "answer each gate with yes, or its first option")
    .option("--ignore-unsupported", "go on without the settings that Drover cannot honour")
    .addOption(noWait())
    .action(run(async () => (await import("./commands/workflow.ts")).run));
  program
    .command("validate")
    .description("report everything that is wrong with workflows")
    .argument("<file...>", "graphs, workflow.toml files or workflows' folders")
    .addOption(input())
    .action(run(async () => (await import("./commands/workflow.ts")).validate));
  program
    .command("graph")
    .description("draw a workflow")
    .addArgument(file())
    .addOption(input())
    .addOption(
      new Option("--format <format>", "default: svg, or by the output's name").choices([
        "svg",
        "mermaid",
      ]),
    )
    .option("-o, --output <path>", "write it here, and not to stdout")
    .action(run(async () => (await import("./commands/workflow.ts")).graph));
  program
    .command("fork")
    .description("run a workflow again from one of its steps")
    .addArgument(runId())
    .argument(
      "<step>",
      "NAME for its latest visit, NAME@2 for its second, or @3 for the third step",
    )
    .addOption(noWait())
    .action(run(async () => (await import("./commands/workflow.ts")).fork));
  program
    .command("steer")
    .description("tell a workflow's agent something while it works")
    .addArgument(runId())
    .argument("<text...>", "what to tell it, or - to read stdin")
    .option("--step <name>", "which agent, if several are at work")
    .action(run(async () => (await import("./commands/steer.ts")).steer));

  program.commandsGroup("Follow and steer runs:");
  program
    .command("ls")
    .description("list this repository's runs, newest first")
    .option("--all", "those of every repository")
    .action(run(async () => (await import("./commands/read.ts")).ls));
  program
    .command("show")
    .description("say where a run stands, what it did and what to do next")
    .addArgument(runId())
    .option("--all", "every step, not just the latest 200")
    .option("--step <name>", "one step's context and exact prompt; NAME@2 picks a visit")
    .action(run(async () => (await import("./commands/read.ts")).show));
  program
    .command("logs")
    .description("print a run's steps, its agents' actions and its commands' output")
    .addArgument(runId())
    .option("-f, --follow", "keep printing while it runs")
    .action(run(async () => (await import("./commands/read.ts")).logs));
  program
    .command("answer")
    .description("answer a run's question, and carry on with it")
    .addArgument(runId())
    .argument("[answer...]", "an option's name, your own words, or - to read stdin")
    .option("--step <name>", "which gate, if several wait")
    .option("--no-resume", "only record the answer")
    .addOption(noWait())
    .action(run(async () => (await import("./commands/steer.ts")).answer));
  program
    .command("resume")
    .description("carry on with a paused, parked or interrupted run")
    .addArgument(runId())
    .option("--retry", "give a failed change another go")
    .addOption(lane("light", "full", "re-enter a spent change in the light lane"))
    .addOption(lane("full", "light", "re-enter a spent change in the full lane"))
    .option("--check <cmd>", "replace the run's check")
    .option("--setup <cmd>", "replace the run's set-up")
    .option("--reload-config", "take checks, set-up, hooks and limits from the config as it is now")
    .option("--force", "take it from a live process, or go past the gate that it waits at")
    .addOption(until())
    .addOption(noWait())
    .action(run(async () => (await import("./commands/steer.ts")).resume));
  program
    .command("cancel")
    .description("stop a run for good, keeping its work")
    .addArgument(runId())
    .action(run(async () => (await import("./commands/steer.ts")).cancel));
  program
    .command("clean")
    .description("remove ended runs' worktrees, saving any unsaved work to a ref")
    .argument("[run...]", "these runs, ended or not")
    .option("--all", "those of every repository")
    .option("--dry-run", "only list them")
    .action(run(async () => (await import("./commands/clean.ts")).clean));

  program.commandsGroup("Try and set up:");
  program
    .command("demo")
    .description("watch a run on a scratch repository, with a scripted agent")
    .addArgument(
      new Argument("[what]", "which demo").choices(["change", "workflow"]).default("change"),
    )
    .action(run(async () => (await import("./commands/demo.ts")).demo));
  program
    .command("init")
    .description("write .drover/config.yaml with what is detected here")
    .action(run(async () => (await import("./commands/setup.ts")).init));
  program
    .command("doctor")
    .description("check that a change could run here")
    .action(run(async () => (await import("./commands/setup.ts")).doctor));
  const config = program.command("config").description("list, read and write settings");
  const user = (): Option => new Option("--user", "in your own config, not the repository's");
  config
    .command("list", { isDefault: true })
    .description("list the settings in force, and where each comes from")
    .argument("[key]", "only those at or under this key")
    .action(run(async () => (await import("./commands/config.ts")).list));
  config
    .command("get")
    .description("print one setting")
    .argument("<key>", "such as pipeline.max_cycles")
    .action(run(async () => (await import("./commands/config.ts")).get));
  config
    .command("set")
    .description("write one setting")
    .argument("<key>")
    .argument("<value>")
    .addOption(user())
    .action(run(async () => (await import("./commands/config.ts")).set));
  config
    .command("unset")
    .description("remove one setting")
    .argument("<key>")
    .addOption(user())
    .action(run(async () => (await import("./commands/config.ts")).unset));
  return program.helpCommand(false);
}
