import { runInNewContext } from "node:vm";
import { describe, expect, test } from "vitest";
import { readCode } from "../../src/adapters/proof/languages/all.ts";
import { NO_OTHER_VALUE } from "../../src/adapters/proof/languages/faults.ts";
import { codeOf } from "../../src/adapters/proof/strength/changed.ts";
import { doubtfulTests } from "../../src/adapters/proof/strength/doubtful-tests.ts";
import { doubtsOf } from "../../src/adapters/proof/strength/doubts.ts";
import { grade } from "../../src/adapters/proof/strength/grade.ts";
import { withoutLinters } from "../../src/adapters/proof/strength/linters.ts";
import { budgetMs } from "../../src/adapters/proof/strength/measure.ts";
import { otherFiles } from "../../src/adapters/proof/strength/other-files.ts";
import { planFaults } from "../../src/adapters/proof/strength/plan.ts";
import { Search } from "../../src/adapters/proof/strength/search.ts";

/** The plan for one edit, whose hunk lies between the lines that both sides begin and end with. */
const planFor = (...edit) => planFaults([changed(...edit)]);

function changed(path, after, before = "", more = {}) {
  const [old, now] = [before, after].map((it) => it.split(/(?<=\n)/).filter(Boolean));
  let [top, bottom] = [0, 0];
  const shared = Math.min(old.length, now.length);
  while (top < shared && old[top] === now[top]) top++;
  while (top + bottom < shared && old.at(-1 - bottom) === now.at(-1 - bottom)) bottom++;
  const range = ({ length }) => ({ from: top + 1, length: length - top - bottom });
  return { path, before, after, hunks: [{ before: range(old), after: range(now) }], ...more };
}

const wordsFor = async (...edit) =>
  (await planFor(...edit)).faults.map(({ line, words }) => `${line} ${words}`).sort();

const FEES = {
  "fee.js":
    "function fee(total) {\n  if (total >= 100) return 0;\n  audit(total);\n  return rate;\n}\n",
  "fee.ts":
    "function fee(total: number): number {\n  if (total >= 100) return 0;\n  audit(total);\n  return rate;\n}\n",
  "fee.py": "def fee(total):\n    if total >= 100: return 0\n    audit(total)\n    return rate\n",
  "fee.go":
    "package fee; func Fee(total int) int {\n\tif total >= 100 { return 0 }\n\taudit(total)\n\treturn rate\n}\n",
  "fee.rs":
    "fn fee(total: u32) -> u32 {\n    if total >= 100 { return 0; }\n    audit(total);\n    rate\n}\n",
};

test.for(Object.entries(FEES))(
  "%s has its condition, boundary, call and results broken",
  async ([path, text]) => {
    const isCompiled = /go|rs/.test(path);
    expect(await wordsFor(path, text)).toEqual([
      "2 `0` can become `1`",
      "2 `>=` can become `>`",
      "2 `total >= 100` can be negated",
      "3 `audit(total)` can be removed",
      ...(isCompiled ? [] : ["4 `rate` can be another value"]),
      expect.stringMatching(
        /^4 `(return )?rate` can become `(undefined|None|return 0|Default::default\(\))`$/,
      ),
    ]);
    const plan = await planFor(path, text);
    const texts = await Promise.all(plan.faults.map((it) => it.text()));
    expect(new Set([...texts, text, null]).size).toBe(isCompiled ? 7 : 8);
    expect(plan.faults.every(({ probes }) => probes.length === 1)).toBe(true);
    for (const [name, probed] of plan.probed("/a folder's name"))
      expect((await readCode(name, probed)).hasError, probed).toBe(false);
  },
);

