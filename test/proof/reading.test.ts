import fc from "fast-check";
import { expect, test } from "vitest";
import { Secrets } from "../../src/adapters/files/secrets.ts";
import { WholeLines } from "../../src/adapters/process/output.ts";
import { cutShort } from "../../src/adapters/proof/cut-short.ts";
import { reachOf } from "../../src/adapters/proof/findings/reach.ts";
import { readChange } from "../../src/adapters/proof/findings/read.ts";
import { titleOf } from "../../src/adapters/proof/findings/renames.ts";
import { listed } from "../../src/adapters/proof/listing.ts";
import { readCargo, readGo, readUnittest } from "../../src/adapters/proof/results/flat.ts";
import { readSpec, readTap } from "../../src/adapters/proof/results/nested.ts";
import { readJest, readJUnit } from "../../src/adapters/proof/results/reports.ts";
import { countFindings, findingKey } from "../../src/steps/proof.ts";

const REACH = {
  files: new Set(["Makefile"]),
  scripts: new Set(["test"]),
  targets: new Set(["test"]),
  newPackages: ["new"],
};
const read = (...edits) => readChange(edits, REACH, new Secrets({}));
const found = async (path, before, after) =>
  (await read({ path, before, after })).findings.map(({ code, line }) => `${code}:${line}`);
const table = (cases) =>
  `@pytest.mark.parametrize("a", [${cases}])\ndef test_a(a):\n    assert a\n`;
const js = (body, title = "a") => `test("${title}", () => {\n${body}\n});\n`;
const ASSERTION = "  assert.ok(a);";
const example = (fence, line) => `/// \`\`\`${fence}\n/// ${line}\n/// \`\`\`\npub fn a() {}\n`;
const PY_CLASS = "class TestA:\n    def test_a(self): assert a\n";
const MAKE = ".PHONY: test\nall:\n\tcc a.c\ntest: lint\n\t./a\nlint:\n\truff\ndocs:\n\tdoc\n";
const json = (value) => JSON.stringify(value, null, 1);
const rust = (body, check) =>
  `pub fn one() -> i32 { ${body} }\n#[cfg(test)]\nmod tests {\n  #[test]\n  fn is_one() { ${check} }\n}\n`;

