import { type Command, InvalidArgumentError, Option } from "commander";
import {
  allowUnchecked,
  atLeastOne,
  ids,
  type Lazily,
  mergeMethod,
  noWait,
  socket,
} from "../../../cli/program/parts.ts";
import { requesting, starting, withLanes, withQuick } from "../../change/cli/commands.ts";
import { MODES, ORDERS } from "../machine/state.ts";

const queues = (): Promise<typeof import("./queue.ts")> => import("./queue.ts");

function percentage(text: string): number {
  if (/^(100|[1-9]\d?)%?$/.test(text)) return Number.parseInt(text, 10);
  throw new InvalidArgumentError("It must be a whole percentage, from 1 to 100.");
}

function merging(command: Command): Command {
  return command
    .addOption(mergeMethod())
    .addOption(allowUnchecked())
    .option("-y, --yes", "do not ask first")
    .option("--detach", "leave it to the operator, so that it outlives this terminal")
    .addOption(socket())
    .addOption(noWait());
}

export function addQueueCommands(program: Command, run: Lazily): void {
  program.commandsGroup("Leave it running:");
  const queue = program
    .command("queue")
    .description("line changes up over repositories, run them, and land them in order");
  queue
    .command("status", { isDefault: true })
    .description("say where each change of the queue stands")
    .action(run(async () => (await queues()).status));
  requesting(withQuick(withLanes(starting(queue.command("add")))))
    .description("put a change on the queue. No agent runs until it is started")
    .argument(
      "[text...]",
      "what to change; a change's id, a backlog id or an issue; or - to read stdin",
    )
    .option("--from <file>", "add each open item of a Markdown list; - reads stdin")
    .addOption(ids("--after <id>", "begin only once that change has shipped; repeat for more"))
    .option("--force", "go ahead even if confidence is under the gate")
    .action(run(async () => (await queues()).add));
  merging(queue.command("start"))
    .description("rehearse, run every intake, and then run the changes")
    .addOption(
      new Option(
        "--mode <mode>",
        "how dependent changes are offered and merged, in place of queue.mode or the first",
      ).choices(MODES),
    )
    .addOption(
      new Option("--order <order>", "which change goes first, if not as they were given").choices(
        ORDERS,
      ),
    )
    .option(
      "--parallel <n>",
      "run that many at once, none building on another unless told to",
      atLeastOne,
    )
    .option("--at <time>", "ask and rehearse now, and begin the work then, such as 23:00 or 2h")
    .option(
      "--quota <percent>",
      "begin nothing while this much of an agent's limit is used, in place of queue.quota",
      percentage,
    )
    .option("--deadline <time>", "begin nothing after this, such as 07:00 or 8h")
    .option("--no-rehearse", "do not try each repository first")
    .action(run(async () => (await queues()).start));
  merging(queue.command("merge"))
    .description("land the queue's changes, each after those that it depends on")
    .argument("[queue]", "an earlier queue's id")
    .addOption(ids("--only <ids>", "just these changes"))
    .action(run(async () => (await queues()).merge));
  queue
    .command("pause")
    .description("begin nothing more; what is under way goes on")
    .argument("[queue]", "its id, if an earlier queue is being merged beside the open one")
    .action(run(async () => (await queues()).pause));
  queue
    .command("resume")
    .description("go on after a pause, a halt or an answer")
    .argument("[queue]", "its id, if an earlier queue is being merged beside the open one")
    .addOption(noWait())
    .action(run(async () => (await queues()).resume));
  queue
    .command("skip")
    .description("pass a change over, keeping its work")
    .argument("<change>", "its id, or the start of one")
    .action(run(async () => (await queues()).skip));
  queue
    .command("unskip")
    .description("take a skipped change back, in its old place")
    .argument("<change>", "its id, or the start of one")
    .action(run(async () => (await queues()).unskip));
  queue
    .command("stop")
    .description("end the queue once the current change has finished, and drop any merges")
    .argument("[queue]", "its id, if an earlier queue is being merged beside the open one")
    .option("--now", "pause the changes under way too")
    .action(run(async () => (await queues()).stop));
}
