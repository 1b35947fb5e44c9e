import { expect, test } from "vitest";
import { readUnittest } from "../../src/adapters/proof/results/flat.ts";
import { tally } from "../../src/features/change/attempts/cross-test.ts";
import { stage } from "./stage.ts";

const apply = (t) => t.apply(`hello from ${t.attempt}\n`);
const choose = (t) => t.doc("choice.json", '{"winner": 2, "reason": "It is warmer."}');
const attempted = (agent = {}, more = {}) => stage({ agent: { apply, choose, ...agent }, ...more });
const outcomes = ({ change }) => change.attempts.all.map(({ outcome }) => outcome);
const names = ({ steps }) => steps.map(({ name }) => name);
const graded = (grade, missed = 0) => ({
  strength: { grade, gaps: [], caught: 1, missed, untried: 0 },
});
const numberIn = (files) => Number(files["greeting.txt"].at(-2));

test("attempts share the intake and the plan and no conversation, and the winner is proved and reviewed", async () => {
  const s = attempted({}, { config: ({ provider }) => ({ providers: { other: provider() } }) });
  const run = await s.do({ attemptAgents: ["mine", "other:big"] });
  expect(run.status).toBe("succeeded");
  expect(s.commits).toEqual([{ "greeting.txt": "hello from 2\n" }]);
  expect(
    names(run)
      .slice(2)
      .filter((name) => !/-\d/.test(name))
      .join(" "),
  ).toBe("intake plan compare choose winner proof review ship");
  const authors = s.calls("apply");
  expect(authors.map((it) => `${it.provider} ${it.model}`).sort()).toEqual([
    "mine null",
    "other big",
  ]);
  expect(new Set([...s.calls("plan"), ...authors].map(({ session }) => session)).size).toBe(3);
  expect(s.calls("choose")[0].prompt).toMatch(/hello from 1.*hello from 2/s);
  expect(s.calls("choose")[0].prompt).not.toContain("big");
  expect(run.change.attempts.choice).toMatchObject({ winner: 2, by: "reviewer" });
  expect(s.described().parts.attempts).toMatch(/It is warmer.*Attempt 1 .*Attempt 2 /s);
  expect(run.spend.turns).toBe(6);
});

test("the winner's agent does the rework, alone", async () => {
  const review = (t) => (t.n === 1 ? t.review("Say more") : t.review());
  const config = ({ provider }) => ({ providers: { other: provider() } });
  const s = attempted({ review }, { config });
  await s.do({ attemptAgents: ["mine", "other"] });
  expect(
    s
      .calls("apply")
      .slice(2)
      .map(({ provider }) => provider),
  ).toEqual(["other"]);
});

test("an attempt's pass does not prove the change", async () => {
  const s = attempted();
  const { proof } = s.effects;
  s.effects.proof = (spec) =>
    proof(spec.site.offshoot || !spec.base ? spec : { ...spec, commit: '{"broken": "No."}' });
  const run = await s.do({ attempts: 2 });
  expect([run.status, outcomes(run), s.commits]).toEqual(["failed", ["proven", "proven"], []]);
});

const fails = { failed: 1, unfit: 0 };
const held = (...codes) => ({
  verdict: "held",
  findings: codes.map((code) => ({ code, message: "Look.", file: null })),
});

/** `fared` is how each attempt does under any other's tests, if it does not simply pass them. */
const crossTested = (fared) => ({
  "cross-test": ({ commit, others }) =>
    others.map(({ number: attempt }) => ({
      ...{ attempt, passed: 1, failed: 0, unfit: 0, failures: [] },
      ...fared[numberIn(JSON.parse(commit))],
    })),
});

