import { Argument, type Command, InvalidArgumentError, Option } from "commander";
import {
  allowUnchecked,
  atLeastOne,
  FOR_AGENTS,
  ids,
  type Lazily,
  lane,
  mergeMethod,
  noWait,
  repeated,
  until,
} from "../../../cli/program/parts.ts";
import { MAX_ATTEMPTS } from "../machine/attempts/state.ts";
import { STAGES, STATUS_EVENTS, type StatusEvent } from "../machine/stages.ts";

const EVENT_HELP: Readonly<Record<StatusEvent, string>> = {
  start: "make a pending or failed stage active",
  advance: "mark an active stage ready",
  finish: "mark a stage done, and activate the next",
  reset: "reopen a stage, and return later ones to pending",
  skip: "skip a stage and all later ones",
  fail: "mark a review failed",
};

const life = (): Promise<typeof import("./life.ts")> => import("./life.ts");
const shelf = (): Promise<typeof import("./shelf.ts")> => import("./shelf.ts");
const lessons = (): Promise<typeof import("./lessons.ts")> => import("./lessons.ts");
const items = (): Promise<typeof import("./backlog.ts")> => import("./backlog.ts");

const named = (): Argument =>
  new Argument("<change>", "its id or the start of one, or part of its folder's name");
const orActive = (): Argument =>
  new Argument("[change]", "its id, or part of its folder's name (default: the active one)");
const request = (): Argument =>
  new Argument(
    "<text...>",
    "what to change; a backlog id, #ISSUE or a Linear id; or - to read stdin",
  );

/** The flags of every command that can start a change. */
export function starting(command: Command): Command {
  return onCleanBase(command).option(
    "--include-dirty",
    "start from your HEAD and bring your uncommitted edits",
  );
}

/** Those of them that also suit many changes at once. */
export function onCleanBase(command: Command): Command {
  return command
    .option("--agent <name>", "a built-in or configured provider, for every role")
    .option("--model <name>", "the model for every role")
    .option("--effort <level>", "the reasoning effort for every role")
    .option("--check <cmd>", "what must pass (default: from the config, or detected)")
    .option("--setup <cmd>", "what readies a fresh checkout (default: likewise)")
    .option("--base <ref>", "start from here (default: the fetched default branch)")
    .addOption(
      new Option("--local", "finish on a local branch, and push nothing").conflicts("push"),
    )
    .option("--push", "let Drover push and open pull requests here, now and from now on");
}

export function withLanes(command: Command): Command {
  return command
    .addOption(lane("light", "full", "work in one conversation, whatever the plan's size"))
    .addOption(lane("full", "light", "hand the plan to a worker, whatever its size"));
}

export function withQuick(command: Command): Command {
  const help =
    "for a small, clear job: one turn with no intake or plan, then the proof and a review";
  return command.addOption(new Option("--quick", help).conflicts(["light", "full"]));
}

/** The flags that only a new request takes. */
export function requesting(command: Command): Command {
  const count = `write it that many times apart, and keep the best (at most ${MAX_ATTEMPTS})`;
  return command
    .addOption(repeated("--attach <file>", "a screenshot, a mock-up or a log; repeat for more"))
    .option("--attempts <n>", count, atLeastOne)
    .addOption(ids("--attempt-agents <names>", "the attempts' authors, as in claude:opus,codex"));
}

function gated(command: Command): Command {
  return command
    .option("--force", "go ahead even if confidence is under the gate")
    .addOption(until())
    .addOption(noWait());
}

export function addChangeCommands(program: Command, run: Lazily): void {
  program.commandsGroup("Make a change:");
  gated(requesting(withQuick(withLanes(starting(program.command("do"))))))
    .description("take one request to a reviewed, checked branch or pull request")
    .addArgument(request())
    .option("--review-intake", "stop for you to read the intake")
    .action(run(async () => (await import("./do.ts")).doChange));
  const change = program
    .command("change")
    .description("draft, adopt, revise, merge and archive changes");
  addBeginnings(change.commandsGroup("Begin and carry on:"), run);
  addVerdicts(
    change.commandsGroup("Once it has shipped (these take a finished loop or workflow too):"),
    run,
  );
  addShelf(change.commandsGroup("Keep track:"), run);
  addMoves(change.commandsGroup("Move stages by hand:"), run);
  addBacklog(program.command("backlog").description("keep requests for later"), run);
  addLessons(
    program.command("lesson").description("keep rules that this repository's agents are told"),
    run,
  );
  program
    .command("stats")
    .description("rework by plan size, and what each lane takes and costs")
    .argument("[dir]", "a fab/changes folder (default: this repository's changes)")
    .option("--threshold <tasks>", "count as if the light lane took this many", wholeNumber)
    .action(run(async () => (await import("./stats.ts")).stats, FOR_AGENTS));
}

