import { Command } from "commander";
import { packageVersion } from "../app/home.ts";
import { addChangeCommands } from "../features/change/cli/commands.ts";
import { addOperatorCommands } from "../features/fleet/cli/operator-commands.ts";
import { addGenerateCommands } from "../features/generate/cli/commands.ts";
import { addLoopCommands } from "../features/loop/cli/commands.ts";
import { addProofCommand } from "../features/proof/cli/commands.ts";
import { addQueueCommands } from "../features/queue/cli/commands.ts";
import { addWorkflowCommands } from "../features/workflow/cli/commands.ts";
import { type Lazily, offeringTrust } from "./program/parts.ts";
import { addRunCommands } from "./program/runs.ts";
import { addServerCommands } from "./program/servers.ts";
import { addSetupCommands } from "./program/setup.ts";
import { addWorkerCommand } from "./program/worker.ts";

/** `writeOut` is given the help or the version, when one is asked for. */
export function buildProgram(given: Lazily, writeOut: (text: string) => void = () => {}): Command {
  const run = offeringTrust(given);
  const program = new Command("drover")
    .description("Runs coding agents unattended: one sentence becomes a reviewed, checked branch.")
    .version(packageVersion())
    .option("--repo <dir>", "act on the repository at this folder")
    .option("--json", "print one JSON document on stdout, and progress on stderr")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeOut, outputError: () => {} })
    .exitOverride()
    .addHelpText("after", '\nStart with `drover demo`, then `drover do "what you want changed"`.');
  addChangeCommands(program, run);
  addProofCommand(program, run);
  addQueueCommands(program, run);
  addOperatorCommands(program, run);
  addWorkflowCommands(program, run);
  addLoopCommands(program, run);
  addGenerateCommands(program, run);
  addRunCommands(program, run);
  addServerCommands(program, run);
  addWorkerCommand(program, run);
  addSetupCommands(program, run);
  return program.helpCommand("help [command]", "say what a command does, and list its flags");
}
