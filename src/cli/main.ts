import { resolve } from "node:path";
import { type Command, CommanderError } from "commander";
import { explain, InputError } from "../kernel/errors.ts";
import { EXIT, Invocation } from "./invocation.ts";
import { buildProgram } from "./program.ts";

async function main(argv: readonly string[]): Promise<number> {
  let exitCode: number = EXIT.succeeded;
  const program = buildProgram((load) => async (...args) => {
    const { repo = ".", json = false } = program.opts<{ repo?: string; json?: boolean }>();
    const invocation = new Invocation({ cwd: resolve(repo), env: process.env }, json);
    exitCode = await (await load())(invocation, ...(args as never[]));
  });
  try {
    await program.parseAsync(argv.length > 0 ? argv : ["--help"], { from: "user" });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return EXIT.succeeded;
    const failure = error instanceof CommanderError ? usageError(error, program) : error;
    if (process.env.DROVER_DEBUG) console.error(failure);
    new Invocation({ cwd: ".", env: process.env }, argv.includes("--json")).fail(explain(failure));
    return failure instanceof InputError ? EXIT.usage : EXIT.failed;
  }
}

function usageError(error: CommanderError, program: Command): InputError {
  const name = program.commands.find((command) => command.name() === program.args[0])?.name();
  const cause =
    error.code === "commander.help"
      ? "a subcommand is needed"
      : error.message.replace(/^error: /, "");
  return new InputError("usage", `${cause}\nSee \`drover ${name ? `${name} ` : ""}--help\`.`);
}

// A reader that has gone away, as `head` does, must not stop a run.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
// If all work ends and `main` has not, that must not read as success.
process.exitCode = EXIT.failed;
void main(process.argv.slice(2)).then((code) => {
  process.exitCode = code;
});
