import { expect, test } from "vitest";
import { analyse } from "../../src/features/change/lanes.ts";
import { stepNames } from "../support/scratch.ts";
import { stage } from "./stage.ts";

const write = (t) => {
  t.write("greeting.txt", `hello ${t.n}`);
  return "It greets now.\nCommit: Greet the NAMED";
};
const small = (t) => t.intake({ head: "**Scope**: small" });
const turns = (s) =>
  s
    .calls()
    .map(({ step }) => step)
    .join(" ");

test("the quick lane is one turn, a proof and a review, and its author names the work", async () => {
  const s = stage({ agent: { apply: write } });
  const run = await s.do({ lane: "quick" });
  expect(stepNames(run).join(" ")).toBe("worktree baseline apply proof review ship");
  expect(run).toMatchObject({ code: 0, title: "Greet the NAMED", change: { lane: "quick" } });
  const { title, summary } = s.described();
  expect([title, summary.author]).toEqual(["feat: greet the NAMED", ["It greets now."]]);
});

test("a quick change is repaired, reworked and revised with no word of a plan or an intake", async () => {
  const apply = (t) => {
    t.write("broken", t.n === 1 ? "It broke." : "");
    return write(t);
  };
  const review = (t) => (t.n === 1 ? t.review("It is wrong.") : t.review());
  const s = stage({ agent: { apply, review } });
  await s.do({ lane: "quick" });
  await s.send({ type: "revise", words: await s.blobs.put("More."), gist: "More" });
  expect(turns(s)).toBe("apply apply review apply review apply review");
  for (const { prompt } of s.calls()) expect(prompt).not.toMatch(/plan\.md|intake\.md/);
});

test("a job that is bigger than it looked moves to the light lane, even if its intake says small", async () => {
  const apply = (t) => (t.n === 1 ? "Too big: It touches EVERYTHING." : t.apply());
  const s = stage({ agent: { apply, intake: small } });
  const run = await s.do({ lane: "quick" });
  expect([turns(s), run.change.lane]).toEqual(["apply intake plan apply review", "light"]);
  expect(run.steps.find(({ outcome }) => outcome === "too_big").summary).toContain("EVERYTHING");
});

test.for([
  [{}, write, "intake apply review"],
  [{ lane: "full" }, (t) => t.apply(), "intake plan apply review"],
  [{}, (t) => (t.n === 1 ? "Too big: So it is." : t.apply()), "intake apply plan apply review"],
])("a small intake with %j skips the plan unless one is wanted", async ([flags, apply, steps]) => {
  const s = stage({ agent: { intake: small, apply } });
  expect([(await s.do(flags)).code, turns(s)]).toEqual([0, steps]);
});

const applying = (intake) => (t) => {
  intake(t);
  t.write("greeting.txt", "hello");
  return "Applied: It greets AT ONCE.";
};

test("a small change that is made with its intake takes two turns, and is proved and told of as any other", async () => {
  const s = stage({ agent: { intake: applying(small) } });
  const run = await s.do();
  expect(stepNames(run).join(" ")).toBe("worktree baseline intake proof review ship");
  expect([run.code, run.change.progress.apply, s.commits]).toEqual([
    0,
    "done",
    [{ "greeting.txt": "hello" }],
  ]);
  expect(s.calls("intake")[0].prompt).toContain("`Applied:`");
  expect(s.described().summary.author).toEqual(["It greets AT ONCE."]);
});

test.for([
  ["it is not small", applying((t) => t.intake()), "intake plan apply review"],
  ["no file has changed", (t) => `Applied: So I say. ${small(t)}`, "intake apply review"],
  ["it does not say so", (t) => void applying(small)(t), "intake apply review"],
])("apply keeps its turn if the intake edits and %s", async ([, intake, steps]) => {
  const s = stage({ agent: { intake, apply: (t) => (t.read("plan.md") ? t.apply() : write(t)) } });
  expect([(await s.do()).code, turns(s)]).toEqual([0, steps]);
});

test("code that was made with an unclear intake stops at the gate, and is applied again after it", async () => {
  const unclear = (t) => t.intake({ head: "**Scope**: small", scores: "S:5 R:5 A:5 D:5" });
  const s = stage({ agent: { intake: applying(unclear), apply: write } });
  expect((await s.do()).code).toBe(3);
  expect([(await s.answer("proceed")).code, turns(s)]).toEqual([0, "intake apply review"]);
});

test.for([
  [{ until: "intake" }],
  [{ reviewIntake: true }],
  [{ queued: true }],
  [{ lane: "full" }],
  [{ attempts: 2 }],
  [{}, { stage_hooks: { apply: { pre: "true" } } }],
])("with %j %j an intake is told not to edit", async ([flags, config]) => {
  const s = stage({ config });
  await s.do(flags, () => s.calls().length > 0);
  if (flags.queued) await s.resume();
  const { prompt } = s.calls("intake")[0];
  expect([prompt.includes("Applied:"), /but\s+do not edit/.test(prompt)]).toEqual([false, true]);
});

test.for([
  ["light", false],
  ["full", true],
])("in the %s lane, apply is sent the plan: %s", async ([lane, isSent]) => {
  const s = stage();
  await s.do({ lane });
  expect(s.calls("apply")[0].prompt.includes("<plan>")).toBe(isSent);
});

test("stats count the quick lane beside the others", () => {
  const row = { tasks: null, reviewFailures: 0, durationMs: 5, costUsd: 1, lane: "quick" };
  expect(analyse([row], 5).lanes.map(({ lane, changes }) => [lane, changes])).toEqual([
    ["light", 0],
    ["full", 0],
    ["quick", 1],
  ]);
});
