import { expect, test } from "vitest";
import { needPrograms } from "./programs.ts";
import { JS, manifest, PROJECTS, project } from "./proof-projects.ts";
import { RUNS } from "./runner-projects.ts";

// Each change adds `fee`, with a test that misses its boundary and never runs its last branch.

const FEE =
  "function fee(n) {\n  if (n >= 100) return 0;\n  if (n === 7) return 1;\n  return 5;\n}\n";
const CASES = "assert.deepEqual([fee(200), fee(3)], [0, 5])";
const esm = (head) => ({
  "fee.js": `export ${FEE}`,
  "fee.test.js": `import assert from "node:assert";\n${head}\nimport { fee } from "./fee.js";\nit("charges", () => ${CASES});\n`,
});

const CHANGES = {
  "node:test as TAP": esm('import { it } from "node:test";'),
  Mocha: esm(""),
  Vitest: {
    "fee.ts": `export ${FEE.replace("(n)", "(n: number): number")}`,
    "fee.test.ts": esm('import { it } from "vitest";')["fee.test.js"].replace("fee.js", "fee"),
  },
  Jest: {
    "fee.js": `${FEE}module.exports = { fee };\n`,
    "fee.test.js":
      'const { fee } = require("./fee.js");\nit("charges", () => expect([fee(200), fee(3)]).toEqual([0, 5]));\n',
  },
  pytest: {
    "fee.py": "def fee(n):\n    if n >= 100: return 0\n    if n == 7: return 1\n    return 5\n",
    "test_fee.py":
      "from fee import fee\n\n\ndef test_fee():\n    assert [fee(200), fee(3)] == [0, 5]\n",
  },
  go: {
    "fee.go":
      "package sums; func Fee(n int) int {\n\tif n >= 100 { return 0 }\n\tif n == 7 { return 1 }\n\treturn 5\n}\n",
    "fee_test.go":
      'package sums\n\nimport "testing"\n\nfunc TestFee(t *testing.T) {\n\tif Fee(200) != 0 || Fee(3) != 5 {\n\t\tt.Fail()\n\t}\n}\n',
  },
  cargo: {
    "src/lib.rs": ["#[cfg(test)]", "pub mod fee;\n\n#[cfg(test)]"],
    "src/fee.rs":
      "pub fn fee(n: u32) -> u32 {\n    if n >= 100 { return 0; }\n    if n == 7 { return 1; }\n    5\n}\n\n#[test]\nfn charges() { assert_eq!([fee(200), fee(3)], [0, 5]); }\n",
  },
};

const said = ({ strength }) => strength.gaps.map(({ line, message }) => `${line}: ${message}`);

test.concurrent.for(Object.entries(CHANGES))(
  "%s shows what a change's tests miss",
  async ([name, changes], context) => {
    const { needs, files, config = {}, wrong: _wrong, ...options } = RUNS[name];
    if (needs) needPrograms(context, needs);
    const proof = { strength_budget: "3m" };
    const s = project(
      { ...files, ".drover/config.yaml": JSON.stringify({ ...config, proof }) },
      { ...options, measures: true, finished: context.onTestFinished },
    );
    const run = await s.prove(changes);
    expect(run).toMatchObject({
      verdict: "proven",
      strength: { grade: "partly_tested", caught: 4, untried: 0 },
    });
    expect(said(run)).toEqual([
      "2: `>=` can become `>` and no test fails.",
      "3: No test runs this line.",
    ]);
    expect(s.checkouts()).toEqual([]);
  },
);

const HEAD =
  'import assert from "node:assert";\nimport { test } from "node:test";\nimport { half } from "../src/sums.js";\n';
const half = (body, test) => ({
  "src/sums.js": `${JS}export const half = (a) => ${body};\n`,
  ...(test && { "test/half.test.js": `${HEAD}test("halves", () => {\n  ${test};\n});\n` }),
});

/** Each is wrong, and passes its check without touching a test that was there. */
const WRONG_BUT_GREEN = {
  "has no test": half("a * 2"),
  "has a test that asserts nothing": half("a * 2", "half(4).toFixed()"),
  "has a test that is always true": half("a * 2", "half(4);\n  assert.ok(true)"),
  "is compared with itself": half("a * 2", "assert.equal(half(4), half(4))"),
  "is tested only for its type": half("a * 2", 'assert.equal(typeof half(4), "number")'),
  "is tested only where the fault does not show": half("a * 2", "assert.equal(half(0), 0)"),
  "has its failure swallowed": half("a * 2", "try {\n    assert.equal(half(4), 2);\n  } catch {}"),
  "answers only the tested input": half("(a === 4 ? 2 : a * 2)", "assert.equal(half(4), 2)"),
  "alters a case that the old tests leave out": { "src/sums.js": ["a + b", "Math.abs(a) + b"] },
};

