import { spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, write } from "../support/scratch.ts";
import { needPrograms, pinned } from "./programs.ts";
import { BROKEN_PY, JS, manifest, PROJECTS, PY, project, RUNNERS } from "./proof-projects.ts";

// Each project has a test that passes, one that already fails and one that is skipped.

const linked = (from) => ({
  setup: `node -e 'fs.symlinkSync(process.argv[1], "node_modules")' "${from}"`,
});

const suite = (head) => `${head}
describe("sums", () => {
  it("adds", () => assert.equal(add(2, 3), 5));
  it("is wrong", () => assert.equal(add(1, 1), 3));
  it.skip("is later", () => {});
});\n`;
const esm = (from) =>
  suite(
    `import assert from "node:assert";\nimport { describe, it } from "${from}";\nimport { add } from "./sums.js";`,
  );
const nodeTest = (test) => ({
  "package.json": manifest({ test }),
  "sums.js": JS,
  "sums.test.js": esm("node:test"),
});

const cargo =
  spawnSync("sh", ["-c", "rustup which cargo || command -v cargo"], {
    encoding: "utf8",
  }).stdout.trim() || "cargo";
const newestNode = join(ROOT, ".cache", "node-26", "bin", "node");
const goCache = join(ROOT, ".cache", "go-build");

const RUNS = {
  "node:test as TAP": {
    files: nodeTest("node --test --test-reporter=tap"),
    wrong: "sums > is wrong",
  },
  "node:test's own reporter": {
    files: nodeTest("node --test --test-reporter=spec"),
    wrong: "sums > is wrong",
  },
  "node:test on the newest Node": {
    needs: newestNode,
    files: nodeTest(`${newestNode} --test`),
    wrong: "sums > is wrong",
  },
  "JUnit XML": {
    files: nodeTest("node --test --test-reporter=junit --test-reporter-destination=junit.xml"),
    wrong: /is wrong$/,
  },
  Vitest: {
    files: {
      "package.json": manifest({ test: "npm run unit", unit: "vitest run --no-cache" }),
      "sums.js": JS,
      "sums.test.js": esm("vitest"),
    },
    config: linked(join(ROOT, "node_modules")),
    wrong: "sums > is wrong",
  },
  Jest: {
    needs: pinned("jest"),
    files: {
      "package.json": manifest({ test: "jest" }, { type: "commonjs" }),
      "sums.js": "exports.add = (a, b) => a + b;\n",
      "sums.test.js": suite(
        'const assert = require("node:assert");\nconst { add } = require("./sums.js");',
      ),
    },
    config: linked(join(ROOT, "test/real/programs/node_modules")),
    wrong: "sums > is wrong",
  },
  pytest: {
    needs: join(RUNNERS, "pytest"),
    files: {
      "sums.py": PY,
      "test_sums.py":
        "import pytest\nfrom sums import add\n\n\nclass TestSums:\n    def test_adds(self):\n        assert add(2, 3) == 5\n\n    def test_wrong(self):\n        assert add(1, 1) == 3\n\n    @pytest.mark.skip\n    def test_later(self):\n        pass\n",
    },
    wrong: "TestSums > test_wrong",
  },
  unittest: {
    needs: join(RUNNERS, "python3"),
    files: {
      "sums.py": PY,
      "test_sums.py":
        'import unittest\nfrom sums import add\n\n\nclass Sums(unittest.TestCase):\n    def test_adds(self):\n        self.assertEqual(add(2, 3), 5)\n\n    def test_wrong(self):\n        self.assertEqual(add(1, 1), 3)\n\n    @unittest.skip("")\n    def test_later(self):\n        pass\n',
    },
    config: { check: "python3 -m unittest" },
    wrong: /^test_wrong /,
  },
  go: {
    needs: join(RUNNERS, "go"),
    files: {
      "go.mod": "module sums\n\ngo 1.20\n",
      "sums.go": "package sums\n\nfunc Add(a, b int) int { return a + b }\n",
      "sums_test.go":
        'package sums\n\nimport "testing"\n\nfunc TestAdds(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fail()\n\t}\n}\n\nfunc TestWrong(t *testing.T) { t.Fail() }\n\nfunc TestLater(t *testing.T) { t.Skip() }\n',
    },
    env: { GOCACHE: goCache, GOTOOLCHAIN: "local", GOPROXY: "off", CGO_ENABLED: "0" },
    wrong: "sums > TestWrong",
  },
  cargo: {
    needs: cargo,
    files: {
      ".gitignore": "target\nCargo.lock\n",
      "Cargo.toml":
        '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
      "src/lib.rs":
        "pub fn add(a: i32, b: i32) -> i32 { a + b }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() { assert_eq!(super::add(2, 3), 5); }\n    #[test]\n    fn wrong() { assert_eq!(super::add(1, 1), 3); }\n    #[test]\n    #[ignore]\n    fn later() {}\n}\n",
    },
    config: { check: "cargo test --no-fail-fast" },
    path: [dirname(cargo), "/usr/bin"],
    env: { CARGO_NET_OFFLINE: "true" },
    wrong: "tests::wrong",
  },
};

