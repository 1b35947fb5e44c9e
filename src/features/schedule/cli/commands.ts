import { Command } from "commander";
import type { Lazily } from "../../../cli/program/parts.ts";
import { starting, withLanes, withQuick } from "../../change/cli/commands.ts";

const schedules = (): Promise<typeof import("./schedule.ts")> => import("./schedule.ts");

/** Those of `do` that still make sense at a later time. */
const TERMS = ["agent", "model", "effort", "check", "setup", "base", "local", "push"];

export function addScheduleCommands(program: Command, run: Lazily): void {
  const schedule = program
    .command("schedule")
    .description("repeat a request on a cron line; the operator starts each change");
  schedule
    .command("list", { isDefault: true })
    .description("list the schedules, with their next times")
    .action(run(async () => (await schedules()).list));
  const add = schedule
    .command("add")
    .description("start a change for a request at each time, unless the last is unmerged")
    .argument("<name>")
    .argument("<text...>", "what to change; or - to read stdin")
    .requiredOption("--cron <line>", 'when, such as "0 3 * * mon" or @daily')
    .option("--time-zone <zone>", "such as Europe/Berlin (default: this machine's, as it is now)")
    .action(run(async () => (await schedules()).add));
  for (const option of starting(new Command()).options)
    if (TERMS.includes(option.name())) add.addOption(option);
  withQuick(withLanes(add));
  schedule
    .command("remove")
    .description("remove a schedule. Its changes go on")
    .argument("<name>")
    .action(run(async () => (await schedules()).remove));
}
