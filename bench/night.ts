import { ratio, table } from "./measure.ts";
import {
  CHANGES,
  checksIn,
  describeSleeps,
  PARALLEL,
  SleepingQueue,
  type Slept,
} from "./night-queue.ts";

const SLEEPS = { intake: 3, plan: 3, apply: 10, review: 4, check: 5 };

/** A night of independent changes, against the least time in which its sleeps could have been slept. */
export function night(): void {
  const queue = new SleepingQueue();
  queue.sleepFor(SLEEPS);
  const { ms, slept } = queue.timed("start", "--parallel", String(PARALLEL));
  const checks = checksIn(slept);
  const ideal = idealMs(slept, queue.ids);
  console.log(`${CHANGES} changes, ${PARALLEL} at once. Sleeps: ${describeSleeps(SLEEPS)}.\n`);
  table(
    ["Turns", "Suite runs", "Suite runs needed", "Ideal, ms", "Drover, ms", "Drover ÷ ideal"],
    [[slept.length - checks.length, checks.length, CHANGES + 1, ideal, ms, ratio(ms, ideal)]],
  );
}

/**
 * The base is checked once, before any turn. Then no place is ever empty: each change needs its turns
 * and one check, one after another. Any further run of the check counts against Drover.
 */
function idealMs(slept: readonly Slept[], ids: readonly string[]): number {
  const sum = (all: readonly number[]): number => all.reduce((total, ms) => total + ms, 0);
  const checkMs = Math.min(...checksIn(slept).map(({ ms }) => ms));
  const changes = ids.map((id) => {
    const turns = slept.filter(({ run, step }) => run === id && step !== "check");
    return checkMs + sum(turns.map(({ ms }) => ms));
  });
  return checkMs + Math.max(sum(changes) / PARALLEL, ...changes);
}
