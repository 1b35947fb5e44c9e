import { type Command, Option } from "commander";
import { FOR_AGENTS, type Lazily, socket } from "../../../cli/program/parts.ts";
import { UNIT_FORMATS } from "../operator/unit.ts";
import { addFleetCommands } from "./commands.ts";

const operators = (): Promise<typeof import("./operator.ts")> => import("./operator.ts");

export function addOperatorCommands(program: Command, run: Lazily): void {
  const operator = program
    .command("operator")
    .description("keep runs going with no terminal open, and watch the fleet");
  operator
    .command("open", { isDefault: true })
    .description("start it or join it; in tmux, in the window named operator")
    .addOption(socket())
    .action(run(async () => (await operators()).open));
  operator
    .command("start")
    .description("run it here")
    .option("--detach", "run it in the background")
    .addOption(socket())
    .action(run(async () => (await operators()).start));
  operator
    .command("stop")
    .description("stop it. Its runs go on when it starts again")
    .addOption(socket())
    .action(run(async () => (await operators()).stop));
  operator
    .command("status")
    .description("say whether it runs, and what it has under way")
    .addOption(socket())
    .action(run(async () => (await operators()).status, FOR_AGENTS));
  operator
    .command("unit")
    .description("print a service that keeps it running")
    .addOption(new Option("--format <format>", "default: this system's").choices(UNIT_FORMATS))
    .action(run(async () => (await operators()).unit, FOR_AGENTS));
  addFleetCommands(program, operator, run);
}
