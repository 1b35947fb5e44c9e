import { expect, test } from "vitest";
import { generateMachine as machine } from "../../src/features/generate/machine/machine.ts";
import { TRANSITIONS } from "../../src/features/generate/machine/table.ts";
import { hasEnded } from "../../src/kernel/run.ts";
import { deadEnd } from "../support/dead-ends.ts";
import { drive } from "../support/driver.ts";
import { seeded } from "../support/simulation.ts";

/** Drives one job through a world where models and builds fail at random. */
function simulate(seed) {
  const { chance, pick } = seeded(seed);
  const agent = {
    provider: "a",
    account: "a",
    model: null,
    effort: null,
    permissions: "sandboxed",
  };
  const sandboxGaps = chance(0.2) ? { a: "None here." } : {};
  const model = chance(0.8)
    ? { agent, sandboxGaps, sandboxFallback: null, maxAttempts: 2, retryDelayMs: 1 }
    : null;
  const params = {
    title: "t",
    site: { repo: {} },
    type: { name: "t" },
    schema: model && chance(0.5) ? null : "schema",
    model,
    store: { kind: "s3" },
  };
  const log = [];
  let commits = 0;
  const snapshot = () => ({ commit: `c${++commits}` });
  const reason = { code: "simulated", message: "Simulated." };
  const world = {
    "generate.pick-up": snapshot,
    "generate.load": () => ({ templates: 1 }),
    "generate.render": () => ({ snapshot: snapshot(), entities: ["A"], name: "a", tour: "t" }),
    "generate.parse": ({ workspace }) => ({
      snapshot: workspace.snapshot,
      problem: chance(0.35) ? reason : null,
      facts: { blob: "b", summary: "s" },
    }),
    "generate.apply": () => ({ snapshot: snapshot(), stat: "" }),
    "generate.gather": () => ({ snapshot: snapshot(), stat: "" }),
    "generate.build": () => ({
      passed: [],
      failure: chance(0.7) ? { errors: [], total: 1, report: "r" } : null,
    }),
    "generate.pack": () => ({ files: 1, bytes: 1 }),
    upload: () => ({ location: "l" }),
    agent: () => ({
      end: chance(0.2) ? pick(["failed", "interrupted", "limited"]) : "completed",
      reason,
    }),
    timer: () => null,
  };

  const d = drive(machine, params);
  const settle = () => {
    while (!hasEnded(d.summary.status)) {
      d.run = JSON.parse(JSON.stringify(d.run));
      const [effect, ...others] = d.owed;
      expect([others, deadEnd(machine, d.run)]).toEqual([[], null]);
      if (effect.kind === "question") expect(d.answer("full")).toBeNull();
      else {
        if (effect.kind === "agent")
          expect(effect.spec.agent.permissions).toBe(sandboxGaps.a ? "full" : "sandboxed");
        const value = world[effect.kind](effect.spec);
        log.push({ ...effect, value, shown: d.summary.generate });
        d.finish(effect, value);
      }
    }
  };
  settle();
  expect(d.owed).toEqual([]);
  const moves = d.events.filter(({ type }) => type === "job.moved");
  const rows = moves.map(({ on, to }, index) => `${moves[index - 1]?.to ?? "Pending"} ${on} ${to}`);
  const retried = () => {
    d.send({ type: "resume", retry: true });
    settle();
    return d.summary.generate;
  };
  return { log, rows, summary: d.summary, retried };
}

const jobs = Array.from({ length: 120 }, (_, seed) => simulate(seed));
const of = ({ log }, kind) => log.filter((it) => it.kind === kind);

test("jobs take every row of the table, and no other", () => {
  const table = TRANSITIONS.map(({ from, on, to }) => `${from} ${on} ${to}`);
  expect(new Set(jobs.flatMap(({ rows }) => rows))).toEqual(new Set(table));
  expect(new Set(TRANSITIONS.flatMap(({ from, to }) => [from, to])).size).toBe(7);
  expect(new Set(TRANSITIONS.map(({ on }) => on)).size).toBe(6);
});

test("what is shown is what the worker is doing", () => {
  const seen = jobs.flatMap(({ log }) => log.filter(({ kind }) => kind !== "timer"));
  expect(
    [...new Set(seen.map(({ kind, shown }) => `${shown.state} ${shown.step} ${kind}`))].sort(),
  ).toEqual([
    "Building apply generate.apply",
    "Building build generate.build",
    "Building parse generate.parse",
    "Building patch agent",
    "Generating assemble generate.apply",
    "Generating design agent",
    "Generating load generate.load",
    "Generating parse generate.parse",
    "Generating render generate.render",
    "Generating write agent",
    "Packing pack generate.pack",
    "Pending null generate.pick-up",
    "Uploading upload upload",
  ]);
});

test("each of at most three patches is built, and only a commit that passed is packed", () => {
  for (const job of jobs) {
    const builds = of(job, "generate.build");
    const { patches, failedIn } = job.summary.generate;
    expect(builds.length).toBe(failedIn === "Generating" ? 0 : patches + 1);
    expect(new Set(job.log.map(({ key }) => key)).size).toBe(job.log.length);
    const commitsOf = (effects) => effects.map(({ spec }) => spec.workspace.snapshot.commit);
    const passed = commitsOf(builds.filter(({ value }) => !value.failure));
    expect(commitsOf(of(job, "generate.pack"))).toEqual(passed);
    expect(job.summary.status).toBe(passed.length === 1 ? "succeeded" : "failed");
  }
  expect(Math.max(...jobs.map(({ summary }) => summary.generate.patches))).toBe(3);
});

test("a retry allows three more patches, and leaves a job that has succeeded alone", () => {
  const patches = Array.from({ length: 60 }, (_, seed) => {
    const { summary, retried, log } = simulate(seed);
    const effects = log.length;
    const after = retried();
    expect(log.length > effects).toBe(summary.status === "failed");
    expect(new Set(log.map(({ key }) => key)).size).toBe(log.length);
    return after.patches;
  });
  expect(Math.max(...patches)).toBe(6);
});
