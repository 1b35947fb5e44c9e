import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { givingWay, keepProofAhead, takeProofAhead } from "../../src/adapters/proof/ahead.ts";
import { Remembered } from "../../src/adapters/proof/remembered.ts";
import { showsNothingNew } from "../../src/features/queue/machine/guesses.ts";
import { scratch, scratchDir } from "../support/scratch.ts";

const contextOf = (run, signal = new AbortController().signal) => {
  const told = [];
  return { run, signal, told, say: (text) => told.push(text), note: (it) => told.push(it.code) };
};

test("a proof that was made ahead is used once, and only for exactly what it proved", async () => {
  const s = scratch({ config: null });
  const base = s.git("rev-parse", "HEAD");
  const [commit, sameFiles, other] = [{ a: "1" }, {}, { a: "2" }].map((it) => s.commit(it));
  const world = { env: s.env, runDir: (run) => join(s.home, run) };
  const site = { repo: { root: s.repo, gitDir: join(s.repo, ".git") }, furnishing: { setup: [] } };
  const spec = { site, checks: [{ command: "true" }], commit, base, request: "r", inherited: [] };
  const made = { proof: { commit, verdict: "proven" }, notes: [{ code: "noted" }], log: ["ok\n"] };
  const take = (changes, context = contextOf("a"), env = {}) =>
    takeProofAhead(
      { ...world, env: { ...s.env, ...env } },
      { ...spec, isForMerge: true, ...changes },
      context,
    );
  const keepAndTake = async (...args) => {
    await keepProofAhead(world, { change: "a", spec }, made);
    return take(...args);
  };

  const context = contextOf("a");
  expect(await keepAndTake({ commit: sameFiles }, context)).toEqual({
    commit: sameFiles,
    verdict: "proven",
    ahead: true,
  });
  expect([context.told.slice(1), await take({})]).toEqual([["ok\n", "noted"], null]);
  for (const args of [
    [{ commit: other }],
    [{ base: other }],
    [{ checks: [{ command: "false" }] }],
    [{ site: { ...site, furnishing: { setup: [{ command: "make" }] } } }],
    [{ request: "another" }],
    [{ inherited: [{ code: "hold_inherited" }] }],
    [{}, contextOf("b")],
    [{}, contextOf("a"), { NODE_ENV: "production" }],
  ])
    expect(await keepAndTake(...args), JSON.stringify(args)).toBeNull();
});

test("a merge that finds no proof waits until the work ahead in its repository has ended", async () => {
  const ended = [];
  const stop = new AbortController();
  const work = ["here", "there"].map((gitDir) =>
    givingWay({ gitDir }, contextOf("queue", stop.signal), async ({ signal }) => {
      await once(signal, "abort");
      await sleep(5);
      ended.push(gitDir);
    }),
  );
  await takeProofAhead({ runDir: String }, { site: { repo: { gitDir: "here" } } }, contextOf("z"));
  expect(ended).toEqual(["here"]);
  stop.abort();
  await Promise.all(work);
});

const finding = (file, line) => ({ code: "test_changed", message: "It changed.", file, line });
const OWN = {
  failure: null,
  ran: ["test", "lint"],
  findings: [finding("a.test.js", 1)],
  tests: { failed: 1, alreadyFailing: ["old"] },
  strength: { grade: "tested" },
};

test.for([
  ["a finding that has moved", { findings: [finding("a.test.js", 9)] }, true],
  ["less than before", { findings: undefined, tests: { failed: 0, alreadyFailing: [] } }, true],
  ["a failure", { failure: { how: "exited 1" } }, false],
  ["another finding", { findings: [finding("b.test.js", 1)] }, false],
  ["another test that its base excuses", { tests: { failed: 1, alreadyFailing: ["new"] } }, false],
  ["more failures than it names", { tests: { failed: 2, alreadyFailing: ["old"] } }, false],
  ["that a linter was left out", { ran: ["test"] }, false],
  ["the change to be untested", { strength: { grade: "untested" } }, false],
])("whether a proof ahead stands that shows %s", ([, changes, stands]) => {
  expect(showsNothingNew({ ...OWN, ...changes }, OWN)).toBe(stands);
});

/** Has three runs ask at once for an outcome that takes a moment. */
async function askTogether(outcome) {
  const file = join(scratchDir(), "base.json");
  const seen = { runs: 0, atOnce: 0, most: 0 };
  const ask = (run) => {
    const memory = new Remembered(file, contextOf(run), (it) => it === "pass");
    return memory.recallOr(async () => {
      seen.runs++;
      seen.most = Math.max(seen.most, ++seen.atOnce);
      await sleep(100);
      seen.atOnce--;
      await memory.keep(outcome);
      return outcome;
    });
  };
  expect(await Promise.all([..."abc"].map(ask))).toEqual([outcome, outcome, outcome]);
  return [seen.runs, seen.most];
}

test("runs that want one base share a pass, and after a failure each checks it without taking turns", async () => {
  expect([await askTogether("pass"), await askTogether("failure")]).toEqual([
    [1, 1],
    [3, 2],
  ]);
});

test("a run that is stopped does not go on waiting for another's check of the base", async () => {
  const stop = new AbortController();
  const memory = new Remembered(
    join(scratchDir(), "base.json"),
    contextOf("a", stop.signal),
    Boolean,
  );
  void memory.during(() => new Promise(() => {}));
  const waiting = memory.recallOr(async () => "ran");
  setTimeout(() => stop.abort(), 20);
  await expect(waiting).rejects.toThrow(/aborted/);
});
