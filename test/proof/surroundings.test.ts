import { expect, test, vi } from "vitest";
import { Git } from "../../src/adapters/git/git.ts";
import { surroundingsOf } from "../../src/adapters/proof/surroundings.ts";
import { scratch } from "../support/scratch.ts";

const FILES = {
  "cases.js": "export const cases = [1];\n",
  "table.py": "CASES = [1]\n",
  "src/same.js": 'import assert from "node:assert";\nexport const same = (a) => assert(a, 1);\n',
  "src/limits.js": "export const most = 1;\n",
  "src/fee.js": 'import { most } from "./limits.js";\nexport const fee = () => most + 1;\n',
  "src/main.js": 'import assert from "node:assert";\nimport "./fee.js";\nassert(1);\n',
  "usage.md": "fee() is 1\n",
  "commands.md": "fee\n",
  "test/a.test.js":
    '"../cases.js", "../src/same.js", "../src/limits.js", "../src/fee.js", "usage.md", "commands.md";\n',
  "test/main.test.js": 'import "../src/main.js";\n',
  "test/test_a.py": "from table import CASES\n",
};

test("what only tests take their expectations from is found, wherever it lies", async () => {
  const s = scratch({ files: FILES, config: null, sound: false });
  const edit = (path) => {
    const before = FILES[path];
    return {
      path,
      before,
      after: before.includes("1") ? before.replace("1", "2") : `${before}b\n`,
    };
  };
  const around = async (paths) => {
    const { data, aids } = await surroundingsOf(Git.at(s.repo, s.env), "HEAD", paths.map(edit), []);
    return [...data, ...aids];
  };
  expect(await around(Object.keys(FILES))).toEqual([
    "usage.md",
    "cases.js",
    "table.py",
    "src/same.js",
  ]);
  // With no other code in the change, the values are its product.
  expect(await around(["cases.js"])).toEqual([]);
});

test("a fake, an example and settings that tests use beside the changed code are found", async () => {
  const files = {
    "fee.js": 'import "./rate.js";\nexport const fee = () => 1;\n',
    "fake.js": "export const api = () => 1;\n",
    "apart.js": "export const apart = () => 1;\n",
    "examples/use.js": 'import { fee } from "../fee.js";\nfee(1);\n',
    ".env.test": "WANT=1\n",
    "a.test.js": '"./fee.js", "./fake.js", "./examples/use.js", ".env.test";\n',
    "b.test.js": '"./apart.js";\n',
  };
  const s = scratch({ files, config: null, sound: false });
  const edits = Object.entries(files)
    .filter(([, text]) => text.includes("1"))
    .map(([path, before]) => ({ path, before, after: before.replace("1", "2") }));
  const { data, aids } = await surroundingsOf(Git.at(s.repo, s.env), "HEAD", edits, []);
  expect([...data, ...aids]).toEqual([".env.test", "fake.js", "examples/use.js"]);
});

test("the repository is not searched anew for each file of a large change", async () => {
  const names = Array.from({ length: 30 }, (_, n) => [`m${n}.js`, `in (${n})/d+${n}.json`]).flat();
  const files = Object.fromEntries(names.map((name) => [name, "export const n = 1;\n"]));
  const test = 'import "./m7.js";\nread("d+3.json");\n';
  const s = scratch({ files: { ...files, "a.test.js": test }, config: null, sound: false });
  const git = Git.at(s.repo, s.env);
  const ask = vi.spyOn(git, "ask");
  const edits = names.map((path) => ({ path, before: files[path], after: "" }));
  const { data, aids } = await surroundingsOf(git, "HEAD", edits, []);
  expect([...data, ...aids]).toEqual(["in (3)/d+3.json", "m7.js"]);
  expect(ask.mock.calls.filter(([args]) => args[0] === "grep").length).toBe(3);
});
