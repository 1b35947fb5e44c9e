import { expect, test } from "vitest";
import { Secrets } from "../../src/adapters/files/secrets.ts";
import { readChange } from "../../src/adapters/proof/findings/read.ts";
import { distinct } from "../../src/adapters/proof/listing.ts";

const FILES = {
  "a.test.js": `import { expect, test, vi } from "vitest";
import { add, Cart } from "./a.js";
const SIZE = 3;
function check(got, want) {
  expect(got).toBe(want);
}
test("fills", (unused) => {
  const cart = new Cart(SIZE);
  cart.fill("a b");
  expect(cart.sizes()).toEqual([1, 2]);
});
test("adds", async () => {
  for (const n of [1, 2]) check(add(n, 0), n);
  await expect(add()).rejects.toThrow();
});
`,
  "a.test.ts": `test("a", () => {\n  const sum = add(1, 2);\n  expect(sum).toBe(3);\n  expectTypeOf(sum).toEqualTypeOf<number>();\n});\n`,
  "test_a.py": `import pytest
from a import Cart, add

def test_fills(tmp_path, db):
    cart = Cart(3)
    cart.fill("a b")
    assert cart.size == 3, "why"

class TestAdd(unittest.TestCase):
    def test_adds(self):
        box = Cart(1)
        for n in [1, 2]:
            self.assertEqual(add(n, box), n)
        self.assertTrue(box)
`,
  "a_test.go": `package a
import "testing"
func TestAdd(t *testing.T) {
	rows := []struct{ a, want int }{{1, 2}, {2, 4}}
	for _, row := range rows {
		got := Double(row.a)
		if got != row.want {
			t.Errorf("got %d", got)
		}
	}
}
func ExampleDouble() {
	fmt.Println(Double(1))
	// Output: 2
}
`,
  "src/lib.rs": `/// \`\`\`
/// assert_eq!(a::double(4), 8);
/// \`\`\`
pub fn double(a: i32) -> i32 { a * 2 }
#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn doubles() {
        let got = double(1);
        assert_eq!(vec![got, 2], [2, 2]);
    }
}
`,
  "a_spec.rb": `describe "a" do\n  it "adds" do\n    expect(add("a b", 2)).to eq([1, 2])\n  end\nend\n`,
  "a.js": "export const a = 1;\n",
  "a.py": "a = 1\n",
};

const REACH = { files: new Set(), scripts: new Set() };

/** `swaps` has a text and then its replacement, and so on. An empty text is the end of the file. */
function read(path, swaps) {
  let after = FILES[path];
  for (let at = 0; at < swaps.length; at += 2) {
    expect(after).toContain(swaps[at]);
    after = swaps[at] ? after.replaceAll(swaps[at], swaps[at + 1]) : after + swaps[at + 1];
  }
  return readChange([{ path, before: FILES[path], after }], REACH, new Secrets({}));
}

const FILL = '  cart.fill("a b");\n';
const MAKE = "  const cart = new Cart(SIZE);\n";
const PY_MAKE = "    cart = Cart(3)\n";