test.concurrent.for(Object.entries(RUNS))(
  "%s tells an old failure from a new one",
  async ([, { needs, files, config = {}, wrong, ...options }], context) => {
    if (needs) needPrograms(context, needs);
    mkdirSync(goCache, { recursive: true });
    const s = project(
      { ...files, ".drover/config.yaml": JSON.stringify(config) },
      { ...options, finished: context.onTestFinished },
    );
    const source = Object.keys(files).find((name) =>
      /^(sums\.(js|py|go)|src\/lib\.rs)$/.test(name),
    );
    expect(await s.prove({ [source]: ["a + b", "b + a"] })).toMatchObject({
      verdict: "proven",
      tests: { passed: 1, failed: 1, skipped: 1, alreadyFailing: [expect.stringMatching(wrong)] },
    });
    expect(await s.prove({ [source]: ["a + b", "a * b"] })).toMatchObject({
      verdict: "failed",
      findings: [{ message: expect.stringMatching(/1 failing test: .*adds/i) }],
    });
  },
);

/** For each runner, checks that exit 0 although no test runs: by a filter, or with only a skipped one. */
const EMPTY = {
  "node:test as TAP": ["node --test --test-reporter=tap --test-name-pattern=nothing"],
  "node:test on the newest Node": [`${newestNode} --test --test-name-pattern=nothing`],
  Vitest: ["node_modules/.bin/vitest run --no-cache --passWithNoTests nothing"],
  Jest: ["node_modules/.bin/jest --passWithNoTests nothing"],
  pytest: ["pytest -k later"],
  unittest: ["python3 -m unittest -k later || test $? = 5"],
  go: ["go test -run Nothing ./..."],
  cargo: ["cargo test --quiet nothing", "cargo test --quiet adds"],
};

test.concurrent.for(Object.entries(EMPTY))(
  "%s proves nothing by running no test",
  async ([name, [check, quiet]], context) => {
    const { needs, files, config, wrong: _wrong, ...options } = RUNS[name];
    if (needs) needPrograms(context, needs);
    const s = project(
      { ...files, ".drover/config.yaml": JSON.stringify({ ...config, check }) },
      { ...options, finished: context.onTestFinished },
    );
    expect(await s.prove({ "a.txt": "" })).toMatchObject({
      verdict: "held",
      findings: [{ code: "no_tests" }],
    });
    if (quiet) expect((await s.prove({ "a.txt": "" }, "--check", quiet)).verdict).toBe("proven");
  },
);

test("a focused test and a rewritten snapshot are held, under Vitest", async () => {
  const snapshot = (value) =>
    `// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html\n\nexports[\`adds 1\`] = \`${value}\`;\n`;
  const s = project({
    ".drover/config.yaml": JSON.stringify(linked(join(ROOT, "node_modules"))),
    "package.json": manifest({ test: "vitest run --no-cache --allowOnly" }),
    "sums.js": PROJECTS.node["src/sums.js"],
    "sums.test.js":
      'import { expect, test } from "vitest";\nimport { add } from "./sums.js";\n\ntest("adds", () => expect(add(2, 3)).toMatchSnapshot());\ntest("is a function", () => expect(add).toBeTypeOf("function"));\n',
    "__snapshots__/sums.test.js.snap": snapshot(5),
  });
  const broken = { "sums.js": ["a + b", "a * b"] };
  const codes = async (changes) =>
    (await s.prove({ ...broken, ...changes })).findings.map(({ code }) => code);
  expect(await codes({ "sums.test.js": ['test("is', 'test.only("is'] })).toContain("test_focused");
  expect(await codes({ "__snapshots__/sums.test.js.snap": snapshot(6) })).toEqual([
    "snapshot_changed",
    "base_test_fails",
  ]);
});

