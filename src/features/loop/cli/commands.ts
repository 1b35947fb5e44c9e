import { type Command, Option } from "commander";
import { FOR_AGENTS, type Lazily, noWait, repeated, runId } from "../../../cli/program/parts.ts";

const commands = (): Promise<typeof import("./loop.ts")> => import("./loop.ts");

export function addLoopCommands(program: Command, run: Lazily): void {
  program.commandsGroup("Work on a long goal:");
  const loop = program
    .command("loop")
    .description("an executor, a supervisor and scouts, until a goal is met");
  loop
    .command("start")
    .description("work in verified rounds until the goal's commands pass")
    .argument("<goal...>", "the goal, - to read it from stdin, or a loop file")
    .addOption(repeated("--verify <cmd>", "passes once the goal is met; repeat for more"))
    .option("--rounds <n>", "stop to ask after this many rounds (default: 100)")
    .option("--cold", "give every round a new conversation")
    .option("--agent <name>", "the agent for every node")
    .option("--cheap <model>", "the model of the executor and the scout")
    .option("--strong <model>", "the model of the supervisor")
    .option("--check <cmd>", "the repository's check, which every gate also runs")
    .option("--setup <cmd>", "what readies a fresh checkout")
    .option("--base <ref>", "start from here (default: the fetched default branch)")
    .option("--include-dirty", "bring your uncommitted edits")
    .addOption(
      new Option("--local", "finish on a local branch, and push nothing").conflicts("push"),
    )
    .option("--push", "let Drover push and open pull requests here, now and from now on")
    .addOption(noWait())
    .action(run(async () => (await commands()).start));
  loop
    .command("validate")
    .description("report everything that is wrong with loop files")
    .argument("<file...>", "loop files")
    .action(run(async () => (await commands()).validate, FOR_AGENTS));
  loop
    .command("steer")
    .description("tell a loop something, which it reads before its next round")
    .addArgument(runId())
    .argument("<text...>", "what to tell it, or - to read stdin")
    .option("--standing", "keep it as policy for every later round")
    .action(run(async () => (await commands()).steer));
}