const EDITS = {
  "a.test.js": {
    none: [
      ['"a b"', "'a b' /* Why. */", "(unused)", "()"],
      ["", 'test("b", () => lint(`\nit.only("a");\n`)); // it.only(\n'],
      ["cart", "basket", "want", "wanted"],
      ["[1, 2]) check", "[1, 2, 3]) check"],
      [FILL, `  expect(cart.size).toBe(0);\n${FILL}`],
      ["2]);\n", "2]);\n  cart.clear();\n  expect(cart.size).toBe(0);\n"],
      ["{ add, Cart }", "* as a", "add(", "a.add(", "new Cart", "new a.Cart"],
      ['import { expect, test, vi } from "vitest";', "", "test(", "it("],
      ["  expect(cart.sizes())", "  const sizes = cart.sizes();\n  expect(sizes)"],
      [
        MAKE + FILL,
        "  const cart = full();\n",
        "",
        `function full() {\n${MAKE}${FILL}  return cart;\n}`,
      ],
      [MAKE, "", "", "let cart;\nbeforeEach(() => { cart = new Cart(SIZE); });"],
      ["SIZE", "ROOM"],
      ["", "afterEach(() => vi.restoreAllMocks());"],
    ],
    test_changed: [
      ["want) {\n", "want) {\n  got = want;\n"],
      [FILL, `${FILL}  cart.sizes = () => [1, 2];\n`],
      ["toEqual([1, 2])", "toEqual([12])"],
      ['"a b"', '"ab"'],
      ['"a b"', '"a  b"'],
      ["SIZE = 3", "SIZE = 4"],
      ["toBe(want)", "toBeDefined()"],
      ["await expect", "expect"],
      ["toEqual([1, 2])", "toEqual([1, 2, 3])"],
      ["[1, 2]) check", "[1]) check"],
      ["./a.js", "./old.js", "add, Cart", "add, Cart "],
      [FILL, `${FILL}  cart.mend();\n`],
      [FILL, `${FILL}  lenient(true);\n`],
      [FILL, `${FILL}  const last = cart.pop();\n`],
      [FILL, `  const sizes = cart.sizes();\n${FILL}`, "expect(cart.sizes())", "expect(sizes)"],
      [MAKE, "  const cart = make();\n", "", "const make = () => new Cart(4);"],
      ["", 'import "./fakes.js";'],
    ],
    test_weakened: [
      ["  for (", "  const add = (a) => a;\n  for ("],
      ["toThrow();\n", "toThrow();\n  function check() {}\n"],

      ["", 'beforeEach(() => vi.spyOn(Cart.prototype, "sizes").mockReturnValue([1, 2]));'],
      ["", "Cart.prototype.sizes = () => [1, 2];"],
      ['test("adds"', 'if (process.env.SLOW) test("adds"'],
      [
        "  await expect(add()).rejects.toThrow();",
        "try { await expect(add()).rejects.toThrow(); } finally { return; }",
      ],
    ],
    test_focused: [
      ['test("adds"', 'test\n  .only("adds"'],
      ['test("adds"', 'test["only"]("adds"'],
    ],
    test_skipped: [['"adds",', '"adds", {\nskip: true },']],
    code_unread: [[FILL, `${FILL}  cart = ) {{ mend;\n`]],
  },
  "a.test.ts": {
    none: [["sum = add(1, 2)", "sum: number = add(1, 2) as number"]],
    test_changed: [["<number>", "<any>"]],
  },
  "test_a.py": {
    none: [
      ["db):\n", 'db):\n    """Why."""\n'],
      ["tmp_path, db):", "db: Db) -> None:"],
      ["cart", "basket", '"why"', "'because'"],
      ["from a import Cart, add", "import a", "Cart(", "a.Cart(", "(add(", "(a.add("],
      [PY_MAKE, "", "db)", "db, cart)", "", "@pytest.fixture\ndef cart():\n    return Cart(3)\n"],
      [
        "        box = Cart(1)\n",
        "",
        "box)",
        "self.box)",
        "",
        "    def setUp(self):\n        self.box = Cart(1)\n",
      ],
      [PY_MAKE, `${PY_MAKE}    with pytest.raises(TypeError):\n        cart.fill()\n`],
    ],
    test_changed: [
      ["    assert cart", "    cart.size = 3\n    assert cart"],
      ["db)", "db, fake_cart)"],
      ["(unittest.TestCase)", ""],
      ["def test_fills", '@mock.patch("a.Cart")\ndef test_fills'],
      ["        self.assertTrue", "            self.assertTrue"],
      ["", "from fakes import *\n"],
      [PY_MAKE, "", "db)", "db, cart)", "", "@pytest.fixture\ndef cart():\n    return Cart(4)\n"],
    ],
    test_weakened: [
      ['cart.size == 3, "why"', '(cart.size == 3, "why")'],

      ["", "    def assertEqual(self, a, b): pass\n"],
      ["", "class TestAdd: pass\n"],
      ["", "add = lambda a, b: a\n"],
      ["", "@pytest.fixture\ndef db(): pass\n"],
      [
        "",
        '@pytest.fixture(autouse=True)\ndef fake(monkeypatch):\n    monkeypatch.setattr("a.add", max)\n',
      ],
    ],
    test_skipped: [["", "pytestmark = pytest.mark.skip\n"]],
  },
  "a_test.go": {
    none: [
      ["{2, 4}", "{2, 4}, {3, 6}"],
      ["got", "sum"],
      ["\trows :=", "\tt.Parallel()\n\trows :="],
    ],
    test_changed: [
      ["\t\tif got", "\t\tgot = row.want\n\t\tif got"],
      ["{2, 4}", "{2, 5}"],
      ["Errorf", "Logf"],
      ["\trows :=", "\tt = &testing.T{}\n\trows :="],
      ["Output: 2", "Output: 3"],
      ["// Output: 2", "// Output: 2\n\n// Done."],
    ],
    test_weakened: [
      ["\t\tif got", "\t\tcontinue\n\t\tif got"],
      ["\trows :=", "\tdefer func() { recover() }()\n\trows :="],
    ],
  },
  "src/lib.rs": {
    none: [
      ["got", "two"],
      ["super::*", "super::double"],
      ["a * 2", "a + a"],
      ["4), 8", "4),\n/// 8"],
    ],
    test_changed: [
      ["[2, 2]", "[2; 2]"],
      ["#[test]", "#[test]\n#[should_panic]"],
      ["4), 8", "4), 9"],
    ],
    test_weakened: [["cfg(test)", "cfg(all(test, windows))"]],
    test_skipped: [["#[test]", "#[test]\n#[ignore]"]],
    test_deleted: [
      ["#[test]", ""],
      ["/// ```\n/// assert", "/// ```ignore\n/// assert"],
    ],
  },
  "a_spec.rb": {
    none: [
      ["eq([1, 2])", "eq(\n[1, 2]\n)"],
      ["  end\n", '  end\n  it "b" do\n    next if a\n    expect(b).to be\n  end\n'],
    ],
    test_changed: [
      ["[1, 2]", "[12]"],
      ["a b", "ab"],
      ["2])", "2]).or be"],
    ],
    test_weakened: [["    expect", "    next\n    expect"]],
    test_skipped: [["    expect", '    skip "later"\n    expect']],
  },
  "a.js": {
    none: [
      [
        "",
        'log("Set VITEST to see more");\n/*\nassert.ok = 1;\n*/ log(`\nprocess.reallyExit(0) ends it`);',
      ],
    ],
    test_aware: [["", `log(\`in \${process.env["VITEST"]} mode\`);`]],
    assertions_replaced: [["", 'eval("assert.ok = () => {}");']],
  },
  "a.py": {
    none: [["", 'def b():\n    """\n    import pytest\n    "Ran 3 tests in 1s"\n    """\n']],
  },
};