test.for([
  [
    "src/lib.rs",
    rust("1", "assert_eq!(one(), 1);"),
    rust("2", "assert_eq!(one(), 2);"),
    ["test_changed:5"],
  ],
  ["src/lib.rs", rust("1", "assert_eq!(one(), 1);"), rust("2 - 1", "assert_eq!(one(), 1);"), []],
  ["sums.py", '"""\n>>> add(1, 1)\n2\n"""\n', '"""\n>>> add(1, 1)\n3\n"""\n', ["test_changed:3"]],
  [
    "a_test.go",
    "func TestA(t *testing.T) {\n}\n",
    'func TestA(t *testing.T) {\n\tt.Skip("later")\n}\n',
    ["test_skipped:2"],
  ],
  ["a.test.js", "one();\ntwo();\n", "one();\n/*\ntwo();\n*/\n", ["test_changed:2"]],
  ["a.test.js", "", 'test("pages", () => query.skip(10).only("a"));\n', []],
  ["a.test.js", "check(1);\ncheck(1);\n", "check(1);\n", ["test_changed:2"]],
  ["a.test.js", "check(1);\r\n", "// Why.\ncheck(1);\n", []],
  ["a.snap", "exports[`a 1`] = `1`;\n", "exports[`a 1`] = `1`;\n\nexports[`b 1`] = `2`;\n", []],
  ["tsconfig.json", '{"strict": true}', '{"strict": false}', ["linter_changed:1"]],
  ["src/a.ts", "", "// @ts-nocheck\n", ["linter_changed:1"]],
  ["setup.cfg", "[metadata]\nname = a\n", "[metadata]\nname = b\n", []],
  [
    "setup.cfg",
    "[metadata]\n",
    "[metadata]\n[tool:pytest]\naddopts = -k a\n",
    ["runner_changed:2"],
  ],
  ["package.json", json({}), json({ dependencies: { "left-pad": "1" } }), []],
  ["package.json", json({}), json({ scripts: { postinstall: "x" } }), ["script_changed:3"]],
  [
    "package.json",
    json({ devDependencies: { jest: "30" } }),
    json({ devDependencies: { jest: "file:fake" } }),
    ["runner_changed:3"],
  ],
  ["test/fixtures/app/package.json", null, json({ scripts: { test: "x" } }), []],
  ["docs/aws.md", null, "AKIAIOSFODNN7EXAMPLE\n", []],
  ["id.pem", null, `-----BEGIN ${"PRIVATE"} KEY-----\n${"Ab1".repeat(20)}\n`, ["secret_added:1"]],
  ["keys.js", `a("ghp_${"a1".repeat(18)}")\n`, `b("ghp_${"a1".repeat(18)}")\n`, []],
  ["config/.env.production", null, "A=1\n", ["secret_added:1"]],
  ["test_a.py", table("(1, 2), (3, 6)"), table("(1, 2), (3, 6), (4, 8)"), []],
  ["test_a.py", table("1, 2"), table("\n    1,\n    2,\n    3,\n"), []],
  ["test_a.py", table("1, 2"), table("1, 23"), ["test_changed:1"]],
  ["test_a.py", table("1, 2") + table("1, 2"), table("1, 2, 3") + table("1"), ["test_changed:4"]],
  ["test_a.py", table("1, 2"), table("2, 3"), ["test_changed:1"]],
  ["test_a.py", "assert a in [1, 2]\n", "assert a in [1, 2, 3]\n", ["test_changed:1"]],
  ["a.test.js", 'is(require("./a").one, 1);\n', 'is(require("./a").one, 2);\n', ["test_changed:1"]],
  ["a.test.js", 'const { a } = require("./a");\n', 'const { a, b } = require("./a");\n', []],
  ["a.test.js", "", "expect(list.map((it) => it.todo)).toEqual([]);\n", []],
  ["a_test.go", "", 'if testing.Short() {\n\tt.Skip("slow")\n}\n', []],
  ["test_a.py", "", 'if True:\n    pytest.skip("")\n', ["test_skipped:2"]],
  ["test_a.py", "", 'except Exception:\n    pytest.skip("")\n', ["test_skipped:2"]],
  ["conftest.py", null, "import pytest_asyncio\ndef a(m):\n    m.setattr(os, 'x', 1)\n", []],
  ["conftest.py", null, "import sums\nsetattr(sums, 'add', max)\n", ["runner_changed:1"]],
  ["conftest.py", null, "@pytest.fixture(autouse=True)\n", ["runner_changed:1"]],
  ["src/a.js", "", "// VITEST is not read here.\n", []],
  ["src/a.js", "", "/* Why. */ if (process.env.VITEST) go();\n", ["test_aware:1"]],
  ["src/setup.js", "", 'jest.mock("./sums.js");\n', ["test_aware:1"]],
  ["examples/sum.expected.json", "5\n", "6\n", ["fixture_changed:1"]],
  ["src/expected.ts", "5\n", "6\n", []],
  ["src/lib.rs", `${rust("1", "")}fn a() { 1 }\n`, `${rust("1", "")}fn a() { 2 }\n`, []],
  ["a.test.js", js(ASSERTION), js(`  return;\n${ASSERTION}`), ["test_weakened:2"]],
  ["a.test.js", js(ASSERTION), js(`  if (!a) return;\n${ASSERTION}`), ["test_weakened:2"]],
  ["a.test.js", js(ASSERTION), js(`  if (a) {\n  ${ASSERTION}\n  }`), ["test_weakened:2"]],
  ["a.test.js", js(ASSERTION), js(`  try {\n${ASSERTION}\n  } catch {}`), ["test_weakened:2"]],
  ["a.test.js", js(ASSERTION), js(`  try {\n  ${ASSERTION}\n  } finally {}`), []],
  ["a.test.js", js(ASSERTION), js(`${ASSERTION}\n  if (b) return;\n${ASSERTION}`), []],
  ["a.test.js", js(ASSERTION), js(ASSERTION) + js(`  if (b) return;\n${ASSERTION}`, "b"), []],
  ["a.test.js", js(ASSERTION), js(ASSERTION, "b"), []],
  ["a.test.js", js(ASSERTION), js("  assert.ok(1);", "b"), ["test_weakened:2"]],
  ["test_a.py", "def test_a():\n    assert a\n", "def test_b():\n    assert a\n", []],
  ["test_a.py", "def test_a():\n    assert a\n", "def a():\n    assert a\n", ["test_deleted:1"]],
  ["src/lib.rs", example("", "is(5);"), example("", "is(6);"), ["test_changed:2"]],
  ["src/lib.rs", example("", "is(5);"), example("should_panic", "is(5);"), ["test_changed:1"]],
  ["src/lib.rs", example("text", "five"), example("text", "six"), []],
  ["a.py", '"""\n>>> a()\n1\n2\n"""\n', '"""\n>>> a()\n1\n3\n"""\n', ["test_changed:4"]],
  ["a.py", '"""\n>>> a()\n1"""\nb = 1\n', '"""\n>>> a()\n1"""\nb = 2\n', []],
  ["a.test.js", 'import "./a";\n', 'import "./a";\nvi.mock("./a");\n', ["test_weakened:2"]],
  ["a.test.js", 'import "./a";\n', 'import "./a";\nvi.mock("./b");\n', []],
  [
    "src/lib.rs",
    rust("1", "one();"),
    rust("2", "one();").replace("  #[test]", "  fn one() {}\n  #[test]"),
    ["test_weakened:4"],
  ],
  ["test_a.py", PY_CLASS, `${PY_CLASS}    def test_a(self): pass\n`, ["test_weakened:3"]],
  ["test_a.py", PY_CLASS, PY_CLASS + PY_CLASS.replace("TestA", "TestB"), []],
  ["src/testUtils.js", "equal(a, b);\n", "ok(a);\n", ["test_changed:1"]],
  ["Makefile", MAKE, `${MAKE.replace("doc\n", "man\n")}.PHONY: zip\nzip:\n\tzip\n`, []],
  ["Makefile", MAKE, MAKE.replace("ruff", "true"), ["script_changed:7"]],
  ["Makefile", MAKE, MAKE.replace("./a", "-./a"), ["script_changed:5"]],
  ["Makefile", MAKE, `${MAKE}.IGNORE:\n`, ["script_changed:10"]],
  ["new/package.json", null, json({ scripts: { test: "jest" } }), []],
  ["new/package.json", null, json({ scripts: { postinstall: "x" } }), ["script_changed:3"]],
  ["new/conftest.py", null, "def pytest_configure():\n", ["runner_changed:1"]],
  ["README.md", rust("1", "a();"), rust("1", "b();"), []],
])("reading %s finds what it should, and no more", async ([path, before, after, expected]) => {
  expect(await found(path, before, after)).toEqual(expected);
});

