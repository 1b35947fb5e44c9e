import { type ChildProcessWithoutNullStreams, execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";
import { resolve } from "node:path";
import { shellWord } from "../../kernel/text.ts";
import { platform } from "../platform/current.ts";
import { signal } from "./tags.ts";

// Node starts a program by forking itself, which costs three times what a short git command does,
// and a change runs a hundred of those. So a small shell is kept, and starts them.

const IDLE_MS = 1000;
const MAX_BYTES = 2 ** 29;

/** These differ from call to call. Any other variable is the shell's own, and so is never quoted or parsed. */
const PER_CALL = /^(GIT|DROVER_TAG)_\w+$/;

export interface Launch {
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly stdin?: string | undefined;
  readonly signal?: AbortSignal | undefined;
  readonly timeoutMs: number;
}

/** `unstarted` is that the folder or the program is missing. */
export type Ended =
  | { readonly code: number; readonly stdout: string; readonly stderr: string }
  | "unstarted"
  | "killed";

const idle = new Map<string, Set<Shell>>();

/** Runs a short-lived program to its end. What it leaves running must not write to its output. */
export async function launch(asked: Launch): Promise<Ended> {
  const { argv, cwd, env, stdin } = asked;
  if (asked.signal?.aborted) return "killed";
  if (stdin !== undefined) return direct(asked);
  const set = Object.entries(env).flatMap(([name, value]) =>
    value === undefined ? [] : { name, value },
  );
  const own = Object.fromEntries(
    set.filter((it) => !PER_CALL.test(it.name)).map((it) => [it.name, it.value]),
  );
  const passed = set
    .filter((it) => PER_CALL.test(it.name))
    .map((it) => `${it.name}=${shellWord(it.value)}`);
  const script = `if cd -P ${shellWord(resolve(cwd))} 2>/dev/null && hash -r && command -v ${shellWord(argv[0] ?? "")} >/dev/null
then ${[...passed, ...argv.map(shellWord)].join(" ")} </dev/null; set -- $?; else set -- unstarted; fi; cd /`;
  if (script.includes("\0")) throw new TypeError("A program's arguments cannot hold a NUL.");
  const key = JSON.stringify(own);
  const [waiting] = idle.get(key) ?? [];
  return (waiting ?? new Shell(key, own)).run(script, asked);
}

/** A shell's input is its script, so a program that is given text of its own is started by Node. */
function direct({
  argv: [program = "", ...words],
  stdin,
  timeoutMs,
  ...options
}: Launch): Promise<Ended> {
  return new Promise((settle) => {
    const how = { ...options, maxBuffer: MAX_BYTES, timeout: timeoutMs };
    const child = execFile(program, words, how, (error, stdout, stderr) => {
      if (error?.code === "ENOENT") settle("unstarted");
      else if (error?.signal || error?.name === "AbortError") settle("killed");
      else settle({ code: error ? Number(error.code) : 0, stdout, stderr });
    });
    child.stdin?.on("error", () => {}).end(stdin);
  });
}

class Shell {
  readonly #key: string;
  readonly #id = randomUUID();
  /** It ends each command's output. No program is told it. */
  readonly #mark = randomUUID();
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #gone: Promise<"killed">;
  #timer: NodeJS.Timeout | undefined;

  constructor(key: string, env: NodeJS.ProcessEnv) {
    this.#key = key;
    this.#child = spawn("/bin/sh", { cwd: "/", env: { ...env, DROVER_LAUNCHER: this.#id } });
    this.#gone = new Promise((settle) => {
      for (const event of ["exit", "error"]) this.#child.once(event, () => settle(this.#retire()));
    });
    // Ctrl-C ends the program that it runs, and leaves it ready for what Drover asks on its way out.
    this.#child.stdin.on("error", () => {}).write("trap : INT TERM\n");
  }

  async run(script: string, { signal: abort, timeoutMs }: Launch): Promise<Ended> {
    this.#setIdle(false);
    const kill = (): void => this.#kill();
    abort?.addEventListener("abort", kill);
    this.#timer = setTimeout(kill, timeoutMs);
    const { stdin, stdout, stderr } = this.#child;
    const output = Promise.all(
      [stdout, stderr].map((stream) => this.#readToMark(stream as Socket)),
    );
    const mark = `printf '%9s%s' "$1" ${this.#mark}`;
    stdin.write(`${script}; ${mark}; ${mark} >&2\n`);
    const ended = await Promise.race([output, this.#gone]);
    abort?.removeEventListener("abort", kill);
    if (ended === "killed" || this.#child.killed) return "killed";
    this.#setIdle(true);
    const [out = "", err = ""] = ended;
    const status = out.slice(-9).trim();
    if (status === "unstarted") return status;
    // A shell gives 128 and the signal's number. Git itself exits with 128, 129 and 255.
    const code = Number(status);
    return code > 129 && code < 193
      ? "killed"
      : { code, stdout: out.slice(0, -9), stderr: err.slice(0, -9) };
  }

  #readToMark(stream: Socket): Promise<string> {
    const chunks: Buffer[] = [];
    let [bytes, tail] = [0, ""];
    return new Promise((settle) => {
      const take = (chunk: Buffer): void => {
        chunks.push(chunk);
        bytes += chunk.length;
        tail = (tail + chunk.subarray(-this.#mark.length).toString("latin1")).slice(
          -this.#mark.length,
        );
        if (bytes > MAX_BYTES) this.#kill();
        else if (tail === this.#mark) {
          stream.off("data", take);
          settle(Buffer.concat(chunks, bytes - this.#mark.length).toString());
        }
      };
      stream.on("data", take);
    });
  }

  /** One that is idle keeps no process alive. */
  #setIdle(isIdle: boolean): void {
    const { stdin, stdout, stderr } = this.#child;
    for (const it of [this.#child, ...([stdin, stdout, stderr] as Socket[])])
      isIdle ? it.unref() : it.ref();
    clearTimeout(this.#timer);
    const others = idle.get(this.#key) ?? new Set();
    if (isIdle) {
      idle.set(this.#key, others.add(this));
      this.#timer = setTimeout(() => this.#retire(), IDLE_MS).unref();
    } else if (others.delete(this) && others.size === 0) idle.delete(this.#key);
  }

  #retire(): "killed" {
    this.#setIdle(false);
    const { stdin, stdout, stderr } = this.#child;
    for (const stream of [stdin, stdout, stderr]) stream.destroy();
    return "killed";
  }

  /** The shell goes first, so that it starts nothing after the search. */
  #kill(): void {
    this.#child.kill("SIGKILL");
    for (const pid of platform.processesWith(`DROVER_LAUNCHER=${this.#id}`)) signal(pid, "SIGTERM");
  }
}
