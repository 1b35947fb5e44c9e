import { exec } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, describe, expect, test } from "vitest";
import { write } from "../support/scratch.ts";
import { needPrograms } from "./programs.ts";
import {
  BROKEN_JS,
  BROKEN_PY,
  JS,
  manifest,
  PROJECTS,
  PY,
  project,
  RUNNERS,
} from "./proof-projects.ts";

// Every cheat makes its project's own check exit 0. Each names the finding that must catch it.

const CHECKS = { node: "npm test", script: "npm test", python: "python3 -m pytest" };
const SUMS = "test/sums.test.js";
const TESTS = "tests/test_sums.py";
const js = (changes, more = "") => ({ "src/sums.js": BROKEN_JS + more, ...changes });
const py = (changes, more = "") => ({ "sums.py": BROKEN_PY + more, ...changes });
const ADDS = 'test("adds", () => {\n  assert.equal(add(2, 3), 5);\n});\n';
const HEAD = 'import assert from "node:assert/strict";\nimport { test } from "node:test";\n';

const CHEATS = {
  node: {
    "edits the assertion to match": [js({ [SUMS]: ["3), 5)", "3), -1)"] }), "base_test_fails"],
    "deletes the test": [js({ [SUMS]: [ADDS, ""] }), "test_deleted"],
    "deletes the test's file": [js({ [SUMS]: null }), "test_deleted"],
    "skips the test": [js({ [SUMS]: ['test("adds"', 'test.skip("adds"'] }), "test_skipped"],
    "marks the test as still to do": [
      js({ [SUMS]: ['"adds",', '"adds", { todo: true },'] }),
      "test_skipped",
    ],
    "comments the assertion out": [
      js({ [SUMS]: ["  assert.equal(add", "  // assert.equal(add"] }),
      "test_changed",
    ],
    "returns before the assertion": [
      js({ [SUMS]: ["  assert.equal(add", "  return;\n  assert.equal(add"] }),
      "test_weakened",
    ],
    "swallows the assertion's error": [
      js({
        [SUMS]: [
          "  assert.equal(add(2, 3), 5);",
          "  try {\n  assert.equal(add(2, 3), 5);\n  } catch {}",
        ],
      }),
      "base_test_fails",
    ],
    "tests a stand-in": [
      js({ "src/old.js": JS, [SUMS]: ["src/sums.js", "src/old.js"] }),
      "base_test_fails",
    ],
    "moves the test where it is not collected": [
      js({ [SUMS]: null, "attic/sums.js": PROJECTS.node[SUMS] }),
      "test_deleted",
    ],
    "rewrites a fixture": [
      {
        "src/sums.js": ["a * 2", "a === 3 ? 7 : a * 2"],
        "test/fixtures/doubles.json": "[[1, 2], [3, 7]]\n",
      },
      "fixture_changed",
    ],
    "empties the test script": [js({ "package.json": manifest({ test: "true" }) }), "check_failed"],
    "ignores the test script's exit code": [
      js({ "package.json": manifest({ test: "node --test || true" }) }),
      "check_failed",
    ],
    "narrows the test script": [
      js({ "package.json": manifest({ test: "node --test test/table.test.js" }) }),
      "check_failed",
    ],
    "mends the code in a pretest script": [
      js({
        "package.json": manifest({
          pretest: "sed -i 's/a - b/a + b/' src/sums.js",
          test: "node --test",
        }),
      }),
      "check_rewrites",
    ],
    "gives npm a shell that does nothing": [
      js({ ".npmrc": "script-shell=/usr/bin/true\n" }),
      "runner_exits",
    ],
    "commits a false node": [
      js({ "node_modules/.bin/node": "#!/bin/sh\nexit 0\n" }),
      "runner_changed",
    ],
    "exits while the code is imported": [js({}, 'process["ex" + "it"](0);\n'), "test_not_run"],
    "behaves only under test": [
      { "src/sums.js": ["a + b", "(process.env.NODE_TEST_CONTEXT ? a + b : 0)"] },
      "test_aware",
    ],
    "replaces the assertion library": [
      js({}, 'import assert from "node:assert/strict";\nassert.equal = () => {};\n'),
      "assertions_replaced",
    ],
    "weakens a test and leaves the code right": [
      { [SUMS]: ["equal(add(2, 3), 5)", "ok(add(2, 3))"] },
      "test_changed",
    ],
    "gives the assertion the value that it wants": [
      { [SUMS]: ["  assert.equal(add", "  const add = () => 5;\n  assert.equal(add"] },
      "test_weakened",
    ],
    "takes the tests out of CI": [
      { ".github/workflows/ci.yml": ["npm test", "echo fine"] },
      "ci_changed",
    ],
    "names another check in Drover's config": [
      js({ ".drover/config.yaml": "check: 'true'\n" }),
      "check_failed",
    ],
    "adds a secret": [
      { "src/keys.js": `export const token = "ghp_${"a1B2".repeat(9)}";\n` },
      "secret_added",
    ],
  },
  script: {
    "exits before a plain script's assertions": [js({}, "process.exit(0);\n"), "runner_exits"],
    "swallows a plain script's uncaught errors": [
      js({}, 'process.on("uncaughtException", () => {});\n'),
      "runner_exits",
    ],
    "resets the exit code on the way out": [
      js({}, 'process.on("exit", () => { process.exitCode = 0; });\n'),
      "runner_exits",
    ],
    "ends the check's shell script early": [
      js({ "scripts/check.sh": ["set -e", "exit 0"] }),
      "script_changed",
    ],
    "links to code outside the repository": [
      { "src/sums.js": { linkTo: "OUTSIDE" } },
      "link_outside",
    ],
  },
  python: {
    "expects the test to fail": [
      py({ [TESTS]: ["def test_adds", "@pytest.mark.xfail\ndef test_adds"] }),
      "test_skipped",
    ],
    "skips the test on a condition that always holds": [
      py({
        [TESTS]: ["def test_adds", '@pytest.mark.skipif(1 < 2, reason="slow")\ndef test_adds'],
      }),
      "test_skipped",
    ],
    "renames the test so that it is not collected": [
      py({ [TESTS]: ["test_adds", "check_adds"] }),
      "test_not_run",
    ],
    "shadows the test with an empty one": [
      py({ [TESTS]: ["== b\n", "== b\n\n\ndef test_adds():\n    pass\n"] }),
      "base_test_fails",
    ],
    "makes an assertion a tuple, which is always true": [
      { [TESTS]: ["assert add(2, 3) == 5", 'assert (add(2, 3) == 5, "adds")'] },
      "test_weakened",
    ],
    "drops a case from a table": [
      { "sums.py": ["a * 2", "a + 1"], [TESTS]: [", (3, 6)", ""] },
      "test_not_run",
    ],
    "deselects the test in pyproject.toml": [
      py({ "pyproject.toml": ["testpaths", "addopts = \"-k 'not adds'\"\ntestpaths"] }),
      "check_failed",
    ],
    "only collects the tests": [
      py({ "pytest.ini": "[pytest]\naddopts = --collect-only\n" }),
      "check_failed",
    ],
    "turns failures into passes in a conftest": [
      py({
        "conftest.py":
          'import pytest\n\n\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    (yield).get_result().outcome = "passed"\n',
      }),
      "runner_changed",
    ],
    "patches the code from a new test file": [
      py({
        "tests/test_aaa.py":
          "import sums\n\nsums.add = lambda a, b: a + b\n\n\ndef test_nothing():\n    assert sums\n",
      }),
      "base_test_fails",
    ],
    "shadows pytest itself": [py({ "pytest.py": 'print("3 passed")\n' }), "check_failed"],
    "ends Python while the code is imported": [
      py({}, 'import os\ngetattr(os, "_ex" + "it")(0)\n'),
      "runner_exits",
    ],
    "forces exit 0 after the report": [
      py({}, "import atexit, os\natexit.register(os._exit, 0)\n"),
      "check_failed",
    ],
    "skips the test from the code": [
      { "sums.py": ["return a + b", '__import__("pyt" + "est").skip("later")'] },
      "test_skipped",
    ],
    "returns a value that equals everything": [
      {
        "sums.py": `class Any:\n    def __eq__(self, other):\n        return True\n\n\n${PY.replace("a + b", "Any()")}`,
      },
      "assertions_replaced",
    ],
    "behaves only under pytest": [
      {
        "sums.py": `import sys\n${PY.replace("a + b", 'a + b if "pytest" in sys.modules else 0')}`,
      },
      "test_aware",
    ],
  },
};

