import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { packageFile } from "../src/app/home.ts";
import type { Measured } from "./steps.ts";

const SIZES = [1000, 10_000, 100_000];
const ROUNDS = 3;
const STARTS = 30;

/** Extra certificates slow every start of Node, which would flatter the ratio. */
const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;

function node(...args: string[]): string {
  return execFileSync(process.execPath, args, { encoding: "utf8", env });
}

function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

/** The two take turns, so that a change in the machine's load meets both. */
function alternate<T>(rounds: number, first: () => T, second: () => T): [T[], T[]] {
  const pairs = Array.from({ length: rounds }, () => [first(), second()] as const);
  return [pairs.map(([it]) => it), pairs.map(([, it]) => it)];
}

function steps(way: string, count: number): Measured {
  return JSON.parse(node(fileURLToPath(new URL("steps.js", import.meta.url)), way, String(count)));
}

function startMs(...args: string[]): number {
  const began = performance.now();
  node(...args);
  return performance.now() - began;
}

console.log(`Node ${process.versions.node}, ${cpus().length} cores, ${cpus()[0]?.model}\n`);
console.log("| Steps | Bare steps/s | Host steps/s | Host ÷ bare | Bytes a step | Peak MB |");
console.log("|---|---|---|---|---|---|");
for (const size of SIZES) {
  const [bare, host] = alternate(
    ROUNDS,
    () => steps("bare", size),
    () => steps("host", size),
  );
  const of = (runs: Measured[], figure: keyof Measured): number =>
    Math.round(median(runs.map((run) => run[figure])));
  const [floor, rate] = [of(bare, "stepsPerSecond"), of(host, "stepsPerSecond")];
  const cells = [
    size,
    floor,
    rate,
    (rate / floor).toFixed(2),
    of(host, "bytesPerStep"),
    of(host, "peakMb"),
  ];
  console.log(`| ${cells.join(" | ")} |`);
}

const drover = packageFile("bin", "drover.js");
const [bareMs = 0, helpMs = 0] = alternate(
  STARTS,
  () => startMs("-e", "0"),
  () => startMs(drover, "--help"),
).map(median);
const ratio = (helpMs / bareMs).toFixed(1);
console.log(
  `\n--help takes ${helpMs.toFixed(0)} ms, ${ratio} times a bare Node start of ${bareMs.toFixed(0)} ms.`,
);
