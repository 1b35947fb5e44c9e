import { Secrets } from "../../src/adapters/files/secrets.ts";
import { readChange } from "../../src/adapters/proof/findings/read.ts";
import { planFaults } from "../../src/adapters/proof/strength/plan.ts";

/** The text as a new file, a deleted one, and an edit of the sample and back. */
function edits(path, sample) {
  const reach = { files: new Set(), scripts: new Set(["test"]) };
  const read = (before, after) => readChange([{ path, before, after }], reach, new Secrets({}));
  const readAll = async (text) => {
    await read(text, "");
    await read(sample, text);
    await read(text, sample);
    return (await read("", text)).findings[0];
  };
  return [readAll, sample];
}

function faults(path, sample) {
  const whole = (text) => ({ from: 1, length: text.split("\n").length });
  const plan = async (after) => {
    const hunks = [{ before: whole(""), after: whole(after) }];
    const planned = await planFaults([{ path, before: "\n", after, hunks }]);
    return planned.faults[0];
  };
  return [plan, sample];
}

export const SOURCE_CODE = {
  "JavaScript tests": edits(
    "a.test.js",
    'const d = [1];\ntest.skip("a", () => { /* b */ for (const e of d) expect(`c`).toBe(e + 1); }); // eslint-disable\n',
  ),
  "Python tests": edits(
    "test_a.py",
    '@pytest.mark.skip(reason="a")\ndef test_b():\n    """c"""\n    assert not d(1) == [2]  # noqa\n',
  ),
  "Go tests": edits(
    "a_test.go",
    'package a\nfunc TestB(t *testing.T) {\n\tt.Skip()\n\tif c(1) != 2 { t.Fatal("d") }\n}\n',
  ),
  "Rust tests": edits("tests/a.rs", "#[test]\n#[ignore]\nfn b() { assert_eq!(c(&[1]), 2); }\n"),
  "package.json": edits(
    "package.json",
    '{"scripts": {"test": "jest", "pretest": "a"}, "jest": {"bail": 1}}',
  ),
  TypeScript: faults(
    "a.ts",
    "export function b(c: number) { if (!(c > 1)) d.e(c); return c + 2; }",
  ),
  Python: faults("a.py", "def b(c):\n    if c > 1 and d:\n        e(c)\n    return c + 2\n"),
  Go: faults("a.go", "package a\nfunc B(c int) int {\n\tif c > 1 { d(c) }\n\treturn c + 2\n}\n"),
  Rust: faults("src/a.rs", "pub fn b(c: i32) -> i32 { if c > 1 { d(c); } c + 2 }\n"),
};
