import { expect, test } from "vitest";
import { preamble } from "../../src/steps/context/preamble.ts";
import { flow } from "../support/flow.ts";

const sessions = (s) =>
  s.calls().map(({ session }) => [...new Set(s.calls().map((it) => it.session))].indexOf(session));

test("first entry to a thread gets the default preamble, and a continuation gets none", async () => {
  const s = flow(`probe [script="echo seen before"]
    subgraph cluster_impl { node [thread_id="impl", fidelity="full"] think [prompt="Plan it"] implement [prompt="Do it"] }
    start -> probe -> think -> implement -> exit`);
  const run = await s.go();
  expect(s.calls("think")[0].prompt).toMatch(
    new RegExp(`${run.id}.*The big goal.*probe.*seen before.*Plan it\n$`, "s"),
  );
  expect([s.calls("implement")[0].prompt, sessions(s)]).toEqual(["Do it\n", [0, 0]]);

  const { step } = await s.run("show", run.id, "--step", "implement");
  expect(step).toMatchObject({
    prompts: ["Do it"],
    context: {
      fidelity: "full",
      fidelitySource: "node",
      thread: "impl",
      threadSource: "node",
      reused: true,
      reason: null,
    },
  });
  expect((await s.text("show", run.id, "--step", "think")).stdout).toMatch(
    /thread +impl \(from the node\)\n +session +new: first entry.*Plan it/s,
  );
});

test("a model that differs only at run time gets a new session with a summary, and the reason", async () => {
  const s = flow(
    'default_fidelity=full default_thread=t a [model=one] g [shape=parallelogram, script="exit 1", retry_target=c] c [model=two] start -> a -> g -> exit',
  );
  const run = await s.go();
  expect(run.steps.at(-1)).toMatchObject({
    name: "c",
    model: { requested: "two" },
    context: { reused: false, reason: "model_changed" },
  });
  expect(s.calls("c")[0]).toMatchObject({
    env: { DROVER_MODEL: "two" },
    prompt: expect.stringContaining("Reply of a."),
  });
});

test("a thread survives an error and a restart", async () => {
  const agent = { b: (t) => (t.n === 1 ? process.exit(1) : "Fine") };
  const s = flow(
    "default_fidelity=full default_thread=t a; b [retry_policy=linear] g [shape=hexagon] c; start -> a -> b -> g -> c -> exit",
    { agent },
  );
  const { id, notes } = await s.go();
  expect(notes).toMatchObject([
    { code: "retrying", message: expect.stringContaining("Attempt 1 of 3 at b") },
  ]);
  expect((await s.run("answer", id, "c")).code).toBe(0);
  expect(sessions(s)).toEqual([0, 0, 0, 0]);
});

test.each([
  ["compact", 12_000, false],
  ["summary:low", 2400, false],
  ["summary:medium", 6000, false],
  ["summary:high", 12_000, true],
])("%s keeps to its budget, and to the newest steps", (detail, budget, replies) => {
  const steps = Array.from({ length: 300 }, (_, index) => ({
    serial: index + 1,
    name: `s${index}`,
    visit: 1,
    outcome: "succeeded",
    summary: "",
    output: "out\n".repeat(99),
    reply: "a reply ".repeat(400),
  }));
  const values = Array.from({ length: 200 }, (_, index) => `- key${index}: ${"v".repeat(500)}`);
  const [, { values: told }] = preamble(
    { goal: true, stepsAfter: 0, detail },
    { goal: "Goal", steps, values },
  );
  expect(told.steps.length).toBeLessThanOrEqual(budget);
  expect([
    told.steps.includes("s299 "),
    told.steps.includes("earlier steps left out"),
    told.steps.includes("a reply"),
  ]).toEqual([true, true, replies]);
});
