import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { instantAgent } from "./agent.ts";
import { DROVER, Sandpit, timedMs } from "./measure.ts";

export const CHANGES = 12;
export const PARALLEL = 4;

/** Shorter sleeps are cheaper to try, and give Drover's own time a larger share. */
const SCALE = Number(process.env.SLEEP_SCALE ?? 1);

/** In seconds. A step that is not listed takes no time. */
export type Sleeps = Readonly<Record<string, number>>;

/** One sleep that was really performed. */
export interface Slept {
  /** An agent's step, or `check`. */
  readonly step: string;
  readonly run: string;
  /** For a check, the files that changes have added to what it ran on. */
  readonly files: readonly string[];
  readonly ms: number;
}

/** Sleeps for as long as the step's file says, and notes how long that took. The sandbox lets both write there. */
const nap = (step: string): string => String.raw`at=$(date +%s%3N)
sleep "$(cat "$HOME/.cache/sleeps/${step}" 2>/dev/null || echo 0)"
echo "${step} $DROVER_RUN $(($(date +%s%3N) - at))" $(ls | grep '\.txt$') >> "$HOME/.cache/slept"`;

/** A queue of independent changes, whose agent and check only sleep. It needs GNU date. */
export class SleepingQueue {
  readonly pit = new Sandpit({ "README.md": "A project.\n", "check.sh": nap("check") });
  readonly ids: readonly string[];

  constructor(...flags: string[]) {
    const agent = instantAgent('echo done > "$DROVER_RUN.txt"').at(-1);
    const config = {
      check: "sh check.sh",
      agent: { session: "sleeper" },
      providers: { sleeper: { command: ["sh", "-c", `${nap("$DROVER_STEP")}\n${agent}`] } },
    };
    this.pit.write("home/config.yaml", JSON.stringify(config));
    this.sleepFor({});
    const list = Array.from({ length: CHANGES }, (_, n) => `- Add file ${n}\n`).join("");
    const add = ["queue", "add", "--json", "--from", this.pit.write("list.md", list), ...flags];
    this.ids = (JSON.parse(this.pit.node([DROVER, ...add])) as { ids: string[] }).ids;
  }

  sleepFor(sleeps: Sleeps): void {
    for (const [step, seconds] of Object.entries({ check: 0, ...sleeps }))
      this.pit.write(`.cache/sleeps/${step}`, String(seconds * SCALE));
  }

  /** Runs `drover queue …` to its end. */
  timed(...args: string[]): { ms: number; slept: Slept[] } {
    const log = join(this.pit.dir, ".cache/slept");
    rmSync(log, { force: true });
    const ms = timedMs(() => this.pit.node([DROVER, "queue", ...args, "--yes"]));
    const slept = readFileSync(log, "utf8")
      .trim()
      .split("\n")
      .map((line): Slept => {
        const [step = "", run = "", took, ...files] = line.split(" ");
        return { step, run, files, ms: Number(took) };
      });
    return { ms, slept };
  }
}

export const checksIn = (slept: readonly Slept[]): Slept[] =>
  slept.filter(({ step }) => step === "check");

export const describeSleeps = (sleeps: Sleeps): string =>
  Object.entries(sleeps)
    .map(([step, seconds]) => `${step} ${Number((seconds * SCALE).toFixed(2))} s`)
    .join(", ");