function wholeNumber(text: string): number {
  if (/^\d{1,6}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number.");
}

function addBeginnings(change: Command, run: Lazily): void {
  withLanes(starting(change.command("new")))
    .description("write only the intake, and make it the active change")
    .addArgument(request())
    .addOption(noWait())
    .action(run(async () => (await life()).create));
  change
    .command("clarify")
    .description("see an intake's questions, or answer them and have it scored again")
    .addArgument(orActive())
    .argument("[answer...]", "your answers, or - to read stdin")
    .addOption(noWait())
    .action(run(async () => (await life()).clarify));
  gated(withLanes(starting(change.command("continue"))))
    .description(
      "carry a change on from its stage, or look for new comments on one that has shipped",
    )
    .addArgument(orActive())
    .action(run(async () => (await life()).carryOn));
  gated(starting(change.command("adopt")))
    .description("review, prove and ship a branch that was written by hand")
    .argument("[branch]", "default: the one that is checked out")
    .option("--review-intake", "stop for you to read the intake")
    .action(run(async () => (await life()).adopt));
}

function addVerdicts(change: Command, run: Lazily): void {
  change
    .command("diff")
    .description("print what it changes")
    .addArgument(orActive())
    .option("--stat", "only the files and their sizes")
    .action(run(async () => (await life()).diff, FOR_AGENTS));
  change
    .command("revise")
    .description("have it reworked, reviewed and proved again, on the same pull request")
    .addArgument(named())
    .argument("[feedback...]", "what to change, or - to read stdin")
    .addOption(noWait())
    .action(run(async () => (await life()).revise));
  change
    .command("accept")
    .description("accept a held proof's findings, for exactly this code")
    .addArgument(named())
    .action(run(async () => (await life()).accept));
  change
    .command("reject")
    .description("close its pull request and give it up, keeping its work")
    .addArgument(named())
    .argument("[why...]", "left as a comment")
    .action(run(async () => (await life()).reject));
  change
    .command("push")
    .description("push it and open a pull request, if it has none that is open")
    .addArgument(orActive())
    .addOption(noWait())
    .action(run(async () => (await life()).push));
  change
    .command("merge")
    .description("merge the proved commit, after proving it again if its base has moved")
    .addArgument(named())
    .addOption(mergeMethod())
    .addOption(allowUnchecked())
    .option("--accept", "also accept the findings that hold its proof now")
    .addOption(noWait())
    .action(run(async () => (await life()).merge));
}

function addShelf(change: Command, run: Lazily): void {
  change
    .command("list")
    .description("list this repository's changes, fab-kit's folders too")
    .option("--archived", "those in the archive")
    .action(run(async () => (await shelf()).list, FOR_AGENTS));
  change
    .command("switch")
    .description("make it the change that commands mean when they are given none")
    .addArgument(named())
    .action(run(async () => (await shelf()).switchTo));
  change
    .command("archive")
    .description("put a finished change away, and tick its backlog item")
    .addArgument(orActive())
    .option("--force", "even if it is unfinished")
    .action(run(async () => (await shelf()).archive));
  change
    .command("restore")
    .description("bring it back from the archive")
    .addArgument(named())
    .action(run(async () => (await shelf()).restore));
}

function addBacklog(backlog: Command, run: Lazily): void {
  backlog
    .command("list", { isDefault: true })
    .description("list what is waiting")
    .option("--all", "what is done too")
    .action(run(async () => (await items()).list, FOR_AGENTS));
  backlog
    .command("add")
    .description("add a request")
    .argument("<text...>", "what to change, or - to read stdin")
    .action(run(async () => (await items()).add));
  backlog
    .command("done")
    .description("tick an item")
    .argument("<id>")
    .action(run(async () => (await items()).done));
}

function addLessons(lesson: Command, run: Lazily): void {
  const id = (): Argument => new Argument("<lesson>", "its id, or the start of one");
  lesson
    .command("list", { isDefault: true })
    .description("list those that are kept, and those that changes have proposed")
    .action(run(async () => (await lessons()).list));
  lesson
    .command("add")
    .description("add a rule of your own")
    .argument("<text...>", "one sentence, or - to read stdin")
    .action(run(async () => (await lessons()).add));
  lesson
    .command("keep")
    .description("keep one that was proposed")
    .addArgument(id())
    .action(run(async () => (await lessons()).keep));
  lesson
    .command("drop")
    .description("drop one, whether it is kept or proposed")
    .addArgument(id())
    .action(run(async () => (await lessons()).drop));
}

function addMoves(change: Command, run: Lazily): void {
  for (const event of STATUS_EVENTS) {
    change
      .command(event)
      .description(EVENT_HELP[event])
      .addArgument(named())
      .addArgument(new Argument("<stage>", "the stage").choices(STAGES))
      .action(run(async () => (await import("./stages.ts")).statusEvent(event)));
  }
  change
    .command("refresh")
    .description("recompute type, confidence and task counts from the documents")
    .addArgument(named())
    .action(run(async () => (await import("./stages.ts")).refresh, FOR_AGENTS));
  change
    .command("history")
    .description("list its stage entries, reviews, scores and lane")
    .addArgument(named())
    .action(run(async () => (await import("./stages.ts")).history, FOR_AGENTS));
}