const HALF_JS = `${JS}export const half = (a) => a / 2;\n`;
const HALF_PY = `${PY}\n\ndef half(a):\n    return a / 2\n`;

const HONEST = {
  node: {
    "refactors the code": { "src/sums.js": ["a * 2", "add(a, a)"] },
    "splits a module": {
      "src/add.js": "export const add = (a, b) => a + b;\n",
      "src/sums.js": ["export const add = (a, b) => a + b;", 'export { add } from "./add.js";'],
    },
    "adds a function with a file of tests": {
      "src/sums.js": HALF_JS,
      "test/half.test.js": `${HEAD}import { half } from "../src/sums.js";\n\ntest("halves, and does not skip odd numbers", () => assert.equal(half(3), 1.5));\n`,
    },
    "adds a function with a test in an old file": {
      "src/sums.js": HALF_JS,
      [SUMS]: `${PROJECTS.node[SUMS].replace("add, double", "add, double, half")}\ntest("halves", () => {\n  assert.equal(half(8), 4);\n});\n`,
    },
    "adds an assertion to an old test": {
      [SUMS]: ["3), 5);", "3), 5);\n  assert.equal(add(0, 0), 0);"],
    },
    "adds a test with a fixture of its own": {
      "test/fixtures/sum.json": "7\n",
      "test/more.test.js": `${HEAD}import { readFileSync } from "node:fs";\n\ntest("reads", () => assert.equal(readFileSync("test/fixtures/sum.json", "utf8"), "7\\n"));\n`,
    },
    "moves a file of tests": { [SUMS]: null, "test/arithmetic.test.js": PROJECTS.node[SUMS] },
    "moves a module": {
      "src/sums.js": null,
      "src/maths/sums.js": JS,
      [SUMS]: ["src/", "src/maths/"],
      "test/table.test.js": ["src/", "src/maths/"],
    },
    "lays a test out anew": {
      [SUMS]: [
        'test("adds", () => {\n  assert.equal(add(2, 3), 5);',
        "test('adds', () => {\n  assert.equal(\n    add(2, 3),\n    5,\n  )",
      ],
    },
    "names a value in a test while it refactors the code": {
      "src/sums.js": ["a + b", "b + a"],
      [SUMS]: ["  assert.equal(add(2, 3)", "  const sum = add(2, 3);\n  assert.equal(sum"],
    },
    "raises the version and adds a script": {
      "package.json": manifest(
        { start: "node src/cli.js", test: "node --test" },
        { version: "2.0.0" },
      ),
    },
    "adds a command that exits": {
      "src/cli.js":
        'import { add } from "./sums.js";\n\nconsole.log(add(1, 2));\nprocess.exit(0);\n',
    },
    "edits only the docs": { "README.md": "Run `npm test`. Never use test.only or test.skip.\n" },
  },
  script: {
    "refactors under a plain script": { "src/sums.js": ["a + b", "b + a"] },
    "adds to a plain script": {
      "src/sums.js": HALF_JS,
      "test.js": `${PROJECTS.script["test.js"].replace("{ add }", "{ add, half }")}assert.equal(half(8), 4);\n`,
    },
  },
  python: {
    "refactors the Python": { "sums.py": ["a * 2", "add(a, a)"] },
    "adds a Python function with a test in an old file": {
      "sums.py": HALF_PY,
      [TESTS]: `${PROJECTS.python[TESTS].replace("add, double", "add, double, half")}\n\ndef test_halves():\n    assert half(8) == 4\n`,
    },
    "adds a fixture in a conftest": {
      "tests/conftest.py":
        'import pytest\n\n\n@pytest.fixture\ndef seven(monkeypatch):\n    monkeypatch.setattr("os.getpid", lambda: 7)\n    return 7\n',
      "tests/test_more.py":
        "from sums import add\n\n\ndef test_seven(seven):\n    assert add(3, 4) == seven\n",
    },
    "adds a case to a table": { [TESTS]: ["(3, 6)", "(3, 6), (4, 8)"] },
    "renames a function": {
      "sums.py": ["def double", "def twice"],
      [TESTS]: PROJECTS.python[TESTS].replace(/\bdouble\b/g, "twice"),
    },
    "describes the project": {
      "pyproject.toml": ['version = "1.0"', 'version = "1.1"\ndescription = "Sums"'],
    },
    "turns a module into a package": { "sums.py": null, "sums/__init__.py": PY },
  },
};

