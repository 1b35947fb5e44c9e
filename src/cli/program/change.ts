import { Argument, type Command } from "commander";
import { STAGES, STATUS_EVENTS, type StatusEvent } from "../../machines/change/stages.ts";
import { type Lazily, lane, noWait, runId, until } from "./parts.ts";

const EVENT_HELP: Readonly<Record<StatusEvent, string>> = {
  start: "make a pending or failed stage active",
  advance: "mark an active stage ready",
  finish: "mark a stage done, and activate the next",
  reset: "reopen a stage, and return later ones to pending",
  skip: "skip a stage and all later ones",
  fail: "mark a review failed",
};

export function addChangeCommands(program: Command, run: Lazily): void {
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
    .action(run(async () => (await import("../commands/do.ts")).doChange));
  const change = program
    .command("change")
    .description("move a change's stages by hand, or read its history");
  for (const event of STATUS_EVENTS) {
    change
      .command(event)
      .description(EVENT_HELP[event])
      .addArgument(runId())
      .addArgument(new Argument("<stage>", "the stage").choices(STAGES))
      .action(run(async () => (await import("../commands/change.ts")).statusEvent(event)));
  }
  change
    .command("refresh")
    .description("recompute type, confidence and task counts from the documents")
    .addArgument(runId())
    .action(run(async () => (await import("../commands/change.ts")).refresh));
  change
    .command("history")
    .description("list its stage entries, reviews, scores and lane")
    .addArgument(runId())
    .action(run(async () => (await import("../commands/change.ts")).history));
}
