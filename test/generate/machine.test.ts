import { expect, test } from "vitest";
import { generateMachine as machine } from "../../src/features/generate/machine/machine.ts";
import { TRANSITIONS } from "../../src/features/generate/machine/table.ts";
import { decideRun } from "../../src/kernel/decide-run.ts";
import { beginRun, evolveRun, hasEnded, summarize } from "../../src/kernel/run.ts";
import { deadEnd } from "../support/dead-ends.ts";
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

  let run = beginRun(machine, { id: "sim", params });
  const rows = [];
  const feed = (input) => {
    for (const event of decideRun(machine, run, { ...input, at: 0 })) {
      if (event.type === "job.moved") rows.push(`${run.state.own.phase} ${event.on} ${event.to}`);
      run = JSON.parse(JSON.stringify(evolveRun(machine, run, event)));
    }
  };
  feed({ type: "start" });
  const settle = () => {
    while (!hasEnded(summarize(machine, run).status)) {
      const [effect, ...others] = machine.owed(run.state);
      expect([others, deadEnd(machine, run)]).toEqual([[], null]);
      if (effect.kind === "question")
        feed({ type: "command", command: { type: "answer", option: "full", text: null } });
      else {
        if (effect.kind === "agent")
          expect(effect.spec.agent.permissions).toBe(sandboxGaps.a ? "full" : "sandboxed");
        const value = world[effect.kind](effect.spec);
        log.push({ ...effect, value, shown: summarize(machine, run).generate });
        feed({ type: "result", key: effect.key, value });
      }
    }
  };
  settle();
  expect(machine.owed(run.state)).toEqual([]);
  const retried = () => {
    feed({ type: "command", command: { type: "resume", retry: true } });
    settle();
    return summarize(machine, run).generate;
  };
  return { log, rows, summary: summarize(machine, run), retried };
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