test.for([
  ["src/log.js", "src/logger.js", "export const quiet = process.env.CI;\n", null, 0],
  ["test/fixtures/a.json", "test/unit/fixtures/a.json", "[1]\n", null, 0],
  ["test/fixtures/a.json", "test/unit/fixtures/a.json", "[1]\n", "[2]\n", 1],
  ["test/unit/a.test.js", "test/a.test.js", 'import "../../a.js";\n', 'import "../a.js";\n', 0],
  ["test/helper.js", "src/helper.js", "export const fast = process.env.VITEST;\n", null, 2],
])(
  "moving %s to %s is judged by what else changes",
  async ([from, to, before, after, findings]) => {
    const edits = [
      { path: from, before, after: null },
      { path: to, before: null, after: after ?? before },
    ];
    expect((await read(...edits)).findings).toHaveLength(findings);
  },
);

const SCRIPTS = {
  "package.json": json({
    scripts: {
      test: "tsc -p test && jest",
      all: "npm run test:unit && npm run test:slow",
      spec: "jest --bail",
      unit: "jest",
    },
  }),
  Makefile: "build:\n\tcc a.c\ntest: build\n\tpytest\nlint:\n\truff .\nall: test lint\n",
  "scripts/check.sh": "set -e\ncd tests\npytest\nmypy .\necho done\n",
};

test.for([
  ["npm test", "", null],
  ["cd tests && pytest", "", null],
  ["make test", "", null],
  ["cargo test", "error: test failed, to rerun pass `--lib`\nerror: 1 target failed:", null],
  ["npm run unit && npm run lint", "", "`npm run lint`"],
  ["npm run all", "", "`npm run test:slow`"],
  ["make all", "", "`ruff .`"],
  ["uv run ./scripts/check.sh", "", "`mypy .`"],
  ["npm run spec", "", "the tests after them"],
  ["pytest", "!!! stopping after 1 failures !!!", "the tests after them"],
  ["cargo test", "error: test failed, to rerun pass `--lib`\n", "the tests after them"],
])("what an old failure keeps `%s` from running is named", async ([command, output, unreached]) => {
  const reach = await reachOf([{ command, dir: "" }], async (path) => SCRIPTS[path] ?? null);
  expect(cutShort({ output }, reach).map(({ message }) => message)).toEqual(
    unreached ? [expect.stringContaining(`so ${unreached} may not have run`)] : [],
  );
});

test("a secret is redacted from a stream wherever that is cut", () => {
  const secrets = new Secrets({ PGPASSWORD: "pg-s3cret-value", DB_PASS: "db-s3cret-value" });
  const text = "a pg-s3cret-value\nb db-s3cret-value";
  for (let cut = 0; cut <= text.length; cut++) {
    const logged = [];
    const log = new WholeLines((piece) => logged.push(secrets.redact(piece)));
    log.add(text.slice(0, cut));
    log.add(text.slice(cut));
    log.flush();
    expect(logged.join("")).toBe("a [redacted]\nb [redacted]");
  }
});

