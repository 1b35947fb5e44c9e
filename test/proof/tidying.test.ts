import { describe, expect, test } from "vitest";
import { followed } from "../../src/adapters/proof/moves.ts";
import { deadNames, isDeadFile } from "../../src/adapters/proof/strength/dead-code.ts";

const FEE = "export function fee(n) {\n  return n * 2;\n}\n";
const TAX = "export const tax = 1;\n";
const edit = (path, before, after) => ({ path, before, after });
const testOf = (name, from, want = 4) =>
  `import { ${name} } from "${from}";\ntest("fee", () => assert.equal(${name}(2), ${want}));\n`;

describe("the base's test", () => {
  const OLD = testOf("fee", "./a.js");
  const follow = (after, edits, aids = []) =>
    followed(edit("a.test.js", OLD, after), edits, new Set(aids));
  const moved = (text) => [edit("a.js", FEE + TAX, TAX), edit("b.js", null, text)];

  test.for([
    ["a moved file", "fee", "./b.js", [edit("a.js", FEE, null), edit("b.js", null, FEE)]],
    ["a moved function", "fee", "./b.js", moved(FEE)],
    ["a new name", "charge", "./a.js", [edit("a.js", FEE, FEE.replace("fee", "charge"))]],
  ])("follows %s, and keeps what it expected", async ([, name, from, edits]) => {
    expect(await follow(testOf(name, from, 5), edits)).toBe(testOf(name, from, 4));
  });

  test("follows one name of a Python import", async () => {
    const [fee, body] = ["def fee(n):\n    return n\n", "def test_a():\n    assert fee(tax)\n"];
    const after = `from shop.b import fee\nfrom shop.a import tax\n${body}`;
    const edits = [
      edit("src/shop/a.py", `tax = 1\n${fee}`, "tax = 1\n"),
      edit("src/shop/b.py", null, fee),
    ];
    const before = `from shop.a import fee, tax\n${body}`;
    expect(await followed(edit("test_a.py", before, after), edits, new Set())).toBe(after);
  });

  test.for([
    ["a copy", [edit("a.js", FEE, FEE.replace("2", "3")), edit("b.js", null, FEE)]],
    ["other code of that name", moved(FEE.replace("2", "3"))],
    ["what was there already", [edit("a.js", FEE, ""), edit("b.js", FEE, FEE + TAX)]],
    ["a part of a factory", moved(FEE), ["a.js"]],
  ])("does not follow %s", async ([, edits, aids]) => {
    expect(await follow(testOf("fee", "./b.js"), edits, aids)).toBe(null);
  });

  test("does not take on another thing under a name that it uses", async () => {
    const after = testOf("fee", "./b.js").replace("{ fee }", "{ fee, assert }");
    expect(await follow(after, moved(FEE))).toBe(null);
  });
});

test.for([
  ["src/a.js", FEE, "", true],
  ["shop/a.py", "import b\ndef fee(n):\n    return n\n", "", true],
  ["src/a.js", FEE, "Call fee", false],
  ["src/index.js", FEE, "", false],
  ["src/pages/a.js", FEE, "", false],
  ["src/a.js", FEE.replace("export", "export default"), "", false],
  ["shop/a.py", "@app.get('/')\ndef fee(n):\n    return n\n", "", false],
  ["a.go", "package a\nfunc Fee() {}\n", "", false],
])("deleted code is dead only if nothing can use it: %s %#", async ([path, before, rest, is]) => {
  const isNamed = async (words) => words.some((it) => rest.split(" ").includes(it));
  const file = edit(path, before, "");
  expect([(await deadNames(file, isNamed)).has("fee"), await isDeadFile(file, isNamed)]).toEqual([
    is,
    is,
  ]);
});

test("a deleted file that does something when it is loaded is not dead", async () => {
  expect(await isDeadFile(edit("a.js", `${FEE}listen();\n`, ""), async () => false)).toBe(false);
});
