import { expect, test } from "vitest";
import { readCode } from "../../src/adapters/proof/languages/all.ts";

const FILES = {
  js: (body) =>
    `import { equal } from "node:assert";\nimport { test } from "vitest";\nimport { add } from "../add.js";\nconst same = (a) => equal(a, 3);\ntest("a", (t) => { ${body}\n});`,
  py: (body) =>
    `import pytest\nfrom sums import add\ndef same(a):\n    assert a\ndef test_a(given):\n    ${body}\n`,
  go: (body) => `package a\nfunc TestA(t *testing.T) { ${body} }\n`,
  rs: (body) => `fn same(a: i32) { assert!(a > 1); }\n#[test]\nfn a() { ${body} }\n`,
};

test.for([
  ["js", ["add(1, 2);", "expect(true).toBe(true);", "assert.ok(1); // expect(a)"], false],
  ["js", ["same(add(1, 2));", "t.is(a, 3);", "expect(true).toBe(false);", "throw a;"], true],
  ["py", ["add(1, 2)", "assert True", 'assert (a == 3, "why")', "assert a or True"], false],
  ["py", ["same(3)", "given(3)", "assert (a == 3)", "with pytest.raises(E): add()"], true],
  ["go", ["Add(1, 2)", 't.Log("a")', "assert.True(t, true)"], false],
  ["go", ["same(t, 3)", 'if a { t.Errorf("a") }', "Add(1, 2)\n// Output: 3\n"], true],
  ["rs", ["add(1, 2);", "assert!(true);", 'assert_eq!(1, 1); println!("a");'], false],
  ["rs", ["same(3);", "assert_eq!(a, 3);", "add(1, 2).unwrap();"], true],
])("in %s, whether a test of %j asserts is %s", async ([kind, bodies, asserts]) => {
  for (const body of bodies) {
    const { language, root } = await readCode(`a.${kind}`, FILES[kind](body));
    expect(language.tests(root), body).toMatchObject([{ asserts }]);
  }
});
