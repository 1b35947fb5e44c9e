import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { DroverError, errorCode } from "../../kernel/errors.ts";
import { lastLines } from "../process/output.ts";

const TIMEOUT_MS = 10_000;
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

interface Options {
  readonly stdin?: string;
  readonly signal?: AbortSignal;
  /** Zero is no limit. */
  readonly timeoutMs?: number;
}

/** Tmux expands `#(…)` in a window's name and in its folder, and would run what is inside. */
export const literal = (text: string): string => text.replaceAll("#", "##");

/** One tmux server, known by its socket. */
export class Tmux {
  readonly socket: string;
  readonly #env: NodeJS.ProcessEnv;

  constructor(socket: string, env: NodeJS.ProcessEnv) {
    this.socket = socket;
    this.#env = env;
  }

  /** The server that is named, or else the one that this process is inside. It never guesses at one. */
  static find(env: NodeJS.ProcessEnv, named?: string): Tmux | null {
    const socket = named ?? env.TMUX?.replace(/,\d+,-?\d+$/, "");
    return socket ? new Tmux(resolve(socket), env) : null;
  }

  run(args: readonly string[], options: Options = {}): Promise<string> {
    return this.batch([args], options);
  }

  /** Several commands in one call. The first that fails ends it. */
  batch(commands: readonly (readonly string[])[], options: Options = {}): Promise<string> {
    const { stdin, signal, timeoutMs = TIMEOUT_MS } = options;
    // To tmux, a word that ends in a semicolon ends the command.
    const words = commands.flatMap((args) => [";", ...args.map((it) => it.replace(/;$/, "\\;"))]);
    return new Promise((done, fail) => {
      const child = execFile(
        "tmux",
        ["-u", "-S", this.socket, ...words.slice(1)],
        { env: this.#env, timeout: timeoutMs, maxBuffer: MAX_OUTPUT_BYTES, signal },
        (error, stdout, stderr) => {
          if (!error) return done(stdout.replace(/\n$/, ""));
          const cause =
            errorCode(error) === "ENOENT"
              ? "tmux is not installed"
              : lastLines(stderr, 2) || "it did not answer";
          const message = `\`tmux ${commands[0]?.[0]}\` failed on ${this.socket}: ${cause}.`;
          fail(new DroverError("tmux_failed", message));
        },
      );
      child.stdin?.on("error", () => {}).end(stdin);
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