test.for([
  ["a.js", "function f(a) {\n  return a;\n}\n", "function f(a) {\n  // Why.\n  return a;\n}\n"],
  ["a.js", "f('a', [1])\n", 'f(\n  "a",\n  [1],\n);\n'],
  [
    "a.js",
    "function f(a) {\n}\n",
    "function f(a) {\n  if (a > 1) console.warn(a + 1);\n  this.logger.info(1);\n}\n",
  ],
  ["a.js", "module.exports = { a };\n", 'const b = require("b");\nmodule.exports = { a, b };\n'],
  ["a.js", "function f() {\n  return 1;\n}\ng();\n", "g();\n"],
  [
    "a.ts",
    "const f = (a) => a;\n",
    'import b from "b";\nexport type A = 1;\nconst f = (a: A): A => a;\n',
  ],
  [
    "a.py",
    "def f(a):\n    return a\n",
    'def f(a: int) -> int:\n    """Is a."""\n    log.debug("%s", a)\n    return a\n',
  ],
  [
    "a.go",
    "package a\nfunc f() {\n}\n",
    'package a\ntype A struct{ b int }\nfunc f() {\n\tlog.Printf("%d", 1)\n}\n',
  ],
  [
    "a.rs",
    "fn f() {}\n",
    "fn f() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() { g(1 < 2); }\n}\n",
  ],
  ["a.rs", "#[serde(default)]\nstruct A;\nfn g() {}\n", "fn g() {}\n"],
  ["a.js", "f(<a><b /></a>);\n", "f(<a>\n  <b />\n</a>);\n"],
  ["a.py", "a = ['b']\n", 'a = [\n    "b",\n]\nif __name__ == "__main__":\n    sys.exit(main())\n'],
  ["a.rs", "struct A(u8);\n", "#[derive(Debug)]\nstruct A(u16);\nenum B { C }\n"],
  ["a.rs", "const A: u8 = 1;\nimpl B {\n    fn f() {}\n}\nfn g() {}\n", "fn g() {}\n"],
  ["a.rb", "def f\n  1\nend\n", "def f\n    # Why.\n    1\nend\n"],
  ["a.js", 'export const VERSION = "1.0.0";\n', 'export const VERSION = "1.1.0";\n'],
  ["a.py", '__version__ = "1.0"\n', '__version__ = "1.1rc1"\n'],
])("nothing is broken where no test could notice: %s %#", async ([path, before, after]) => {
  expect(await wordsFor(path, after, before)).toEqual([]);
});

test.for([
  ["a.js", "const a = 1;\nexports.f = () => {\n  g();\n};\nclass A {}\ng();\n", "g();\n"],
  ["a.js", "class A {\n  f() {\n    g();\n  }\n}\n", "class A {\n}\n"],
  ["a.js", "f({\n  g() {},\n});\n", "f({\n});\n"],
  ["a.py", "A = 1\n@cache\ndef f():\n    g()\ng()\n", "g()\n"],
])("a public definition that is only deleted is put back: %s %#", async ([path, before, after]) => {
  expect(await wordsFor(path, after, before)).toEqual([expect.stringContaining("can be put back")]);
});

test.for([
  ["a.js", "a = round(b);\n", "a = floor(b);\n"],
  ["a.js", 'const a = "b c d";\n', 'const a = "b  c d";\n'],
  ["a.js", "function f() {\n  g();\n  h();\n}\n", "function f() {\n  h();\n}\n"],
  ["a.py", "if a:\n    b = 1\n    c = b\n", "if a:\n    b = 1\nc = b\n"],
  ["a.py", 'a = "b\\n c"\n', 'a = "d\\n c"\n'],
  ["a.rb", "a = 1\nb\n", "a = 2\nb\n"],
  ["a.js", 'a = b.join(",");\n', 'a = b.join(";");\n'],
  ["a.go", 'package a\nvar a = f(" ")\n', 'package a\nvar a = f("")\n'],
  ["a.py", "a = (b,)\n", "a = (b)\n"],
  ["a.js", "app.use(auth);\napp.listen();\n", "app.listen();\n"],
  ["a.js", "const a = [\n  b,\n  c,\n];\n", "const a = [\n  c,\n];\n"],
  ["a.js", "const a = {\n  b: () => 1,\n  c,\n};\n", "const a = {\n  c,\n};\n"],
  ["a.py", "@login_required\ndef f():\n    g()\n", "def f():\n    g()\n"],
  ["a.py", "class A:\n    strict = True\n    b = 1\n", "class A:\n    b = 1\n"],
  ["a.py", "a = log(b)\n", "a = log(b, c)\n"],
  ["a.py", "def f(a):\n    assert a > b\n", "def f(a):\n    assert a > c\n"],
  ["a.py", 'if __name__ == "__main__":\n    f(a)\n', 'if __name__ == "__main__":\n    f(b)\n'],
  ["a.js", "exports.limit = 10;\n", "exports.limit = 20;\n"],
  ["a.js", 'export const q = "a from " + b;\n', 'export const q = "a from " + c;\n'],
  ["a.ts", "a = <A>f(b);\n", "a = <A>f(c);\n"],
  [
    "a.go",
    'package a\ntype A struct {\n\tB int `json:"-"`\n}\n',
    "package a\ntype A struct {\n\tB int\n}\n",
  ],
  ["a.rs", "enum A {\n    B = 1,\n}\n", "enum A {\n    B = 2,\n}\n"],
  ["a.rs", "struct A {\n    #[serde(skip)]\n    b: u8,\n}\n", "struct A {\n    b: u8,\n}\n"],
])("an edit is undone: %s %#", async ([path, before, after]) => {
  const undo = (await planFor(path, after, before)).faults.find(({ undoes }) => undoes);
  expect((await undo?.text())?.replace("// @ts-nocheck\n", "")).toBe(before);
});