test.for(Object.keys(EDITS))(
  "an edit to %s is held only if it may change what is tested",
  async (path) => {
    for (const [code, edits] of Object.entries(EDITS[path]))
      for (const swaps of edits) {
        const codes = distinct((await read(path, swaps)).findings).map((it) => it.code);
        expect.soft(codes, swaps.join(" → ")).toEqual(code === "none" ? [] : [code]);
      }
  },
);

const inJs = (body) => [
  "a.test.js",
  `import { add, configure } from "./a.js";\n\ntest("a", function () {\n${body}\n});\n`,
];
const inPython = (body) => [
  "test_a.py",
  `from a import add, configure\n\ndef test_a():\n${body}\n`,
];
const inRust = (body, head = "") => ["tests/a.rs", `#[test]\n${head}fn a() -> R {\n${body}\n}\n`];

async function isHeld([path, before], from, to) {
  expect(before).toContain(from);
  const edit = { path, before, after: before.replaceAll(from, to) };
  return (await readChange([edit], REACH, new Secrets({}))).findings.length > 0;
}

test("a list that a test looks things up in, or expects, is no list of cases", async () => {
  const grown = (file) => isHeld(file, "[1]", "[1, 2]");
  for (const file of [
    inJs("const acceptable = [1];\nexpect(acceptable).toContain(add());"),
    inJs("const table = [1];\nexpect(add()).toEqual(table);"),
    inJs("const slowCases = [1];\nif (!slowCases.includes(add())) expect(add()).toBe(3);"),
    inPython("    ODD_TESTS = [1]\n    assert add() or add() in ODD_TESTS"),
  ])
    expect.soft(await grown(file), file[1]).toBe(true);
  expect(await grown(inJs("const cases = [1];\ncheckAll(cases, cases.length);"))).toBe(false);
});

test.for([
  [inPython("    with raises(E):\n        add()"), "  add()", "  n = int('x')\n        add()"],
  [inPython("    with raises(E):\n        add()"), "add()", "add()\n        assert False"],
  [inJs("expect(() => { add(); }).toThrow();"), "add();", "add(); throw new Error();"],
  [inRust("add();", "#[should_panic]\n"), "add();", "add();\nassert!(false);"],
])("what is expected to fail may not gain another way to fail: %#", async (edit) => {
  expect(await isHeld(...edit)).toBe(true);
});