test.for([
  ["a better verdict", { 1: held("test_deleted") }, {}, "2 verdict"],
  [
    "a hold that is only the base's",
    { 1: held("test_deleted"), 2: held("hold_inherited") },
    {},
    "2 verdict",
  ],
  ["stronger tests", { 1: graded("tested"), 2: graded("untested") }, {}, "1 measurement"],
  [
    "a deleted test where there is no check",
    { 1: { verdict: "unchecked", ran: [] }, 2: { ...held("test_deleted"), ran: [] } },
    {},
    "1 verdict",
  ],
  [
    "a changed test that the proven one fails",
    { 2: held("test_altered") },
    { 1: fails },
    "2 reviewer",
  ],
  [
    "a proven one that changes no code",
    { 1: graded("no_code"), 2: { ...held("test_altered"), ...graded("untested") } },
    {},
    "2 reviewer",
  ],
  [
    "stronger tests and more findings",
    {
      1: { ...held("test_altered", "test_deleted"), ...graded("tested") },
      2: { ...held("test_altered"), ...graded("untested") },
    },
    {},
    "2 reviewer",
  ],
  [
    "stronger tests of only half the job",
    { 1: graded("tested"), 2: graded("partly_tested", 1) },
    { 1: { unfit: 1 } },
    "2 reviewer",
  ],
  ["a test that the other fails", {}, { 2: fails }, "1 measurement"],
  ["a test against none", {}, { 1: { passed: 0 }, 2: fails }, "1 measurement"],
  ["tests that each fails", {}, { 1: fails, 2: fails }, "2 reviewer"],
  ["a test that does not fit", {}, { 2: { failed: 0, unfit: 1 } }, "2 reviewer"],
  [
    "a failure that could not be tried in return",
    {},
    { 1: { failed: 0, unfit: 1 }, 2: fails },
    "2 reviewer",
  ],
  [
    "measures that disagree",
    { 1: graded("tested"), 2: graded("untested") },
    { 1: fails },
    "2 reviewer",
  ],
  [
    "faults that there was no time for",
    { 1: graded("tested"), 2: graded("partly_tested") },
    {},
    "2 reviewer",
  ],
  ["a grade against none", { 1: graded("tested"), 2: graded("unmeasured") }, {}, "2 reviewer"],
])("choosing with %s", async ([, proofs, fared, expected]) => {
  const finds = (files) => proofs[numberIn(files)];
  const s = attempted({}, { finds, effects: crossTested(fared) });
  const { winner, by } = (await s.do({ attempts: 2 })).change.attempts.choice;
  expect(`${winner} ${by}`).toBe(expected);
});

test("the reviewer is not offered an attempt that measurement has put out", async () => {
  const s = attempted({}, { effects: crossTested({ 1: fails }) });
  await s.do({ attempts: 3 });
  expect(s.calls("choose")[0].prompt).toContain("is one of 2, 3:");
});

test.for([
  ["fails fewer tests", {}, { 1: { failed: 2 }, 2: fails }],
  ["is not held", { 1: held("test_altered") }, { 2: fails }],
])("with no answer from the reviewer, the one wins that %s", async ([, proofs, fared]) => {
  const finds = (files) => proofs[numberIn(files)];
  const s = attempted({ choose: () => "Either." }, { finds, effects: crossTested(fared) });
  const { choice } = (await s.do({ attempts: 2 })).change.attempts;
  expect(choice).toMatchObject({ winner: 2, why: expect.stringContaining("gave no answer") });
});

test("the first wins if they wrote the same, or if the reviewer names none of them", async () => {
  const same = attempted({ apply: (t) => t.apply() });
  expect((await same.do({ attempts: 2 })).change.attempts.choice.why).toContain("the same code");
  expect(same.calls("choose")).toEqual([]);
  const s = attempted({ choose: (t) => t.doc("choice.json", '{"winner": 3, "reason": "So."}') });
  const run = await s.do({ attempts: 2 });
  expect([run.status, run.change.attempts.choice.by]).toEqual(["succeeded", "order"]);
  expect(s.calls("choose")[1].prompt).toContain("not one of 1, 2");
});

test("one that crashes and one that changes nothing lose to one that passes", async () => {
  const acts = [null, () => new Error("It crashed."), () => "No change needed: it greets.", apply];
  const run = await attempted({ apply: (t) => acts[t.attempt](t) }).do({ attempts: 3 });
  expect([run.status, ...outcomes(run)]).toEqual(["succeeded", "failed", "no_change", "proven"]);
});

test("if none passes the change fails with work in hand, and a retry repairs that", async () => {
  const s = attempted({
    apply(t) {
      if (t.attempt === 1) return new Error("It crashed.");
      t.write("broken", t.attempt ? "It is broken." : "");
      return t.apply();
    },
  });
  const run = await s.do({ attempts: 2 });
  expect([run.status, run.reason.code]).toEqual(["failed", "check_failed"]);
  expect(run.reason.message).toMatch(/^No attempt passed.*attempt 2.*It is broken/s);
  expect((await s.resume({ retry: true })).status).toBe("succeeded");
});