test("a boundary that makes no difference is left alone, and a program's output is not", async () => {
  expect(await wordsFor("a.js", "if (a > max) max = a;\n")).not.toContain("1 `>` can become `>=`");
  expect(await wordsFor("a.js", "console.log(process.argv);\n")).toHaveLength(1);
});

test("a branch with nothing to break must still be run", async () => {
  const text = "def f(a):\n    if a:\n        b = g(a)\n    else:\n        pass\n    return b\n";
  const { faults } = await planFor("a.py", text);
  const [branch, ...more] = faults.filter(({ line }) => line > 2 && line < 6);
  expect([branch?.line, branch?.probes.length, await branch?.text(), more]).toEqual([
    3,
    1,
    null,
    [],
  ]);
});

test.for([
  ["a.js", "try {\n  f();\n} catch {}\n", "3 The error that is swallowed here can be thrown"],
  [
    "a.js",
    "try {} catch (e) {\n  console.warn(e);\n}\n",
    "1 The error that is swallowed here can be thrown",
  ],
  [
    "a.py",
    "try:\n    f()\nexcept E:\n    pass\n",
    "3 The error that is swallowed here can be thrown",
  ],
  [
    "a.go",
    "package a\nfunc f() error {\n\tif err != nil {\n\t\treturn nil\n\t}\n\treturn g()\n}\n",
    "4 `return nil` can be removed",
  ],
  ["a.js", "a = b.name ?? b.id;\n", "1 `b.id` can become `undefined`"],
  ["a.js", 'throw new Invalid("a b");\n', '1 `new Invalid("a b")` can be another error'],
  ["a.py", 'raise Invalid("a b") from e\n', '1 `Invalid("a b")` can be another error'],
  ["a.py", "@login_required\ndef f():\n    pass\n", "1 `@login_required` can be removed"],
  ["a.go", "package a\nfunc f() string {\n\treturn g()\n}\n", "3 `g()` can be another value"],
  ["a.rs", "fn f() -> String {\n    g()\n}\n", "2 `g()` can be another value"],
])("what a loose test lets through is tried: %s %#", async ([path, text, words]) => {
  const { faults } = await planFor(path, text);
  const fault = faults.find((it) => `${it.line} ${it.words}` === words);
  expect(await fault?.text()).toEqual(expect.any(String));
});

test.for([
  ["a.js", 'throw new Error("a b");\n'],
  ["a.js", "a.filter((b) => b.name);\n"],
  ["a.js", "const f = (a) => a * 2;\n"],
  ["a.py", 'raise Exception("a b")\n'],
  ["a.py", "@functools.cache\ndef f():\n    pass\n"],
  ["a.py", "try:\n    import a\nexcept ImportError:\n    pass\n"],
  ["a.go", "package a\nfunc f() {\n\tif err != nil {\n\t\treturn nil, wrap(err)\n\t}\n}\n"],
])("and no more is asked of a test than matters: %s %#", async ([path, text]) => {
  expect((await wordsFor(path, text)).join()).not.toMatch(/another|swallowed|@|wrap/);
});

