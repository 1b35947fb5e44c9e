import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { packageFile } from "../src/adapters/files/package-file.ts";
import { inTurn, median, ratio, Sandpit, table, timedMs } from "./measure.ts";
import { startPostgres } from "./postgres.ts";
import type { Measured } from "./stepping.ts";

const ROUNDS = 3;
const STEPS = 10_000;
const CROWD = 500;

const STEPPER = fileURLToPath(new URL("stepper.js", import.meta.url));
const peer = (name: string): string => packageFile("bench", "peers", "dist", `${name}.js`);

/** Gives a way a new database each time. */
export function onSqlite(
  pit: Sandpit,
  argv: (path: string) => (string | number)[],
): () => Measured {
  return () => {
    const path = join(pit.dir, "steps.db");
    const measured = JSON.parse(pit.node(argv(path).map(String))) as Measured;
    rmSync(path);
    return measured;
  };
}

export const bareSteps = (pit: Sandpit, steps: number): (() => Measured) =>
  onSqlite(pit, (path) => [STEPPER, "bare", path, steps]);

export const typical = (runs: readonly Measured[], figure: keyof Measured): number =>
  median(runs.map((run) => run[figure] ?? 0));

/** Durable steps on the production host, beside the least that SQLite can do and beside its peers. */
export function steps(): void {
  const pit = new Sandpit();
  const postgres = startPostgres(packageFile(".cache", "postgresql"));
  const host = (...sizes: number[]): (() => Measured) =>
    onSqlite(pit, (path) => [STEPPER, "host", path, ...sizes]);
  try {
    const database = (): string => postgres.url(`run_${randomUUID().slice(0, 8)}`);
    const all = inTurn(ROUNDS, {
      Drover: host(STEPS),
      "Bare SQLite": bareSteps(pit, STEPS),
      "Drover, 100,000 steps": host(10 * STEPS),
      "LangGraph.js": onSqlite(pit, (path) => [peer("langgraph"), path, STEPS]),
      DBOS: (): Measured => JSON.parse(pit.node([peer("dbos"), database(), String(STEPS)])),
    });
    const crowd = host(STEPS, CROWD)();
    const rate = typical(all.Drover, "stepsPerSecond");
    table(
      ["", "Steps/s", "Drover ÷ this", "Bytes a step", "Peak MB"],
      Object.entries({ ...all, [`Drover, ${CROWD} runs at once`]: [crowd] }).map(([name, runs]) => [
        name,
        typical(runs, "stepsPerSecond"),
        ratio(rate, typical(runs, "stepsPerSecond")),
        typical(runs, "bytesPerStep"),
        typical(runs, "peakMb"),
      ]),
    );
    const share = (100 * (crowd.slowest ?? 0)).toFixed(1);
    console.log(`When the first of the ${CROWD} finished, the slowest was ${share}% done.\n`);
    resuming(pit);
  } finally {
    postgres.stop();
  }
}

function resuming(pit: Sandpit): void {
  const path = join(pit.dir, "long.db");
  // One short of a snapshot, which leaves the most to replay.
  pit.node([STEPPER, "host", path, String(10 * STEPS + 998)]);
  const { start, resume } = inTurn(9, {
    start: () => pit.bareStartMs(),
    resume: () => timedMs(() => pit.node([STEPPER, "resume", path])),
  });
  const ms = median(resume);
  console.log(
    `A new process resumes the long run in ${ms.toFixed(0)} ms, ${ratio(ms, median(start))} bare Node starts.\n`,
  );
}