test("if all say that nothing needs changing, the person is asked once", async () => {
  const s = attempted({ apply: () => "No change needed: it greets." });
  await s.do({ attempts: 2 });
  expect(s.driver().questions.map(({ reason }) => reason.code)).toEqual(["no_change_needed"]);
});

test("a quick job that is too big is planned, and then attempted again", async () => {
  const s = attempted({
    apply: (t) => (t.attempt <= 2 ? "Too big: it needs thought." : apply(t)),
    choose: (t) => t.doc("choice.json", '{"winner": 4, "reason": "So."}'),
  });
  const run = await s.do({ attempts: 2, lane: "quick" });
  expect(outcomes(run)).toEqual(["too_big", "too_big", "proven", "proven"]);
  expect([s.calls("plan").length, s.commits]).toEqual([1, [{ "greeting.txt": "hello from 4\n" }]]);
});

test("one attempt's question waits while the other works, and its answer reaches both and the reviewer", async () => {
  const s = attempted({
    apply: (t) =>
      t.attempt === 1 && !t.prompt.includes("French")
        ? "Blocked: Which language?"
        : t.apply(`${t.n}\n`),
  });
  const waiting = await s.do({ attempts: 2 });
  expect([waiting.question.step, ...outcomes(waiting)]).toEqual([
    "apply-1",
    "unfinished",
    "proven",
  ]);
  expect((await s.answer(null, "French")).status).toBe("succeeded");
  const later = [...s.calls("apply").slice(2), ...s.calls("choose"), ...s.calls("review")];
  expect(later.map(({ prompt }) => prompt.includes("French"))).toEqual([true, true, true, true]);
});

test("steering during the choice sends every attempt back, and they are compared again", async () => {
  const s = attempted({ apply: (t) => t.apply(`${t.n}\n`) });
  await s.do({ attempts: 2 }, (d) => d.state.attempts?.choosing?.step === "choose");
  const run = await s.send({ type: "steer", words: await s.blobs.put("In French"), gist: "" });
  expect(s.calls("apply").map(({ prompt }) => prompt.includes("In French"))).toEqual([
    false,
    false,
    true,
    true,
  ]);
  expect([run.status, names(run).filter((it) => it === "compare").length]).toEqual([
    "succeeded",
    2,
  ]);
});

test("a spent budget holds every attempt, and one resume lets all go on", async () => {
  const s = attempted();
  const { agent } = s.effects;
  const deferred = { code: "budget_spent", message: "It is spent." };
  s.effects.agent = (spec) => (spec.step === "apply" ? { deferred, untilMs: null } : agent(spec));
  expect((await s.do({ attempts: 3 })).reason.code).toBe("budget_spent");
  s.effects.agent = agent;
  expect(outcomes(await s.resume())).toEqual(["proven", "proven", "proven"]);
});

test("one attempt is an ordinary change, and too many or too few are refused", async () => {
  expect((await stage().do({ attempts: 1 })).change).not.toHaveProperty("attempts");
  await expect(stage().do({ attempts: 6 })).rejects.toThrow("5 attempts at most");
  await expect(stage().do({ attemptAgents: ["mine"] })).rejects.toThrow("two attempts or more");
  await expect(stage().do({ attemptAgents: ["mine", "nobody"] })).rejects.toThrow(
    'no agent "nobody"',
  );
});

test.for([
  ["AssertionError: 1 != 2", { failed: 1, unfit: 0 }],
  ["ImportError: cannot import name 'helper' from 'fee'", { failed: 0, unfit: 1 }],
  ["./fee_test.go:9:2: undefined: helper", { failed: 0, unfit: 1 }],
])("a check that names no tests and ends in %s", ([output, expected]) => {
  expect(tally({ ok: false, tests: null, output }, { tests: null })).toMatchObject(expected);
});

test("of unittest's failures, each is judged by its own error", () => {
  const output = `FAIL: test_zero (t.F)\nAssertionError: 0 != 1\n======\nERROR: test_floor (t.F)
AttributeError: module 'fee' has no attribute 'floor'\n\nRan 3 tests in 0.1s`;
  const ran = { ok: false, tests: readUnittest(output.split("\n")), output };
  const expected = { passed: 1, failed: 1, unfit: 1, failures: ["test_zero (t.F)"] };
  expect(tally(ran, { tests: [] })).toEqual(expected);
});