test("a result becomes another of its kind, which a test of its type or truth does not notice", async () => {
  const { faults } = await planFor("a.js", "function f(a) {\n  return a;\n}\n");
  const text = await faults.find(({ words }) => words.includes("another value")).text();
  const f = runInNewContext(`${text}\nf`);
  expect([f(2), f("a"), f(true), f([]), f({ a: ["b"] }), await f(Promise.resolve(2))]).toEqual([
    ...[-3, "x", false, [null]],
    ...[{ a: ["x", "b"] }, -3],
  ]);
  expect(() => f(undefined)).toThrow(NO_OTHER_VALUE);
});

test("code that a change itself marks as generated is still broken", () => {
  const marked = (before) => ({ path: "a.js", before, after: "// @generated\nb();\n" });
  const measured = (before) => codeOf({ source: [marked(before)], harness: [] }).length;
  expect(["a();\n", "// @generated\na();\n"].map(measured)).toEqual([1, 0]);
});

const inGo = (code) => `package a\nfunc f() {\n\t${code}\n}\n`;

test.for([
  ["a.js", "x = n ? a : b.c;", "x = n ? a : undefined;"],
  ["a.py", "x = a if n else b.c", "x = a if n else None"],
  ["a.js", "x = a || b;", "x = a;"],
  ["a.py", "x = a and b", "x = a"],
  ["a.rs", "fn f() { g(a || b); }", "g(a)"],
  ["a.js", "x = { id: u.id, name };", "{ id: undefined, name }"],
  ["a.js", "x = { id: u.id, name };", "{ id: u.id, name: undefined }"],
  ["a.py", "x = sorted(a, key=k)", "key=None"],
  ["a.go", inGo("x = A{B: b.c, D: 1}"), "A{D: 1}"],
  ["a.rs", "fn f() { g(A { b: c.d }); }", "b: Default::default()"],
  ["a.js", "x = s.trim().toLowerCase();", "x = s.toLowerCase();"],
  ["a.py", "x = s.strip().lower()", "x = s.lower()"],
  ["a.rs", "fn f() { g(s.trim().len()); }", "g(s.len())"],
  ["a.go", inGo("x = strings.TrimSpace(s)"), "x = (s + strings.TrimSpace(s)[:0])"],
  ["a.js", "x = { ...a, ...b };", "{ ...b, ...a }"],
  ["a.js", `x = \`Dear \${a} today\`;`, "`Dear  today`"],
  ["a.py", 'x = f"Dear {a} of {b}"', 'f"Dear {a} of "'],
  ["a.py", "x = [a for a in b if a.c]", "if True]"],
  ["a.js", 'x = run("delete from users");', 'run("x")'],
  ["a.js", "x = /^a+(b|c)$/i;", "/a+(b|c)$/i"],
  ["a.js", "x = /^a+(b|c)$/i;", "/^a(b|c)$/i"],
  ["a.js", "x = /^a+(b|c)$/i;", "/^a+(b)$/i"],
  ["a.js", "x = /^a+(b|c)$/i;", "/^a+(b|c)$/;"],
  ["a.py", 'x = re.compile(r"^a[$+]$")', 'r"^a[$+]"'],
  ["a.go", inGo("x = regexp.MustCompile(`a|b`)"), "(`b`)"],
  ["a.rs", 'fn f() { Regex::new(r"a?b"); }', 'r"ab"'],
  ["a.js", "console.log(queue.pop());", "nocheck\n;"],
])("a part of a line is broken by itself: %s %s", async ([path, text, broken]) => {
  const { faults } = await planFor(path, `${text}\n`);
  expect(await Promise.all(faults.map((it) => it.text()))).toContainEqual(
    expect.stringContaining(broken),
  );
});

