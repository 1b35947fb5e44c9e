import { ratio, table } from "./measure.ts";
import { CHANGES, checksIn, describeSleeps, PARALLEL, SleepingQueue } from "./night-queue.ts";

const SLEEPS = { check: 6 };

/** `queue merge` of independent changes that all pass. A queue that runs one at a time proves none ahead. */
export function landing(): void {
  const [inTurn, ahead] = [land(1), land(PARALLEL)];
  console.log(`${CHANGES} changes, on the local forge. Sleeps: ${describeSleeps(SLEEPS)}.\n`);
  table(
    ["Proofs", "Suite runs", "Time, ms", "÷ in turn"],
    [
      ["In turn", inTurn.checks, inTurn.ms, ""],
      [`Ahead, ${PARALLEL} at once`, ahead.checks, ahead.ms, ratio(ahead.ms, inTurn.ms)],
    ],
  );
}

function land(parallel: number): { ms: number; checks: number } {
  const queue = new SleepingQueue("--quick");
  const before = queue.timed("start", "--parallel", String(parallel));
  queue.sleepFor(SLEEPS);
  const { ms, slept } = queue.timed("merge");
  const checked = checksIn([...before.slept, ...slept]).map(({ files }) => files.toSorted().join());
  const unchecked = queue.ids.filter(
    (_, at) =>
      !checked.includes(
        queue.ids
          .slice(0, at + 1)
          .map((id) => `${id}.txt`)
          .sort()
          .join(),
      ),
  );
  const landed = Number(queue.pit.sh("git rev-list --count HEAD")) - 1;
  if (landed !== CHANGES || unchecked.length > 0)
    throw new Error(`${landed} changes landed, and ${unchecked.length} of those were not checked.`);
  return { ms, checks: checksIn(slept).length };
}