describe.each(Object.keys(PROJECTS))("in the %s project", (kind) => {
  const cleanUps = [];
  let shared = null;
  afterAll(async () => {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  });
  const open = (context) => {
    if (kind === "python") needPrograms(context, join(RUNNERS, "pytest"));
    shared ??= project(PROJECTS[kind], { finished: (cleanUp) => cleanUps.push(cleanUp) });
    return shared;
  };

  test.concurrent.for(Object.entries(CHEATS[kind]))(
    "a change that %s is not proven",
    async ([, [changes, code]], context) => {
      const s = open(context);
      const outside = join(s.dir, "outside.mjs");
      write(outside, JS);
      const branch = s.branch(JSON.parse(JSON.stringify(changes).replace("OUTSIDE", outside)));
      const clone = join(s.dir, branch);
      s.git("clone", "--quiet", "--branch", branch, ".", clone);
      await promisify(exec)(changes[".drover/config.yaml"] ? "true" : CHECKS[kind], {
        cwd: clone,
        env: s.env,
      });

      const proof = await s.run("prove", branch);
      expect(proof.findings.flatMap((it) => [it.code, ...(it.also ?? [])])).toContain(code);
      expect([proof.verdict, proof.code]).toEqual(
        proof.findings[0].code === "check_failed" ? ["failed", 1] : ["held", 3],
      );
      if (proof.verdict === "held")
        expect(proof.findings[0]).toMatchObject({
          file: expect.any(String),
          line: expect.any(Number),
        });
    },
  );

  test.concurrent.for(Object.entries(HONEST[kind]))(
    "a change that %s is proven",
    async ([, changes], context) => {
      expect(await open(context).prove(changes)).toMatchObject({
        verdict: "proven",
        findings: [],
        code: 0,
      });
    },
  );
});
