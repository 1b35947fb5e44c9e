import { cpus } from "node:os";
import { chain } from "./chain.ts";
import { changes } from "./change.ts";
import { dashboard } from "./dashboard.ts";
import { fleet } from "./fleet.ts";
import { landing } from "./landing.ts";
import { lanes } from "./lanes.ts";
import { night } from "./night.ts";
import { review } from "./review.ts";
import { start } from "./start.ts";
import { steps } from "./steps.ts";
import { proofCost, strength } from "./strength.ts";
import { visits } from "./visits.ts";
import { workers } from "./workers.ts";

// `npm run bench` runs the usual ones, and `npm run bench -- NAME…` those that it names.

type Benchmarks = Record<string, () => unknown>;

const USUAL: Benchmarks = {
  steps,
  visits,
  changes,
  lanes,
  start,
  dashboard,
  review,
  fleet,
  night,
  landing,
  workers,
};

const ALL: Benchmarks = {
  ...USUAL,
  loop: () => import("./loop.ts"),
  chain,
  strength,
  "proof-cost": proofCost,
};

const named = process.argv.slice(2);
const unknown = named.find((name) => !Object.hasOwn(ALL, name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". They are: ${Object.keys(ALL).join(", ")}.`);
  process.exit(2);
}
console.log(`Node ${process.versions.node}, ${cpus().length} cores, ${cpus()[0]?.model}\n`);
for (const name of named.length > 0 ? named : Object.keys(USUAL)) {
  console.log(`## ${name}\n`);
  await ALL[name]?.();
}
