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

test("stats count the quick lane beside the others", () => {
  const row = { tasks: null, reviewFailures: 0, durationMs: 5, costUsd: 1, lane: "quick" };
  expect(analyse([row], 5).lanes.map(({ lane, changes }) => [lane, changes])).toEqual([
    ["light", 0],
    ["full", 0],
    ["quick", 1],
  ]);
});
