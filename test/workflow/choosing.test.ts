import { describe, expect, test } from "vitest";
import { viewStep } from "../../src/app/views/step.ts";
import { compile } from "../../src/features/workflow/dot/compile.ts";
import { Report } from "../../src/features/workflow/dot/diagnostics.ts";
import { parseDot } from "../../src/features/workflow/dot/parse.ts";
import { chance } from "../../src/features/workflow/machine/chance.ts";
import { gateQuestion, gateResult, misfit } from "../../src/features/workflow/machine/gates.ts";
import { flow, graphOf, trace } from "../support/flow.ts";
import { noteCodes, noteOf } from "../support/scratch.ts";

function gate(attributes, edges) {
  const report = new Report();
  const source = parseDot(
    graphOf(`g [shape=hexagon, ${attributes}] start -> g ${edges}`),
    "a.dot",
    report,
  );
  return compile(source, { extras: new Map(), runChoice: {} }, report).nodes.g;
}
const words = (text) => ({ option: null, text });
const asked = (node, context = {}) => gateQuestion(node, { memory: { latest: {} }, context });

describe("a gate", () => {
  test("of several choices follows the first, records all, and refuses what is none", () => {
    const node = gate(
      "question_type=multi_select",
      'g -> a [label="[A] Docs"] g -> b [label="More tests"] g -> exit',
    );
    for (const text of ["m,a", "M A", "more tests, docs"]) {
      expect(gateResult(node, words(text))).toMatchObject({
        suggested: ["b"],
        updates: {
          "human.gate.selected": { json: "M,A" },
          "human.gate.label": { json: "More tests, [A] Docs" },
        },
      });
    }
    expect([misfit(node, words("a,z")), misfit(node, words("a"))]).toEqual([
      expect.anything(),
      null,
    ]);
  });

  test("that confirms has a no, which fails it", () => {
    const node = gate("question_type=confirmation", "g -> exit");
    const outcomes = asked(node).options.map(
      ({ id }) => gateResult(node, { option: id, text: null }).outcome,
    );
    expect(outcomes).toEqual(["succeeded", "failed"]);
  });

  test("that is freeform takes words with no edge marked so, and shows its review target", () => {
    const node = gate("question_type=freeform, review_target=true", "g -> exit");
    const review_target = { json: { label: "The plan", url: "https://example.invalid/plan" } };
    expect(asked(node, { review_target })).toMatchObject({
      options: [],
      text: "your own words",
      details: ["The plan: https://example.invalid/plan"],
    });
    expect(gateResult(node, words("Fine")).suggested).toEqual(["exit"]);
  });
});

describe("a join with a prompt", () => {
  const rivals = (pick) =>
    flow(
      'f [shape=component] a [script="echo a > f; touch a"] b [script="echo b > f"] pick [shape=tripleoctagon, prompt=Judge] start -> f f -> a -> pick f -> b -> pick pick -> exit',
      { agent: { pick } },
    );

  test("sees each branch's edits, and keeps only the winner that it names", async () => {
    const s = rivals((t) => (t.n === 1 ? '{"winner": "c"}' : '{"winner": "b"}'));
    const run = await s.go();
    expect([
      run.status,
      s.git("diff", "--name-only", "main", run.branch),
      s.shipped(run, "f"),
    ]).toEqual(["succeeded", "f", "b"]);
    expect(s.calls().map(({ prompt }) => prompt)).toEqual([
      expect.stringMatching(/## "a".*\+a\n.*## "b".*\+b\n/s),
      expect.stringContaining("none of the branches"),
    ]);
    expect(s.git("show", `${/commit (\w+)/.exec(noteOf(run, "branch_chosen"))[1]}:f`)).toBe("a");
    expect(noteCodes(run)).not.toContain("branch_conflict");
  });

  test("that fails still has its branches merged", async () => {
    const s = rivals(() => process.exit(1));
    const run = await s.go();
    expect([run.status, s.shipped(run, "f"), noteCodes(run)]).toEqual([
      "failed",
      "a",
      ["branch_conflict"],
    ]);
  });
});

test("commits that steps make survive a branch and a fork", async () => {
  const commits = (name) =>
    `${name} [script="touch ${name}; git add ${name}; git commit -qm ${name}"]`;
  const s = flow(
    `${["first", "a", "b", "last"].map(commits).join(" ")} f [shape=component] j [shape=tripleoctagon]
    start -> first -> f f -> a -> j f -> b -> j j -> last -> exit`,
  );
  const subjects = ({ branch }) =>
    s.git("log", "--no-merges", "--format=%an %s", `main..${branch}`).split("\n").sort();
  const run = await s.go();
  const forked = await s.run("fork", run.id, "last");
  const all = ["Tester a", "Tester b", "Tester first", "Tester last"];
  expect([subjects(run), subjects(forked), trace(forked), run.notes]).toEqual([
    all,
    all,
    "last",
    [],
  ]);
});

test("a step is found in a sub-workflow, after the run's own", async () => {
  const step = (name, summary) => ({ name, summary, visit: 1, startedAt: "" });
  const runs = {
    child: { steps: [step("a", "inner")], children: ["grandchild"] },
    grandchild: { steps: [step("b", "innermost")], children: [] },
  };
  const parent = { steps: [step("a", "own")], children: ["child"] };
  const found = async (name) => (await viewStep(parent, name, async (id) => runs[id])).summary;
  expect([await found("a"), await found("b")]).toEqual(["own", "innermost"]);
});

test("chance is spread evenly over the moments of a run", () => {
  const tenths = Array(10).fill(0);
  for (let serial = 0; serial < 2000; serial++)
    tenths[Math.floor(chance({ run: "abc", serial }) * 10)]++;
  expect(tenths.filter((count) => count < 150 || count > 250)).toEqual([]);
});
