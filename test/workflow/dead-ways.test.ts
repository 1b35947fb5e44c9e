import { expect, test } from "vitest";
import { compile } from "../../src/features/workflow/dot/compile.ts";
import { Report } from "../../src/features/workflow/dot/diagnostics.ts";
import { parseDot } from "../../src/features/workflow/dot/parse.ts";
import { parseCondition } from "../../src/steps/condition.ts";
import { EMPTY_MEMORY } from "../../src/steps/context/memory.ts";
import { graphOf } from "../support/flow.ts";
import { STARTING } from "../support/in-memory.ts";
import { stage } from "./stage.ts";

// What a graph seems to promise, and a run does not do.

function warnings(body, rule) {
  const report = new Report();
  compile(parseDot(graphOf(body), "a.dot", report), { extras: new Map(), runChoice: {} }, report);
  return report.diagnostics.filter((it) => it.rule === rule).map(({ message }) => message);
}

const FORKED = `node [fidelity=full] think [thread_id=impl] left [thread_id=impl] right [thread_id=other]
  last [thread_id=impl] fork [shape=component] join [shape=tripleoctagon]
  start -> think -> fork fork -> left -> join fork -> right -> join join -> last -> exit`;

test("a branch that loses its thread says why, and gets a full summary", async () => {
  const s = stage(FORKED, { agent: { think: () => "Use a heap." } });
  const { steps } = await s.go();
  const reasons = steps.flatMap(({ name, context }) =>
    context ? `${name} ${context.reason}` : [],
  );
  expect(reasons.sort()).toEqual([
    "last null",
    "left parallel_branch",
    "right first_entry",
    "think first_entry",
  ]);
  expect(s.calls("left")[0].prompt).toContain("Use a heap.");
});

test("validating warns of that, and not of a thread that begins in its branch", () => {
  expect(warnings(FORKED, "thread_in_branch")).toEqual([
    expect.stringMatching(/^left is in a branch of fork.*"impl".*think/),
  ]);
  const later = FORKED.replace("think [thread_id=impl]", "think");
  expect(warnings(later, "thread_in_branch")).toEqual([]);
});

test.for([
  ["a retry target", "a [retry_target=fix] a -> exit", true],
  ["the edge that is left over", 'a -> exit [condition="outcome=succeeded"] a -> fix', true],
  ["a diamond", 'd [shape=diamond] a -> d -> exit d -> fix [condition="outcome=failed"]', true],
  ["a condition of its own", 'a -> exit a -> fix [condition="outcome=failed"]', false],
  ["a goal gate's retry target", "a [retry_target=fix, goal_gate=true] a -> exit", false],
])("on_failure=exit and a recovery behind %s", async ([, ways, isCutOff]) => {
  const graph = (policy) =>
    `a [script=false, on_failure=${policy}] fix [script=mend] start -> a fix -> exit ${ways}`;
  expect(warnings(graph("exit"), "reachability")).toEqual(
    isCutOff ? [expect.stringMatching(/a has on_failure=exit.*never reaches fix/)] : [],
  );
  expect(warnings(graph("route"), "reachability")).toEqual([]);
  const { steps } = await stage(graph("exit")).go();
  expect(steps.some(({ name }) => name === "fix")).toBe(!isCutOff);
});

test.for([
  ["false", "failed", "gate a b"],
  ["true", "succeeded", "gate a"],
])("a stop condition, after a goal gate whose script is %s", async ([script, status, names]) => {
  const s = stage(`gate [script=${script}, goal_gate=true] a [script=x] b [script=y]
    start -> gate gate -> a [condition="outcome=failed"] gate -> a a -> b -> exit`);
  const parent = { run: "manager", stopWhen: parseCondition("current_node=a") };
  const start = { base: STARTING.base(), snapshot: STARTING.worktree() };
  const run = await s.go({ from: { ...start, context: {}, memory: EMPTY_MEMORY, parent } });
  expect([run.status, run.steps.map(({ name }) => name).join(" ")]).toEqual([status, names]);
});
