import { Command } from "commander";
import { packageVersion } from "../app/home.ts";
import { KINDS } from "../features/all.ts";
import type { Lazily } from "./program/parts.ts";
import { addRunCommands } from "./program/runs.ts";
import { addServerCommands } from "./program/servers.ts";
import { addSetupCommands } from "./program/setup.ts";
import { addWorkerCommand } from "./program/worker.ts";

/** `writeOut` is given the help or the version, when one is asked for. */
export function buildProgram(run: Lazily, writeOut: (text: string) => void = () => {}): Command {
  const program = new Command("drover")
    .description("Runs coding agents unattended: one sentence becomes a reviewed, checked branch.")
    .version(packageVersion())
    .option("--repo <dir>", "act on the repository at this folder")
    .option("--json", "print one JSON document on stdout, and progress on stderr")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeOut, outputError: () => {} })
    .exitOverride()
    .addHelpText("after", '\nStart with `drover demo`, then `drover do "what you want changed"`.');
  for (const kind of KINDS) kind.commands?.(program, run);
  addRunCommands(program, run);
  addServerCommands(program, run);
  addWorkerCommand(program, run);
  addSetupCommands(program, run);
  return program.helpCommand("help [command]", "say what a command does, and list its flags");
}