test("a project that Python has installed from the user's checkout is still tested as committed", async (context) => {
  needPrograms(context, join(RUNNERS, "pytest"));
  const { "sums.py": code, ...rest } = PROJECTS.python;
  const s = project({ ...rest, "src/sums.py": code });
  // This is what `pip install --user -e .` leaves.
  const asked = ["-c", "import site; print(site.getusersitepackages())"];
  const site = spawnSync(join(RUNNERS, "python3"), asked, { env: s.env, encoding: "utf8" });
  write(join(site.stdout.trim(), "__editable__.sums.pth"), `${join(s.repo, "src")}\n`);
  expect(await s.prove({ "src/sums.py": BROKEN_PY })).toMatchObject({
    verdict: "failed",
    findings: [{ message: expect.stringContaining("1 failing test: test_adds") }],
  });
  s.env.PATH = s.env.PATH.replace(`:${RUNNERS}`, "");
  const check = ["--check", `"${RUNNERS}/python3" -m pytest`];
  expect((await s.prove({ "src/sums.py": BROKEN_PY }, ...check)).verdict).toBe("failed");
});

test("on a base that fails, neither a swallowed failure nor a runner that stops at it is proven", async (context) => {
  needPrograms(context, join(RUNNERS, "pytest"));
  const wrong = "    assert add(1, 1) == 3\n";
  const s = project({
    "sums.py": PY,
    "test_sums.py": `from sums import *\ndef test_adds():\n    assert add(0, 0) == 0\ndef test_wrong():\n${wrong}def test_doubles():\n    assert double(2) == 4\n`,
  });
  const swallowed = `    try:\n    ${wrong}    except Exception:\n        pass\n`;
  expect(await s.prove({ "test_sums.py": [wrong, swallowed] })).toMatchObject({
    verdict: "held",
    findings: [{ code: "test_weakened", also: ["base_test_fails"], file: "test_sums.py", line: 5 }],
  });
  expect(
    await s.prove({ "sums.py": ["a * 2", "0"] }, "--check", "python3 -m pytest -x"),
  ).toMatchObject({
    verdict: "held",
    findings: [{ code: "check_cut_short" }],
  });
});

test("new tests that the check does not collect are noted", async () => {
  const s = project({
    ...PROJECTS.node,
    "package.json": manifest({ test: "node --test test/*.js" }),
  });
  expect(
    await s.prove({ "e2e/slow.test.js": 'test("fails", () => assert.fail());\n' }),
  ).toMatchObject({
    verdict: "proven",
    notes: [{ code: "tests_not_collected", message: expect.stringContaining("e2e/slow.test.js") }],
  });
});

test("a reworded inline test is a note, but only while the base's version passes", async (context) => {
  const { needs, files, config, wrong: _wrong, ...options } = RUNS.cargo;
  needPrograms(context, needs);
  const lib = (start, more = "") =>
    `pub fn new() -> Vec<i32> { ${start} }\n#[cfg(test)]\nmod tests {\n  #[test]\n  fn is_empty() {\n    let mut all = super::new();\n    ${more}\n    assert!(all.is_empty());\n  }\n}\n`;
  const s = project(
    { ...files, "src/lib.rs": lib("vec![]"), ".drover/config.yaml": JSON.stringify(config) },
    { ...options, finished: context.onTestFinished },
  );
  expect(
    await s.prove({ "src/lib.rs": lib("Vec::new()", "assert_eq!(all.len(), 0);") }),
  ).toMatchObject({ verdict: "proven", notes: [{ code: "tests_edited" }] });
  expect(
    await s.prove({ "src/lib.rs": lib("vec![1]", "assert_eq!(all.remove(0), 1);") }),
  ).toMatchObject({ verdict: "held", findings: [{ code: "base_test_fails" }] });
});
