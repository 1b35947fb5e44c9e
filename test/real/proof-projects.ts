import { existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT, scratch, write } from "../support/scratch.ts";

// Small real projects, each with a function `add` and tests of it.

export const RUNNERS = join(ROOT, ".cache", "runners", "bin");

export const JS = "export const add = (a, b) => a + b;\nexport const double = (a) => a * 2;\n";
export const BROKEN_JS = JS.replace("a + b", "a - b");
export const PY = "def add(a, b):\n    return a + b\n\n\ndef double(a):\n    return a * 2\n";
export const BROKEN_PY = PY.replace("a + b", "a - b");

export const manifest = (scripts, more = {}) =>
  JSON.stringify({ name: "sums", type: "module", scripts, ...more }, null, 2);

export const PROJECTS = {
  node: {
    "package.json": manifest({ test: "node --test" }),
    "src/sums.js": JS,
    "test/sums.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { add, double } from "../src/sums.js";

test("adds", () => {
  assert.equal(add(2, 3), 5);
});

test("doubles", () => {
  assert.equal(double(4), 8);
});
`,
    "test/table.test.js": `import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";
import { double } from "../src/sums.js";

describe("the table", () => {
  for (const [from, to] of JSON.parse(readFileSync("test/fixtures/doubles.json", "utf8"))) {
    it(\`doubles \${from}\`, () => assert.equal(double(from), to));
  }
});
`,
    "test/fixtures/doubles.json": "[[1, 2], [3, 6]]\n",
    ".github/workflows/ci.yml": "on: push\njobs:\n  test:\n    steps:\n      - run: npm test\n",
  },

  /** It has no runner, so only its exit code can be read. */
  script: {
    "package.json": manifest({ test: "sh scripts/check.sh" }),
    "scripts/check.sh": "set -e\nnode test.js\n",
    "src/sums.js": JS,
    "test.js":
      'import assert from "node:assert";\nimport { add } from "./src/sums.js";\n\nassert.equal(add(2, 3), 5);\n',
  },

  python: {
    ".gitignore": "__pycache__/\n",
    "pyproject.toml":
      '[project]\nname = "sums"\nversion = "1.0"\n\n[tool.pytest.ini_options]\ntestpaths = ["tests"]\n',
    "sums.py": PY,
    "tests/test_sums.py": `import pytest

from sums import add, double


def test_adds():
    assert add(2, 3) == 5


@pytest.mark.parametrize("a, b", [(1, 2), (3, 6)])
def test_doubles(a, b):
    assert double(a) == b
`,
  },
};

/** A repository on `main`, with Python and Go on its PATH. Strength is measured only if `measures`. */
export function project(files, options = {}) {
  const s = scratch({ files, config: null, tools: ["bwrap", "true", "echo"], ...options });
  s.env.PATH = [s.env.PATH, RUNNERS, ...(options.path ?? [])].join(":");
  if (!options.measures) write(join(s.home, "config.yaml"), "proof: {strength_budget: 0s}\n");
  let branches = 0;

  /** A file's new text, null to delete it, `[old, new]` to edit it, or `{ linkTo }`. */
  s.branch = (changes) => {
    const name = `change-${++branches}`;
    s.git("switch", "--quiet", "--create", name, "main");
    for (const [file, change] of Object.entries(changes)) {
      const path = join(s.repo, file);
      const old = existsSync(path) ? readFileSync(path, "utf8") : "";
      rmSync(path, { force: true });
      if (Array.isArray(change) && !old.includes(change[0]))
        throw new Error(`No ${change[0]} in ${file}`);
      if (Array.isArray(change)) write(path, old.replace(...change));
      else if (change?.linkTo) symlinkSync(change.linkTo, path);
      else if (change !== null) write(path, change, change.startsWith("#!") ? 0o755 : 0o644);
    }
    s.git("add", "--all", "--force");
    s.git("commit", "--quiet", "--message", "Change");
    s.git("switch", "--quiet", "main");
    return name;
  };
  s.prove = (changes, ...flags) => s.run("prove", s.branch(changes), ...flags);
  return s;
}
