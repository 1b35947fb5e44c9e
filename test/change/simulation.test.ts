import { join } from "node:path";
import { runInNewContext } from "node:vm";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { deliveryAfter } from "../../src/features/change/machine/evolve-delivery.ts";
import { changeMachine } from "../../src/features/change/machine/machine.ts";
import { beginRun, evolveRun } from "../../src/kernel/run.ts";
import { ROOT } from "../support/scratch.ts";
import { deadEndsOf, expectSoundShipping } from "../support/shipping.ts";
import { simulate } from "../support/simulation.ts";
import { SWEEPS_ALL } from "../support/sweep.ts";

const seeds = (length) => Array.from({ length }, (_, seed) => seed);

test("whatever goes wrong, a change ends, and ships only what was checked and reviewed", () => {
  for (const seed of seeds(400)) {
    const { summary, world, answered, events } = simulate(seed);
    const label = `seed ${seed}`;
    expect(summary.status, label).toBe("succeeded");
    expect(new Set(answered).size, label).toBe(answered.length);
    expect(events.filter(({ type }) => type === "lane.chosen").length, label).toBe(1);
    const entries = events.filter(({ changes }) => changes?.review === "active");
    expect(summary.change.reviewIterations, label).toBe(entries.length);
    if (summary.reason?.code === "no_change_needed") continue;
    const shipped = world.commits.at(-1);
    expect([world.passed.has(shipped), world.reviewed.has(shipped)], label).toEqual([true, true]);
  }
});

test("whatever a person does to the stages, one is active at most, and success means a passed check", () => {
  for (const seed of seeds(400)) {
    const { summary, world, states } = simulate(seed, { meddling: true });
    const label = `seed ${seed}`;
    expect(["succeeded", "cancelled"], label).toContain(summary.status);
    const active = ({ run }) =>
      Object.values(run.state.own.progress).filter((it) => it === "active").length;
    expect(Math.max(...states.map(active)), label).toBeLessThanOrEqual(1);
    if (summary.status === "succeeded" && !summary.reason)
      expect(world.passed, label).toContain(world.commits.at(-1));
  }
});

test("on a forge, whatever people and services do, only proved code is pushed, and only what was approved is merged, once", () => {
  const endings = new Set();
  for (const seed of [...seeds(150), 995]) {
    const trace = simulate(seed, { hosted: true, meddling: seed % 3 === 0 });
    endings.add(trace.summary.reason?.code);
    expectSoundShipping(trace, `seed ${seed}`);
  }
  expect([...endings]).toEqual(expect.arrayContaining(["merged", "rejected"]));
});

test("wherever a change waits, it has a clock, a question or an action that moves it", () => {
  for (const seed of seeds(40)) {
    const trace = simulate(seed, { hosted: seed % 2 === 0, meddling: seed % 3 === 0 });
    expect(deadEndsOf(changeMachine, trace), `seed ${seed}`).toEqual([]);
  }
});

test("gaps go back once at most and strand no change, and a queue merges nothing untested", () => {
  let mergedByQueue = 0;
  for (const seed of seeds(40)) {
    const trace = simulate(seed, { hosted: true, measured: true, meddling: seed % 3 === 0 });
    const label = `seed ${seed}`;
    expectSoundShipping(trace, label);
    const turns = trace.events.filter(({ work }) => work?.brief?.for === "gaps");
    expect(turns.length, label).toBeLessThanOrEqual(1);
    if (seed < 10) expect(deadEndsOf(changeMachine, trace), label).toEqual([]);
    const { order } = trace.events.findLast(({ type }) => type === "merge.ordered") ?? {};
    if (order?.refusesUntested) mergedByQueue += trace.world.merges.length;
  }
  expect(mergedByQueue).toBeGreaterThan(0);
});

test("however it is steered, blocked or declined, no steering goes unheard and only reviewed code lands", () => {
  let steered = 0;
  for (const seed of seeds(120)) {
    const hosted = seed % 2 === 0;
    const trace = simulate(seed, { talkative: true, hosted, overlapping: seed % 4 === 1 });
    const { events, summary, world } = trace;
    const label = `seed ${seed}`;
    if (hosted) expectSoundShipping(trace, label);
    else expect(summary.status, label).toBe("succeeded");
    if (seed < 12) expect(deadEndsOf(changeMachine, trace), label).toEqual([]);
    const landed = hosted ? world.merges : summary.reason ? [] : world.commits.slice(-1);
    if (landed.length === 0) continue;
    if (!hosted) expect(world.reviewed, label).toContain(landed[0]);
    const last = events.findLastIndex(({ type }) => type === "steering.given");
    if (last < 0) continue;
    const steps = events.slice(last).flatMap((it) => (it.type === "step.began" ? it.name : []));
    expect(steps.join(" "), label).toMatch(/apply.* review/);
    steered++;
  }
  expect(steered).toBeGreaterThan(30);
});