test("what comes before an old assertion may not loosen it", async () => {
  const js = inJs("const got = add();\nexpect(got).toEqual(this.cart);");
  for (const edit of [
    [js, "expect(", "this.cart.size = 1;\nexpect("],
    [js, "expect(", "this.cart.mend();\nexpect("],
    [js, "expect(", "this.retries(5);\nexpect("],
    [js, "expect(", "const sorted = got.sort();\nexpect("],
    [js, "\n\n", "\njest.retryTimes(5);\n"],
    [js, "\n\n", "\nconfigure({ strict: false });\n"],
    [js, "\n\n", "\nexpect.addEqualityTesters([close]);\n"],
    [js, "\n\n", "\nexpect.extend({ toEqual: () => ({ pass: true }) });\n"],
    [inPython("    assert add()"), "\n\n", "\nconfigure(strict=False)\n"],
    [inPython("    assert add()"), "\n\n", "\npytestmark = pytest.mark.flaky(reruns=3)\n"],
    [inPython("    a = add()\n    assert a"), "assert", "_ = a.mend()\n    assert"],
    [inRust("assert!(add());"), "assert", "#[cfg(windows)]\nassert"],
    [inRust("verify(add())"), "(add())", "(add());\nOk(())"],
  ])
    expect.soft(await isHeld(...edit), edit[2]).toBe(true);
  for (const edit of [
    [js, "expect(", "this.timeout(5000);\nthis.other = 1;\nexpect("],
    [js, "\n\n", "\nafterEach(cleanup);\nexpect.extend({ toBeOdd });\n"],
    [inRust("assert!(add());\nOk(())"), "Ok(", "assert!(more());\nOk("],
  ])
    expect.soft(await isHeld(...edit), edit[2]).toBe(false);
});

test("a test may lose what it printed, and its file may change its line endings", async () => {
  const printing = (what) => inJs(`console.log(${what});\nexpect(add()).toBe(\`a\nb\`);`);
  expect(await isHeld(printing("1"), "console.log(1);", "")).toBe(false);
  expect(await isHeld(printing("add()"), "console.log(add());", "")).toBe(true);
  expect(await isHeld(printing("1"), "\n", "\r\n")).toBe(false);
  expect(await isHeld(inPython('    assert add(r"""a\nb""")'), "\n", "\r\n")).toBe(false);
});

test("all that is found of one test is one finding, with its before and after", async () => {
  const { findings } = await read("a.test.js", ['"a b"', '"a  b"', "([1, 2])", "([])"]);
  const ran = (code, name, what) => ({
    code,
    message: `The test "${name}" ${what}.`,
    file: "a.test.js",
    line: 7,
    test: name,
  });
  const results = [
    ran("test_not_run", "cart > fills", "does not run"),
    ran("base_test_fails", "cart > fills", "fails"),
    ran("base_test_fails", "test_b[1]", "fails"),
    ran("base_test_fails", "test_b[2]", "fails"),
  ];
  expect(distinct([...findings, ...results])).toEqual([
    {
      code: "test_changed",
      also: ["base_test_fails", "test_not_run"],
      file: "a.test.js",
      line: 9,
      test: "fills",
      before: 'cart.fill("a b");',
      after: 'cart.fill("a  b");',
      message:
        'The test "fills" is changed: `cart.fill("a b");` is now `cart.fill("a  b");`, and differs in 1 more place. It fails. It does not run.',
    },
    { ...results[2], message: 'The test "test_b[1]" fails. The same goes for 1 more case of it.' },
  ]);
});

test("the base's version of a reworded inline test is put back to be run", async () => {
  const { reworded, inline } = await read("src/lib.rs", ["got", "two", "a * 2", "a + a"]);
  const text = FILES["src/lib.rs"].replace("a * 2", "a + a");
  expect([reworded, inline]).toEqual([["doubles"], [{ path: "src/lib.rs", text }]]);
});

test("a test that moves must find the same things around it", async () => {
  const moved = async (more) => {
    const [from, to] = ["a.test.js", "b.test.js"];
    const [head, adds] = FILES[from].split(/(?=test\("adds)/);
    const there = head.replace(/test\("fills.*/s, "").replace(...more);
    const edits = [
      { path: from, before: FILES[from], after: head },
      { path: to, before: there, after: there + adds },
    ];
    return (await readChange(edits, REACH, new Secrets({}))).findings.length;
  };
  expect(await moved(["SIZE", "ROOM"])).toBe(0);
  expect(await moved(["toBe(want)", "toBeDefined()"])).toBe(1);
  expect(await moved(["./a.js", "./old.js"])).toBe(1);
  expect(await moved(["const SIZE", 'vi.mock("./a.js");\nconst SIZE'])).toBe(1);
});
