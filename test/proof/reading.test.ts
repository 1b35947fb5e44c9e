import fc from "fast-check";
import { expect, test } from "vitest";
import { Secrets } from "../../src/effects/files/secrets.ts";
import { reachOf } from "../../src/effects/proof/findings/reach.ts";
import { readChange } from "../../src/effects/proof/findings/read.ts";
import { readCargo, readGo, readUnittest } from "../../src/effects/proof/results/flat.ts";
import { readSpec, readTap } from "../../src/effects/proof/results/nested.ts";
import { readJest, readJUnit } from "../../src/effects/proof/results/reports.ts";

const REACH = { files: new Set(), scripts: new Set(["test"]) };
const found = (path, before, after) =>
  readChange([{ path, before, after }], REACH, new Secrets({})).findings.map(
    ({ code, line }) => `${code}:${line}`,
  );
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
  ["config/.env.production", null, "A=1\n", ["secret_added:1"]],
])("reading %s finds what it should, and no more", ([path, before, after, expected]) => {
  expect(found(path, before, after)).toEqual(expected);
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