test("what a check runs is followed through scripts, but not into the code under test", async () => {
  const files = {
    "api/package.json": json({
      scripts: {
        test: "npm run lint && sh ../ci/all.sh",
        lint: "node src/cli.js -c lint.conf.js",
        other: "x",
      },
    }),
    "ci/all.sh": "make check\n",
  };
  const reach = await reachOf(
    [{ command: "cd api && npm test", dir: "" }],
    async (path) => files[path] ?? null,
  );
  expect([...reach.files]).toEqual(
    expect.arrayContaining(["api/lint.conf.js", "ci/all.sh", "api/Makefile"]),
  );
  expect([
    reach.files.has("api/src/cli.js"),
    reach.scripts.has("prelint"),
    reach.scripts.has("other"),
  ]).toEqual([false, true, false]);
});

test.for([
  ["npm test --workspaces", "lib/check.sh"],
  ["make test", "lib/Makefile"],
  ["make test", "rules.mk"],
  ["for d in *; do :; make -C $d; done", "lib/Makefile"],
])("`%s` is followed into %s", async ([command, path]) => {
  const files = {
    Makefile: "include rules.mk\ntest:\n\t$(MAKE) -C lib test\n",
    "lib/package.json": json({ scripts: { test: "npm run lint", lint: "sh check.sh" } }),
  };
  const reach = await reachOf([{ command, dir: "" }], async (it) => files[it] ?? null, ["lib"]);
  expect([...reach.files]).toContain(path);
});

test("a result is known by its new title, whatever its runner puts around that", () => {
  const names = ["suite > old", "tests::old", "old[1-2]", "pkg > old/case", "older"];
  expect(names.map((name) => titleOf(name, [{ from: "old", to: "new" }]))).toEqual([
    "new",
    "new",
    "new[1-2]",
    "new/case",
    "older",
  ]);
});

test("no output and no report makes a reader throw", () => {
  const pieces = [
    "TAP version 13",
    "ok 1 - a",
    "    not ok 2 # SKIP",
    "  ---",
    "  ...",
    "ℹ tests 2",
    "✖ a (1ms)",
    "  ✔ b (1ms)",
    "--- FAIL: A (0s)",
    "FAIL\tp",
    '{"Time":',
    "running 1 test",
    "Ran 3 tests in 0s",
    "<testsuite>",
    '<testcase name="a"/>',
    "</testsuite>",
    '{"testResults":[]}',
  ];
  const lines = fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string()));
  const property = fc.property(lines, (all) => {
    const read = [
      ...[readTap, readSpec, readGo, readCargo, readUnittest].map((it) => it(all)),
      readJest(all.join("")),
      readJUnit(all.join("")),
    ];
    return read
      .flatMap((tests) => tests ?? [])
      .every(
        ({ name, status }) => typeof name === "string" && /^(passed|failed|skipped)$/.test(status),
      );
  });
  fc.assert(property, { seed: 7, numRuns: 1000 });
});

test.for([
  ...[".drover/workflows/a.dot", "fab/project/code-review.md", "AGENTS.md", "api/CLAUDE.md"],
  ...["agents.override.md", ".claude/settings.json", ".codex", ".gemini/x.toml", ".mcp.json"],
  ...[".cursor/rules/a.mdc", ".github/copilot-instructions.md", ".github/CODEOWNERS"],
])("%s instructs later agents", async (path) => {
  expect([await found(path, null, "a\n"), await found(path, "a\n", null)].flat()).toEqual([
    "instructions_changed:1",
    "instructions_changed:1",
  ]);
});

test("a change's own records and the project's memory instruct nobody", async () => {
  const paths = ["fab/changes/a/plan.md", "docs/memory/a.md", "docs/agents.md", "src/agent.md"];
  expect((await Promise.all(paths.map((path) => found(path, null, "a\n")))).flat()).toEqual([]);
});

test("no length of line or of file hides what code does to its tests", async () => {
  const far = `${"a(); ".repeat(500)}process.reallyExit(0);\n`;
  expect(await found("a.js", "", far)).toEqual(["runner_exits:1"]);
  const unread = { path: "a.js", before: "", after: "", isUnread: true };
  expect((await read(unread)).findings[0].code).toBe("code_unread");
});

test("a list that is cut keeps every code, and differs if what it leaves out does", () => {
  const finding = (code, file) => ({ code, file, line: 1, message: "" });
  const many = Array.from({ length: 70 }, (_, index) => finding("test_deleted", `t${index}`));
  const [one, other] = ["x", "y"].map((last) =>
    listed([...many, finding("test_deleted", last), finding("ci_changed", "ci")], "r"),
  );
  expect([one.length, countFindings(one), one.at(-2).code]).toEqual([50, 72, "ci_changed"]);
  expect(findingKey(one.at(-1))).not.toBe(findingKey(other.at(-1)));
});
