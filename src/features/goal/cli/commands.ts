import type { Command } from "commander";
import { type Lazily, noWait, repeated } from "../../../cli/program/parts.ts";
import { invariant } from "../../../kernel/errors.ts";
import { onCleanBase, withLanes, withQuick } from "../../change/cli/commands.ts";

const goals = (): Promise<typeof import("./plan.ts")> => import("./plan.ts");

export function addGoalCommands(program: Command, run: Lazily): void {
  const queue = program.commands.find((it) => it.name() === "queue");
  invariant(queue, "the queue's commands are declared first");
  withQuick(withLanes(onCleanBase(queue.command("plan"))))
    .description("have a goal cut into changes, and put them on the queue once you accept them")
    .argument("<goal...>", "what should exist; a file, #ISSUE or a Linear id; or - to read stdin")
    .addOption(
      repeated("--with-repo <dir>", "another repository that it may change; repeat for more"),
    )
    .option("-y, --yes", "accept the plan unseen")
    .addOption(noWait())
    .action(run(async () => (await goals()).plan));
  queue
    .command("edit")
    .description("edit a plan that waits for you, in your editor")
    .argument("<goal>", "its id, or the start of one")
    .option("--from <file>", "take the plan from this YAML or JSON file; - reads stdin")
    .action(run(async () => (await goals()).edit));
}