test.for([
  ['x = re.match(r"^a$", s)', ['r"^a"']],
  ['x = re.fullmatch(r"^a$", s)', []],
  ['A = re.compile(r"^a$")\nA.match(s)', ['r"^a"']],
  ['A = re.compile(r"^a$")\nA.match(s)\nA.search(s)', ['r"^a"', 'r"a$"']],
])("an anchor is dropped only where it does something: %s", async ([text, left]) => {
  const words = (await wordsFor("a.py", `${text}\n`)).join();
  expect(words.match(/(?<=become `)r"[^"]*"/g) ?? []).toEqual(left);
});

describe("beside a change to code", () => {
  const code = changed("fee.js", FEES["fee.js"]);
  const asides = async (...files) =>
    (await planFaults([code, ...files])).faults.filter(({ isAside }) => isAside);

  test.for([
    ["a.js", 'import { r } from "./a.js";\n', 'import { r } from "./b.js";\n'],
    ["a.py", "from a import r\n", "from b import r\n"],
    ["a.go", 'package a\nimport "crypto/rand"\n', 'package a\nimport "math/rand"\n'],
    ["a.rs", "use a::r;\n", "use b::r;\n"],
    ["a.js", 'export { a, b } from "./a.js";\n', 'export { a } from "./a.js";\n'],
    ["a.js", "module.exports = { a, b };\n", "module.exports = { a };\n"],
    ["a.py", '__all__ = ["a", "b"]\n', '__all__ = ["a"]\n'],
    ["a.js", 'import "./a.js";\n', ""],
    ["a.js", "\n", '\nimport "./a.js";\n'],
    ["a.rs", "enum A {\n    B,\n    C,\n}\n", "enum A {\n    C,\n    B,\n}\n"],
    ["a.js", "class A {\n  toJSON() {}\n}\n", "class A {\n}\n"],
    ["a.js", "function f() {}\ng(f);\n", "g(f);\n"],
    ["a.go", "package a\nfunc init() {}\n", "package a\n"],
    ["a.py", "def f():\n    pass\n", "", { isAside: true }],
    ["a.json", '{"max":5}\n', '{"max":500}\n', { isAside: true }],
  ])("another edit to the product is undone: %s %#", async ([path, before, after, more]) => {
    const file = changed(path, after, before, more);
    const [fault] = await asides(file);
    expect((await fault?.text())?.replace("// @ts-nocheck\n", "").trim()).toBe(before.trim());
    expect((await planFaults([file])).faults).not.toEqual([]);
  });

  test.for([
    [
      "a.js",
      "function f() {\n  audit(a);\n  return b;\n}\n",
      "function f() {\n  return c;\n}\n",
      "audit(a);\n  return c;",
    ],
    [
      "a.py",
      "def f():\n    if a: raise E\n    return b\n",
      "def f():\n    return c\n",
      "raise E\n    return c",
    ],
    [
      "a.py",
      "class A:\n    def f(a):\n        return b\n",
      "class A:\n    def g(a):\n        return c\n",
      "return b\n    def g",
    ],
    ["a.py", "def f():\n    return b\n", "def g():\n    return b\n"],
    ["a.py", "def f():\n    if a < 1: raise E\n", "def f():\n    if a < 2: raise E\n"],
    ["a.js", "function f() {\n  g(a);\n}\n", "function f() {\n  g(b);\n}\n"],
  ])(
    "what an edit drops on the way is put back alone: %s %#",
    async ([path, before, after, text]) => {
      const texts = await Promise.all(
        (await asides(changed(path, after, before))).map((it) => it.text()),
      );
      expect(texts).toEqual(text ? [expect.stringContaining(text)] : []);
    },
  );

  test("a new file of data is given other values", async () => {
    const [fault] = await asides(changed("a.json", '{"a":[1,"b"]}', "", { isAside: true }));
    expect(await fault.text()).toBe('{"a":[2,"bx"]}');
  });

  test.for([
    [["a.js", 'import { a, b } from "./a.js";\n', 'import { a } from "./a.js";\n']],
    [["a.js", 'import { a } from "node:fs";\n', 'import { a } from "fs";\n']],
    [["a.rs", "enum A {\n    B,\n    C,\n}\n", "enum A {\n    C,\n}\n"]],
    [["a.ts", 'import type { A } from "./b";\n', 'import type { A } from "./a";\n']],
    [["a.js", "export { a, b };\n", "export { a };\n"]],
    [["a.js", "g();\n", "function unused() {}\ng();\n"]],
    [
      ["a.js", 'import { r } from "./c.js";\n', 'import { r } from "./b.js";\n'],
      ["b.js", "g();\n", "export function r() {}\ng();\n"],
      ["c.js", "export function r() {}\n"],
    ],
  ])("what only adds a name, tidies or moves is not: %#", async (files) => {
    expect(await asides(...files.map((it) => changed(...it)))).toEqual([]);
  });

  test("the product's other files are told from documents and settings", async () => {
    const [ofProduct, others] = [
      ["src/a.json", "src/pay.html", "rates.csv", "examples/used.js", "src/fixtures/used.js"],
      ["README.md", "src/NOTES.md", "yarn.lock", ".gitignore", "examples/a.js", "test/a.json"],
    ];
    const edits = [...ofProduct, ...others].map((path) => ({ path, before: "a", after: "b" }));
    edits.push({ path: "x.js", before: null, after: "// @generated\n" });
    edits.push({ path: "gone.js", before: "a();", after: null });
    edits.push({ path: "package.json", before: '{"main":"a"}', after: '{"main":"b"}' });
    edits.push({ path: "a/package.json", before: '{"version":"1"}', after: '{"version":"2"}' });
    const code = 'read("rates.csv", "README.md", "../examples/used.js", "./fixtures/used");';
    const found = await otherFiles(edits, async (pattern) => new RegExp(pattern).test(code));
    expect(found.map(({ path }) => path)).toEqual([
      ...ofProduct,
      "x.js",
      "gone.js",
      "package.json",
    ]);
  });
});

test.for([
  ["a.js", "", 'if (process.env.NODE_ENV !== "production") f();\n', [1]],
  ["a.js", "", "f();\nif (process.env.APP_MODE) f();\n", [2]],
  ["a.py", "", 'if os.getenv("APP_MODE"): f()\n', [1]],
  ["a.rs", "", "#[cfg(debug_assertions)]\nfn f() {}\n", [1]],
  ["a.py", "class A:\n    b = 1\n", "class A:\n    def __eq__(a, b):\n        return c\n", [2]],
  [
    "a.js",
    "class A {\n  equals(b) {\n    c;\n  }\n}\n",
    "class A {\n  equals(b) {\n    d;\n  }\n}\n",
    [2],
  ],
  ["a.py", "b = 1\n", "b = 1\nclass A:\n    def __eq__(a, b):\n        return c\n", []],
  ["a.js", "", "// Not NODE_ENV.\nf(process.env.HOST);\nf(APP_MODE);\n", []],
  ["a.js", "f(process.env.NODE_ENV);\n", "g(process.env.NODE_ENV);\n", []],
])(
  "code that old tests may not see as it is is in doubt: %s %#",
  async ([path, before, after, lines]) => {
    const doubts = await doubtsOf([{ path, before, after }], ["APP_MODE=ci node --test"]);
    expect(doubts.map(({ line }) => line)).toEqual(lines);
  },
);

test("code that is nested past all reason is only undone", async () => {
  expect(await wordsFor("a.js", `a = ${"(".repeat(9000)}b < 1${")".repeat(9000)};\n`)).toEqual([
    "1 The change can do without this line",
  ]);
});

describe("a search", () => {
  const FEE = FEES["fee.js"];
  const ran = (status, more = {}) => ({
    ...{ ok: status === "passed", cut: null, output: "", tookMs: 100 },
    tests: [{ name: "fees > is free", status }],
    ...more,
  });

  /** `onFault` gives the run for a broken file, and `runs` says which lines the tests run. */
  async function measure({ onFault, runs = () => true, onClean = () => ran("passed"), ...rest }) {
    const { leftMs = 60_000, doubt = null, isNeeded = true, words = null } = rest;
    const plan = await planFor("fee.js", FEE);
    const [results, tried] = [new Map(), []];
    let spentMs = 0;
    const bench = {
      probeFolder: "/probes",
      async run(overlay) {
        spentMs += 100;
        const text = overlay.get("fee.js");
        if (!text || text.includes("/probes")) return onClean(tried);
        tried.push(text);
        return onFault(text);
      },
      takeCoverage: async () =>
        new Map(
          plan.faults.filter(({ line }) => runs(line)).map(({ probes }) => [probes[0], [""]]),
        ),
    };
    const doubts = new Map(doubt && [["is free", doubt]]);
    const terms = { plan, bench, results, doubts, whole: ran("passed"), say() {} };
    const search = new Search({ ...terms, leftMs: () => leftMs - spentMs });
    await search.among({ words, files: [], takesMs: 0, overlay: async () => new Map() });
    const strength = grade({
      faults: plan.faults,
      results,
      isNeeded,
      unread: 0,
      doubts: rest.doubts ?? [],
      obstacle: "So",
      redact: String,
    });
    return { ...strength, tried, said: strength.gaps.map((it) => `${it.line}: ${it.message}`) };
  }

  const catchesAll = () => ran("failed");
  const missesBoundary = (text) => ran(text.includes("total > 100") ? "passed" : "failed");

  test("finds a change tested if every fault is caught", async () => {
    expect(await measure({ onFault: catchesAll })).toMatchObject({
      grade: "tested",
      caught: 6,
      gaps: [],
    });
  });

  test("never finds a change tested that is in doubt", async () => {
    const doubts = [{ file: "fee.js", line: 3, message: "It asks for CI." }];
    expect(await measure({ onFault: catchesAll, doubts })).toMatchObject({
      grade: "partly_tested",
      gaps: doubts,
    });
  });

  test("counts a line as held only if every fault on it was tried and caught", async () => {
    const held = async (terms) => (await measure(terms)).held?.[0].lines ?? [];
    const all = await held({ onFault: catchesAll });
    expect(all).toContain(2);
    expect(await held({ onFault: missesBoundary })).toEqual(all.filter((line) => line !== 2));
    expect(await held({ onFault: catchesAll, leftMs: 0 })).toEqual([]);
  });

  test("words the fault that no test notices, and says which tests there was time for", async () => {
    expect(await measure({ onFault: missesBoundary, words: "a few" })).toMatchObject({
      grade: "partly_tested",
      said: ["2: `>=` can become `>` and no test fails."],
      reason: "There was time to try only a few.",
    });
  });

  test("tries nothing in lines that never run", async () => {
    const { said, tried } = await measure({ onFault: catchesAll, runs: (line) => line < 3 });
    expect([said, tried.length]).toEqual([["3: No test runs lines 3 to 4."], 3]);
  });

  test("never counts as tested what there was no time for", async () => {
    expect(await measure({ onFault: catchesAll, leftMs: 500 })).toMatchObject({
      grade: "partly_tested",
      caught: 2,
      untried: 4,
    });
    expect(await measure({ onFault: catchesAll, leftMs: 150 })).toMatchObject({
      grade: "unmeasured",
      untried: 6,
    });
  });

  test.for([
    [
      "does not build",
      {
        tests: [{ name: "pkg", status: "failed", whole: true }],
        output: "FAIL pkg [build failed]",
      },
    ],
    ["stops the check before its tests", { tests: null }],
    ["finds no other value to give", { output: `Error: ${NO_OTHER_VALUE}` }],
    ["never ends", { cut: "timeout" }],
  ])("does not count a fault that %s", async ([, more]) => {
    expect(await measure({ onFault: () => ran("failed", more) })).toMatchObject({
      grade: "unmeasured",
      caught: 0,
    });
  });

  test("does not count a test that only looks for words in the source", async () => {
    const lines = FEE.split("\n");
    const onFault = (text) => ran(lines.every((it) => text.includes(it)) ? "passed" : "failed");
    expect((await measure({ onFault })).grade).toBe("untested");
  });

  test("does not count a check that fails with all its tests passing", async () => {
    expect((await measure({ onFault: () => ran("passed", { ok: false }) })).grade).toBe("untested");
  });

  test.for([
    ["asserts nothing", "", "untested"],
    ["may not assert", "TypeError: a is undefined", "untested"],
    ["may not assert", "AssertionError: 1 == 2", "tested"],
    [null, "TypeError: a is undefined", "tested"],
  ])("judges a test that %s and fails with %j", async ([doubt, output, expected]) => {
    expect((await measure({ onFault: () => ran("failed", { output }), doubt })).grade).toBe(
      expected,
    );
  });

  test("does not count failures that go on once the fault is gone", async () => {
    const onClean = (tried) => ran(tried.length > 0 ? "failed" : "passed");
    expect(await measure({ onFault: catchesAll, onClean })).toMatchObject({
      grade: "unmeasured",
      caught: 0,
    });
  });

  test("never finds a change tested if the tests pass without it", async () => {
    expect((await measure({ onFault: missesBoundary, isNeeded: false })).grade).toBe("untested");
    expect(await measure({ onFault: catchesAll, isNeeded: false })).toMatchObject({
      grade: "partly_tested",
      said: ["2: The whole change can be undone and no test fails."],
    });
  });
});

test("a test that expects an error asserts, and one that only calls does not", async () => {
  const after = "def test_a():\n    with pytest.raises(E):\n        f()\ndef test_b():\n    f()\n";
  const doubts = await doubtfulTests([{ path: "test_a.py", before: null, after }]);
  expect([...doubts]).toEqual([["test_b", "asserts nothing"]]);
});

test("only the linters are taken out of a check", () => {
  expect(withoutLinters("python3 -m flake8 . && go vet ./... && make test")).toBe("make test");
  expect(withoutLinters("cd a && sh -c 'b && ruff check' && pytest")).toBe(
    "cd a && sh -c 'b && ruff check' && pytest",
  );
});

test.for([30_000, 600_000])(
  "a check of %i ms leaves strength under half as long again",
  (checkMs) => {
    expect(budgetMs(checkMs, 0)).toBeLessThan(checkMs / 2);
    expect(budgetMs(checkMs, checkMs)).toBeGreaterThan(checkMs / 6);
  },
);

test.for([
  ["a.js", "f(Math.floor(a));", "`Math.floor(a)` can become `a`"],
  ["a.js", "f(Math.min(a, b));", "`Math.min(a, b)` can become `b`"],
  ["a.js", "f(encodeURIComponent(a));", "`encodeURIComponent(a)` can become `a`"],
  ["a.js", "function f(a = b.c) {}", "`= b.c` can be removed"],
  ["a.js", "f(a?.b);", "`a?.b` can become `a.b`"],
  ["a.js", "await f();", "`await` can be removed"],
  ["a.js", "db.find(a, b.c);", "`b.c` can become `undefined`"],
  ["a.py", "f(sorted(a))", "`sorted(a)` can become `list(a)`"],
  ["a.py", "try: f()\nexcept (A, B): g()", "`(A, B)` can become `(A)`"],
  ["a.go", "package a\nvar b = min(c, d)", "`min(c, d)` can become `c`"],
  ["a.rs", "fn f() { g(a.min(b)); }", "`.min(b)` can be removed"],
])("%s: %s loses what only some inputs need", async ([path, text, words]) => {
  expect((await wordsFor(path, `${text}\n`)).join("\n")).toContain(words);
});

test.for([
  ["caught", "tested"],
  ["missed", "untested"],
])("a change to nothing but data, whose undoing is %s, is %s", async ([is, expected]) => {
  const { faults } = await planFor("src/a.json", '{"a":2}\n', '{"a":1}\n', { isAside: true });
  const results = new Map(faults.map((it) => [it, { is }]));
  const terms = { isNeeded: true, unread: 0, doubts: [], obstacle: "", redact: String };
  expect(grade({ faults, results, ...terms }).grade).toBe(expected);
});
