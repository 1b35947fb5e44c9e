import { describe, expect, test } from "vitest";
import { trace } from "../support/flow.ts";
import { stage } from "./stage.ts";

describe("routing", () => {
  test.each([
    [
      "a failure that a later step hides is no success",
      'a [script="false"] b [script="true"] start -> a -> b -> exit',
      "a:failed b",
      "step_failed",
    ],
    [
      "a step that may fail is a success",
      'a [script="false", on_failure=succeed] start -> a -> exit',
      "a",
      undefined,
    ],
    [
      "a diamond passes on the step before",
      'a [tool_command="false"] d [shape=diamond] b [script="true"] start -> a -> d d -> exit [condition="outcome=success"] d -> b [condition="outcome=fail"] b -> exit',
      "a:failed d:failed b",
      undefined,
    ],
    [
      "no edge that holds is a failure",
      'a [script="true"] start -> a a -> exit [condition="x=1"]',
      "a",
      "no_route",
    ],
    [
      "a loop has a bound",
      'max_node_visits=2 constructor [script="true"] start -> constructor -> constructor constructor -> exit [condition="x"]',
      "constructor constructor",
      "visit_limit",
    ],
  ])("%s", async (_, body, steps, code) => {
    const run = await stage(body).go();
    expect([trace(run), run.reason?.code, run.code]).toEqual([steps, code, code ? 1 : 0]);
  });

  test("the same failure trips the breaker, although its numbers differ", async () => {
    const body = 'a [script=work] start -> a a -> a [condition="outcome=failed"] a -> exit';
    const run = await stage(body, { scripts: { a: (n) => new Error(`${n}`) } }).go();
    expect([trace(run), run.reason.code, run.code]).toEqual([
      "a:failed a:failed a:failed",
      "repeated_failure",
      1,
    ]);
  });

  test("an unmet goal gate goes back", async () => {
    const body =
      'a [script=work, goal_gate="true", retry_target=b] c [script="true"] b [script="true"] start -> a a -> c [condition="outcome=failed"] a -> exit c -> exit b -> a';
    const run = await stage(body, { scripts: { a: (n) => (n === 1 ? new Error("") : "") } }).go();
    expect([trace(run), run.reason, run.code]).toEqual(["a:failed c b a", null, 0]);
  });

  test("when the only agent step fails, the run does not report success", async () => {
    const run = await stage("a; start -> a -> exit", { agent: { a: () => new Error("No") } }).go();
    expect(run).toMatchObject({ code: 1, status: "failed", reason: { code: "step_failed" } });
  });

  test("a word for an outcome is a failure, unless it means success or the graph routes on it", async () => {
    const agent = {
      a: () => '{"outcome": "Done"}',
      b: () => '{"outcome": "deeper"}',
      c: () => '{"outcome": "blocked"}',
    };
    const body =
      'a; b; c; d [shape=diamond] start -> a -> b -> d d -> c [condition="outcome=deeper"] d -> exit c -> exit';
    const run = await stage(body, { agent }).go();
    expect([trace(run), run.reason.message]).toEqual([
      "a b d c:failed",
      "c failed: it reported blocked",
    ]);
  });
});

test.each([
  [
    "a branch that leads back to its fork",
    'f [shape=component] j [shape=tripleoctagon] a [script="false"] b [script="true"] start -> f f -> a -> j f -> b b -> f [condition="outcome=succeeded"] b -> j j -> exit',
  ],
  [
    "branches that all fail before a join that asks a model",
    'f [shape=component] j [shape=tripleoctagon, prompt="Sum up"] a [script="false"] b [script="false"] start -> f f -> a -> j f -> b -> j j -> exit',
  ],
  [
    "a failure beside an unrelated condition",
    'a [script="false"] b [script="true"] start -> a -> b -> exit a -> exit [condition="foo=Bar (baz)!"]',
  ],
])("%s is no success", async (_, body) => {
  expect(await stage(body).go()).toMatchObject({ code: 1, status: "failed" });
});

test("a goal gate is not met by a branch that fails later", async () => {
  const s = stage(
    'f [shape=component] a [script="true"] b [script="true", goal_gate=true] c [script="false"] j [shape=tripleoctagon] start -> f f -> a -> j f -> b -> c -> j j -> exit',
  );
  expect(await s.go()).toMatchObject({
    status: "failed",
    reason: { code: "goal_gate", message: expect.stringContaining("branch that was left out") },
  });
});

test("a gate takes yes under --auto-approve, and its default at its deadline", async () => {
  const gate = (more = "") =>
    `g [shape=hexagon, label="Ship?"${more}] no; yes; words; start -> g g -> no [label="[N] No"] g -> yes [label="Yes"] g -> words [freeform=true] no -> exit yes -> exit words -> exit`;
  expect(trace(await stage(gate()).go({ autoApprove: true }))).toBe("g yes");
  expect(trace(await stage(gate(', timeout="1h", human.default_choice=no')).go())).toBe("g no");
});

describe("a thread", () => {
  test("with full:delta continues the session, and adds only what happened since, with its context updates", async () => {
    const agent = {
      implement: (t) => (t.n === 1 ? 'My own words {"outcome": "partially_succeeded"}' : "Done"),
      unblock: () => 'I freed it. {"context_updates": {"port": 8123}}',
    };
    const s = stage(
      `early [script="echo long ago"] implement [prompt="Build", fidelity="full:delta"] unblock [prompt="Unblock"]
      start -> early -> implement -> exit
      implement -> unblock [condition="outcome=partially_succeeded"] unblock -> implement`,
      { agent },
    );
    await s.go();
    const [first, , again] = s.calls();
    expect(first.prompt).toMatch(/The big goal.*long ago/s);
    expect(again.prompt).toMatch(/unblock \(visit 1\).*port: 8123.*I freed it/s);
    expect(again.prompt).not.toMatch(/long ago|My own words|The big goal/);
    expect(s.calls().map(({ session }) => session === first.session)).toEqual([true, false, true]);
  });

  test("is not made by a class or a predecessor, unless the graph opts in", async () => {
    const body =
      "default_fidelity=full a [class=coding] b [class=coding] c [fidelity=compact, thread_id=a] start -> a -> b -> c -> exit";
    const threads = async (text) =>
      (await stage(text).go()).steps.map(({ context }) => context.thread);
    expect(await threads(body)).toEqual(["a", "b", null]);
    expect(await threads(`class_threads=true ${body}`)).toEqual(["coding", "coding", null]);
  });
});

test.for([
  ["Blocked: Which one?", "agent_blocked"],
  ["The tickets:\nBlocked: the second", undefined],
])("a node that replies %j waits for %s", async ([reply, code]) => {
  const { go } = stage('start -> a -> exit; a [prompt="List them"]', { agent: { a: () => reply } });
  expect((await go()).reason?.code).toBe(code);
});
