import { afterAll, describe, test } from "vitest";
import { cleanRun, expectSameAfterKill, SCENARIOS, swept } from "../support/sweep.ts";

const cleanups = [];
afterAll(async () => {
  for (const cleanup of cleanups) await cleanup();
});

for (const [name, scenario] of Object.entries(SCENARIOS)) {
  const clean = await cleanRun(scenario, (cleanup) => cleanups.unshift(cleanup));

  describe.concurrent(`a change (${name}) resumes to the same result`, () => {
    test.for(swept(clean.points))("after SIGKILL at %s", async (point, { onTestFinished }) => {
      await expectSameAfterKill(scenario, clean, { point, finished: onTestFinished });
    });
  });
}
