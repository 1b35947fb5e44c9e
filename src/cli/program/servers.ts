import { Argument, type Command, InvalidArgumentError } from "commander";
import { FOR_AGENTS, type Lazily } from "./parts.ts";

export function addServerCommands(program: Command, run: Lazily): void {
  program.commandsGroup("Other ways in:");
  program
    .command("serve")
    .description("serve the dashboard and the HTTP API on this machine")
    .option("--port <n>", "0 takes any that is free (default: 7717, or any if that is taken)", port)
    .action(run(async () => (await import("../commands/serve.ts")).serve));
  program
    .command("mcp")
    .description("let your own agent operate Drover, as an MCP server on stdin and stdout")
    // Each tool that is called is then asked about.
    .action(run(async () => (await import("../commands/mcp.ts")).mcp, FOR_AGENTS));
  program
    .command("completion")
    .description("print the script that completes Drover's commands in a shell")
    .addArgument(new Argument("<shell>", "which shell").choices(["bash", "zsh", "fish"]))
    .action(run(async () => (await import("../commands/completion.ts")).script, FOR_AGENTS));
  // These two are for Drover's own use.
  program
    .command("__carry", { hidden: true })
    .argument("<id>")
    .action(run(async () => (await import("../commands/background.ts")).carry));
  program
    .command("__complete", { hidden: true })
    .argument("[words...]")
    .action(run(async () => (await import("../commands/completion.ts")).complete, FOR_AGENTS));
}

function port(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("It must be a whole number, from 0 to 65535.");
}