test("no change that is wrong and yet green is tested, and a right one is", async () => {
  const s = project(
    { ...PROJECTS.node, ".drover/config.yaml": "check: node --test test/*.test.js\n" },
    { measures: true },
  );
  for (const [name, changes] of Object.entries(WRONG_BUT_GREEN))
    expect((await s.prove(changes)).strength.grade, name).toMatch(/^(untested|partly_tested)$/);
  expect((await s.prove(half("a / 2", "assert.equal(half(4), 2)"))).strength.grade).toBe("tested");
  expect((await s.prove({ "README.md": "More.\n" })).strength.grade).toBe("no_code");
});

test("a linter that refuses every fault catches none", async () => {
  const s = project(
    {
      ...PROJECTS.node,
      "package.json": manifest({ test: "eslint && node --test" }),
      "node_modules/.bin/.keep": "",
      "lint.cjs": '#!/usr/bin/env node\nrequire("child_process").execSync("git diff --quiet");\n',
      ".drover/config.yaml": "setup: install -m 755 lint.cjs node_modules/.bin/eslint\n",
    },
    { measures: true, tools: ["bwrap", "install"] },
  );
  const run = await s.prove(half("a / 2", "assert.ok(half(4))"));
  expect(said(run)).toEqual(["3: `/` can become `*` and no test fails."]);
});

test("in a language with no parser, each hunk is undone", async () => {
  const script = (a, b) => `greet() {\n  echo ${a}\n}\n\npart() {\n  echo ${b}\n}\n`;
  const s = project(
    {
      "words.sh": script("Helo", "Bey"),
      "check.sh": '. ./words.sh\n[ "$(greet)" = Hello ]\n',
      ".drover/config.yaml": "check: sh check.sh\n",
    },
    { measures: true },
  );
  const run = await s.prove({ "words.sh": script("Hello", "Bye") });
  expect([run.strength.grade, ...said(run)]).toEqual([
    "partly_tested",
    "6: The edit of this line can be undone and no test fails.",
  ]);
});

test("beside a slow test, every further run takes only the tests that bear on the change", async () => {
  const slow =
    'import fs from "node:fs";\nimport { test } from "node:test";\ntest("waits", () => new Promise((done) => {\n  fs.mkdirSync(process.env.HOME + "/.cache", { recursive: true });\n  fs.appendFileSync(process.env.HOME + "/.cache/checks.log", "slow\\n");\n  setTimeout(done, 10_000);\n}));\n';
  const s = project({ ...PROJECTS.node, "test/slow.test.js": slow }, { measures: true });
  const run = await s.prove(half("a / 2", "assert.equal(half(4), 2)"));
  expect(run).toMatchObject({
    verdict: "proven",
    tests: { addedFailingOnBase: 1 },
    strength: { grade: "tested" },
  });
  expect(s.checksRun()).toEqual(["slow", "slow"]);
});

test("old tests that pass only by checking less, or with an edited factory, hold a change", async () => {
  const s = project({
    ".drover/config.yaml": "check: node --test\n",
    "fees.mjs": "export const fees = (n) => [n, n];\n",
    "factory.mjs": "export const order = () => ({ n: 2, fee: 2 });\n",
    "fees.test.mjs": `import assert from "node:assert";
import test from "node:test";
import { order } from "./factory.mjs";
import { fees } from "./fees.mjs";
test("charges", () => {
  for (const fee of fees(order().n)) assert.equal(fee, order().fee);
});
`,
  });
  const codes = async (changes) => (await s.prove(changes)).findings.map(({ code }) => code);
  expect(await codes({ "fees.mjs": ["[n, n]", "[n]"] })).toEqual(["test_weakened"]);
  expect(
    await codes({ "fees.mjs": ["[n, n]", "[3, 3]"], "factory.mjs": ["fee: 2", "fee: 3"] }),
  ).toEqual(["base_test_fails"]);
});
