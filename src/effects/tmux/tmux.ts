import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { DroverError, errorCode } from "../../kernel/errors.ts";
import { lastLines } from "../process/output.ts";

const TIMEOUT_MS = 10_000;

/** One tmux server, known by its socket. */
export class Tmux {
  readonly socket: string;
  readonly #env: NodeJS.ProcessEnv;

  private constructor(socket: string, env: NodeJS.ProcessEnv) {
    this.socket = socket;
    this.#env = env;
  }

  /** The server that is named, or else the one that this process is inside. It never guesses at one. */
  static find(env: NodeJS.ProcessEnv, named?: string): Tmux | null {
    const socket = named ?? env.TMUX?.replace(/,\d+,-?\d+$/, "");
    return socket ? new Tmux(resolve(socket), env) : null;
  }

  run(args: readonly string[]): Promise<string> {
    return new Promise((done, fail) => {
      // To tmux, a word that ends in a semicolon ends the command.
      const words = args.map((word) => word.replace(/;$/, "\\;"));
      execFile(
        "tmux",
        ["-u", "-S", this.socket, ...words],
        { env: this.#env, timeout: TIMEOUT_MS },
        (error, stdout, stderr) => {
          if (!error) return done(stdout.replace(/\n$/, ""));
          const cause =
            errorCode(error) === "ENOENT"
              ? "tmux is not installed"
              : lastLines(stderr, 2) || "it did not answer";
          fail(
            new DroverError(
              "tmux_failed",
              `\`tmux ${args[0]}\` failed on ${this.socket}: ${cause}.`,
            ),
          );
        },
      );
    });
  }

  /** By its exact name, in any session. Tmux's own targets would match a longer name too. */
  async windowNamed(name: string): Promise<string | null> {
    const windows = await this.run(["list-windows", "-a", "-F", "#{window_id} #{window_name}"]);
    return (
      windows
        .split("\n")
        .find((line) => line.slice(line.indexOf(" ") + 1) === name)
        ?.split(" ")[0] ?? null
    );
  }
}
