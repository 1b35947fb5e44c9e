import type { Command } from "commander";
import type { Lazily } from "./parts.ts";

export function addWorkerCommand(program: Command, run: Lazily): void {
  program.commandsGroup("More than one machine:");
  program
    .command("worker")
    .description("take runs from Temporal and perform their steps here")
    .option("--slots <n>", "how many runs to take at once (default: agent.max_concurrent)")
    .option("--drain <time>", "how long steps under way may go on after SIGTERM", "10m")
    .action(run(async () => (await import("../commands/worker.ts")).worker));
}
