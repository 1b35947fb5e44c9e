import { expect, test } from "vitest";
import { avoidableIn, fewerRuns } from "../../src/adapters/proof/findings/bypassed.ts";

const js = (body) => `test("a", () => {\n${body}\n});\n`;
const py = (body) => `def test_a():\n    ${body}\n`;

test.for([
  ["a.test.js", js("for (const a of f()) assert(a);"), true],
  ["a.test.js", js("if (!on) return;\nassert(f());"), true],
  ["a.test.js", js("each((a) => assert(a));"), true],
  ["a.test.js", js("try { f(); } catch (e) { assert(e); }"), true],
  ["test_a.py", py("if on: assert f()"), true],
  ["a_test.go", "package a\nfunc TestA(t *testing.T) { for range f() { t.Fatal() } }\n", true],
  ["tests/a.rs", "#[test]\nfn a() { for b in f() { assert!(b); } }\n", true],
  ["a.test.js", js("assert(f());\nassert.throws(() => f());"), false],
  ["a.test.js", js("for (const a of [1, 2]) assert(f(a));"), false],
  ["test_a.py", py("assert f()"), false],
])("%s: whether the code decides if %j asserts", async ([path, text, expected]) => {
  expect((await avoidableIn(path, text)) !== null).toBe(expected);
});

test.for([
  ["for (const a of f())\nassert(a);", [3], [2], ["3 times on the base's code, and 2 times"]],
  ["for (const a of f())\nassert(a);", [3], [4], []],
  ["for (const a of f())\nassert(a);", [3, 2], [2, 2], []],
  ["waitFor(() =>\nassert(a));", [3], [1], []],
  ["waitFor(() =>\nassert(a));", [3], [0], ["and never"]],
])("%j runs %j times and then %j", async ([body, before, after, said]) => {
  const file = await avoidableIn("a.test.js", js(body));
  const site = file.sites.at(-1);
  const runs = (counts) => counts.map((it) => new Map([[site, it]]));
  expect(fewerRuns([file], runs(before), runs(after)).map(({ message }) => message)).toEqual(
    said.map((it) => expect.stringContaining(it)),
  );
});