test("however a slow baseline and the intake overlap, nothing else is begun without its result", () => {
  let overlaps = 0;
  for (const seed of seeds(80)) {
    const { events, states, summary } = simulate(seed, { overlapping: true, meddling: seed % 2 });
    const label = `seed ${seed}`;
    expect(["succeeded", "cancelled"], label).toContain(summary.status);
    const keys = (type) => events.flatMap((it) => (it.type === type ? it.key : [])).sort();
    expect(keys("step.ended"), label).toEqual(keys("step.began"));
    for (const { baselined, underway, sideBaseline } of states.map(({ run }) => run.state.own)) {
      const doing = underway?.work.brief?.for ?? underway?.work.do;
      if (sideBaseline) expect(["intake", "sync"], label).toContain(doing);
      if (!baselined) expect(["plan", "apply", "review", "proof"], label).not.toContain(doing);
    }
    overlaps += events.filter(({ type }) => type === "baseline.outlasted").length;
  }
  expect(overlaps).toBeGreaterThan(10);
});

test("whatever befalls its attempts, a change takes one at most, and proves and reviews that itself", () => {
  const ways = new Set();
  // Between them these meet every way to choose and to end. `DROVER_SWEEP=all` tries many more.
  for (const seed of SWEEPS_ALL ? seeds(300) : [0, 3, 6, 10, 11, 14, 19, 20]) {
    const [hosted, meddling] = [seed % 4 === 0, seed % 3 === 0];
    const how = { attempts: 2 + (seed % 2), overlapping: true, talkative: true, measured: true };
    const trace = simulate(seed, { ...how, hosted, meddling });
    const { events, summary, world, answered, states } = trace;
    const label = `seed ${seed}`;
    if (hosted) expectSoundShipping(trace, label);
    else if (!meddling) expect(summary.status, label).toBe("succeeded");
    if (!hosted && !summary.reason) expect(world.passed, label).toContain(world.commits.at(-1));
    if (!hosted && !meddling && !summary.reason)
      expect(world.reviewed, label).toContain(world.commits.at(-1));
    expect(new Set(answered).size, label).toBe(answered.length);
    const keys = (type) => events.flatMap((it) => (it.type === type ? [it.key] : [])).sort();
    expect(keys("step.ended"), label).toEqual(keys("step.began"));
    expect(keys("attempt.taken").length, label).toBeLessThanOrEqual(1);
    const { choice, all } = summary.change.attempts;
    for (const way of [choice?.by, ...all.map(({ outcome }) => outcome)]) ways.add(way);
    if (seed % 100 !== 11) continue;
    expect(deadEndsOf(changeMachine, trace), label).toEqual([]);
    const [started, ...stored] = JSON.parse(JSON.stringify(events));
    const evolve = (run, event) => evolveRun(changeMachine, run, event);
    expect(stored.reduce(evolve, beginRun(changeMachine, started)), label).toEqual(
      states.at(-1).run,
    );
  }
  const expected = ["verdict", "measurement", "reviewer", "failed", "too_big", "dropped"];
  expect([...ways]).toEqual(expect.arrayContaining(expected));
});

test.for([
  ["merge_conflict", null],
  ["head_moved", "head_moved"],
])("once another commit has shipped, a refusal to merge for %s is %s", ([code, left]) => {
  const state = {
    shipped: { commit: "new" },
    delivery: { forge: {}, pushed: "old", declined: { code } },
  };
  const { declined } = { ...state.delivery, ...deliveryAfter(state, { type: "branch.published" }) };
  expect(declined?.code ?? null).toBe(left);
});

test("every prefix of the stored events rebuilds the state that the live run had", () => {
  for (const seed of seeds(20)) {
    const { events, states } = simulate(seed, { meddling: true });
    const [started, ...stored] = JSON.parse(JSON.stringify(events));
    const replayed = [null, beginRun(changeMachine, started)];
    for (const event of stored) replayed.push(evolveRun(changeMachine, replayed.at(-1), event));
    for (const { events: length, run } of states) expect(replayed[length]).toEqual(run);
  }
});

test("the bundled machine gives the same trace in a bare VM with no clock or randomness", () => {
  const entryPoints = [join(ROOT, "test/support/simulation.ts")];
  const [bundle] = buildSync({
    entryPoints,
    bundle: true,
    write: false,
    platform: "neutral",
    format: "iife",
    globalName: "sim",
  }).outputFiles;
  const script = `Date = Math.random = undefined; ${bundle.text}; JSON.stringify(sim.simulate(3).events)`;
  expect(runInNewContext(script)).toBe(JSON.stringify(simulate(3).events));
});
