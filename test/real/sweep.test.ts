import { afterAll, describe, test } from "vitest";
import { cleanRun, expectSameAfterKill, middleVisit, SCENARIOS, swept } from "../support/sweep.ts";

const cleanups = [];
afterAll(async () => {
  for (const cleanup of cleanups) await cleanup();
});

for (const [name, scenario] of Object.entries(SCENARIOS)) {
  const clean = await cleanRun(scenario, (cleanup) => cleanups.unshift(cleanup));
  const isInKillTest = (point) =>
    scenario === SCENARIOS.light && point === middleVisit(clean.points, point.split("#")[0]);
  const points = swept(clean.points).filter((point) => !isInKillTest(point));

  describe.concurrent(`a change (${name}) resumes to the same result`, () => {
    test.for(points)("after SIGKILL at %s", async (point, { onTestFinished }) => {
      await expectSameAfterKill(scenario, clean, { point, finished: onTestFinished });
    });
  });
}
