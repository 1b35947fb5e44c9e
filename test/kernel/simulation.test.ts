import { setImmediate as tick } from "node:timers/promises";
import { expect, test } from "vitest";
import { DroverError } from "../../src/kernel/errors.ts";
import { timer } from "../../src/kernel/waits.ts";
import { seeded } from "../support/simulation.ts";
import { summaryOf, toyJournal } from "../support/toys.ts";

/** A random graph on the real host, with a fake clock, delays, faults and deaths around commits. */
async function simulateHost(seed) {
  const { chance, pick } = seeded(seed);
  const nodes = [];
  for (let index = 0; index < 12; index++) {
    const after = nodes.filter(() => chance(0.25)).map(({ key }) => key);
    const wait = timer.owe(`n${index}`, {
      untilMs: pick([1, 3, 6]),
      reason: { code: "clock", message: "Soon." },
    });
    nodes.push({ ...(chance(0.15) ? wait : { key: `n${index}` }), after });
  }
  const outside = [];
  let life = 0;
  const troubled = (p) => life < 6 && chance(p);
  const handler = {
    async perform(_, { key }) {
      for (let delay = pick([0, 1, 2, 5]); delay > 0; delay--) await tick();
      if (troubled(0.05)) throw new DroverError("flaky", "Before the effect.");
      outside.push(key);
      if (troubled(0.05)) throw new DroverError("flaky", "After the effect.");
      return "ok";
    },
    recover: async (_, { key }) =>
      outside.includes(key) ? { found: "done", value: "ok" } : { found: "absent" },
  };
  const faultPoint = (name) => {
    if (name.startsWith("commit.") && troubled(0.1)) throw new DroverError("died", "Died.");
  };

  const journal = toyJournal();
  await journal.host().start({ id: "run", kind: "graph", params: nodes });
  for (; life < 8; life++) {
    const host = journal.host(handler, { faultPoint, now: () => life });
    await host.drive("run", { command: { type: "resume" }, skipTimers: true }).catch((error) => {
      expect(error.code).toBe("died");
    });
    const { status, reason } = await summaryOf(host, "run");
    expect(status === "succeeded" || reason.code).toBeTruthy();
  }
  return { nodes, outside, summary: await summaryOf(journal.host(), "run") };
}

test.each(Array.from({ length: 25 }, (_, seed) => seed))(
  "seed %i ends once the faults stop, with each effect done once and in order",
  async (seed) => {
    const { nodes, outside, summary } = await simulateHost(seed);
    expect(summary.status).toBe("succeeded");
    const work = nodes.filter(({ kind }) => !kind);
    expect([...outside].sort()).toEqual(work.map(({ key }) => key).sort());
    for (const { key, after } of work) {
      for (const earlier of after)
        expect(outside.indexOf(earlier)).toBeLessThan(outside.indexOf(key));
    }
  },
);

test("one seed gives one trace", async () => {
  expect((await simulateHost(7)).outside).toEqual((await simulateHost(7)).outside);
});
