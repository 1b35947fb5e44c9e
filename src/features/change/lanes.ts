import { roundUsd } from "../../steps/usage.ts";
import { LANES, type Lane } from "./machine/state.ts";

/** The most tasks in each size of plan. */
const BUCKETS = [5, 8, 12, Number.POSITIVE_INFINITY];
const THRESHOLDS = [3, 5, 8, 12];

/** One change. Whatever is not known of it is null. */
export interface Row {
  readonly name: string;
  readonly tasks: number | null;
  readonly reviewFailures: number;
  readonly hasPr: boolean;
  /** The lane that it is recorded to have taken. */
  readonly lane: Lane | null;
  readonly durationMs: number | null;
  readonly costUsd: number | null;
  /** What of it could not be read. */
  readonly problem: string | null;
}

interface Tally {
  readonly changes: number;
  readonly reworked: number;
}

/** What `stats` prints. Scripts read it, so it only ever gains fields. */
export interface Stats {
  readonly changes: number;
  readonly withTaskCount: number;
  readonly threshold: number;
  readonly lightEligible: number;
  readonly lightWithoutRework: number;
  /** Of those without rework. */
  readonly lightWithPr: number;
  readonly buckets: readonly (Tally & {
    label: string;
    minTasks: number;
    maxTasks: number | null;
  })[];
  /** What the light lane would take at each. */
  readonly thresholds: readonly (Tally & { maxTasks: number })[];
  /** A change with no recorded lane counts in the one that its plan's size would choose. */
  readonly lanes: readonly (Tally & {
    lane: Lane;
    timed: number;
    medianDurationMs: number | null;
    priced: number;
    medianCostUsd: number | null;
  })[];
  readonly rows: readonly Row[];
}

export function analyse(rows: readonly Row[], threshold: number): Stats {
  const sized = (least: number, most: number): Row[] =>
    rows.filter(({ tasks }) => tasks !== null && tasks >= least && tasks <= most);
  const light = sized(1, threshold);
  const clean = light.filter(({ reviewFailures }) => reviewFailures === 0);
  const laneOf = ({ lane, tasks }: Row): Lane | null =>
    lane ?? (tasks === null ? null : tasks <= threshold ? "light" : "full");
  return {
    changes: rows.length,
    withTaskCount: rows.filter(({ tasks }) => tasks !== null).length,
    threshold,
    lightEligible: light.length,
    lightWithoutRework: clean.length,
    lightWithPr: clean.filter(({ hasPr }) => hasPr).length,
    buckets: BUCKETS.map((most, index) => {
      const minTasks = (BUCKETS[index - 1] ?? 0) + 1;
      const maxTasks = Number.isFinite(most) ? most : null;
      const range = maxTasks === null ? `${minTasks}+` : `${minTasks}-${most}`;
      return {
        label: index === 0 ? `≤${most}` : range,
        minTasks,
        maxTasks,
        ...tally(sized(minTasks, most)),
      };
    }),
    thresholds: [...new Set([...THRESHOLDS, threshold])]
      .sort((a, b) => a - b)
      .map((maxTasks) => ({ maxTasks, ...tally(sized(1, maxTasks)) })),
    lanes: LANES.map((lane) => {
      const own = rows.filter((row) => laneOf(row) === lane);
      const times = own.flatMap(({ durationMs }) => durationMs ?? []);
      const costs = own.flatMap(({ costUsd }) => costUsd ?? []);
      const cost = median(costs);
      return {
        ...{ lane, ...tally(own), timed: times.length, medianDurationMs: median(times) },
        ...{ priced: costs.length, medianCostUsd: cost && roundUsd(cost) },
      };
    }),
    rows,
  };
}

function tally(rows: readonly Row[]): Tally {
  return {
    changes: rows.length,
    reworked: rows.filter(({ reviewFailures }) => reviewFailures > 0).length,
  };
}

function median(values: readonly number[]): number | null {
  const sorted = values.toSorted((a, b) => a - b);
  const [low, high] = [
    sorted[Math.floor((sorted.length - 1) / 2)],
    sorted[Math.floor(sorted.length / 2)],
  ];
  return low === undefined || high === undefined ? null : (low + high) / 2;
}
