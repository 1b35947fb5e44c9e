import { spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../support/scratch.ts";
import { pinned } from "./programs.ts";
import { JS, manifest, PY, RUNNERS } from "./proof-projects.ts";

// Each project has a test that passes, one that already fails and one that is skipped.

export const linked = (from) => ({
  setup: `node -e 'fs.symlinkSync(process.argv[1], "node_modules")' "${from}"`,
});

const suite = (head) => `${head}
describe("sums", () => {
  it("adds", () => assert.equal(add(2, 3), 5));
  it("is wrong", () => assert.equal(add(1, 1), 3));
  it.skip("is later", () => {});
});\n`;
const esm = (from) =>
  suite(
    `import assert from "node:assert";\nimport { describe, it } from "${from}";\nimport { add } from "./sums.js";`,
  );
const nodeTest = (test) => ({
  "package.json": manifest({ test }),
  "sums.js": JS,
  "sums.test.js": esm("node:test"),
});

const cargo =
  spawnSync("sh", ["-c", "rustup which cargo || command -v cargo"], {
    encoding: "utf8",
  }).stdout.trim() || "cargo";
export const newestNode = join(ROOT, ".cache", "node-26", "bin", "node");
const goCache = join(ROOT, ".cache", "go-build");
mkdirSync(goCache, { recursive: true });

export const RUNS = {
  "node:test as TAP": {
    files: nodeTest("node --test --test-reporter=tap"),
    wrong: "sums > is wrong",
  },
  "node:test's own reporter": {
    files: nodeTest("node --test --test-reporter=spec"),
    wrong: "sums > is wrong",
  },
  "node:test on the newest Node": {
    needs: newestNode,
    files: nodeTest(`${newestNode} --test`),
    wrong: "sums > is wrong",
  },
  "JUnit XML": {
    files: nodeTest("node --test --test-reporter=junit --test-reporter-destination=junit.xml"),
    wrong: /is wrong$/,
  },
  Vitest: {
    files: {
      "package.json": manifest({ test: "npm run unit", unit: "vitest run --no-cache" }),
      "sums.js": JS,
      "sums.test.js": esm("vitest"),
    },
    config: linked(join(ROOT, "node_modules")),
    wrong: "sums > is wrong",
  },
  Jest: {
    needs: pinned("jest"),
    files: {
      "package.json": manifest({ test: "jest" }, { type: "commonjs" }),
      "sums.js": "exports.add = (a, b) => a + b;\n",
      "sums.test.js": suite(
        'const assert = require("node:assert");\nconst { add } = require("./sums.js");',
      ),
    },
    config: linked(join(ROOT, "test/real/programs/node_modules")),
    wrong: "sums > is wrong",
  },
  Mocha: {
    needs: pinned("mocha"),
    files: {
      "package.json": manifest({ test: "mocha *.test.js" }),
      "sums.js": JS,
      "sums.test.js": suite('import assert from "node:assert";\nimport { add } from "./sums.js";'),
    },
    config: linked(join(ROOT, "test/real/programs/node_modules")),
    wrong: "sums > is wrong",
  },
  pytest: {
    needs: join(RUNNERS, "pytest"),
    files: {
      "sums.py": PY,
      "test_sums.py":
        "import pytest\nfrom sums import add\n\n\nclass TestSums:\n    def test_adds(self):\n        assert add(2, 3) == 5\n\n    def test_wrong(self):\n        assert add(1, 1) == 3\n\n    @pytest.mark.skip\n    def test_later(self):\n        pass\n",
    },
    wrong: "TestSums > test_wrong",
  },
  unittest: {
    needs: join(RUNNERS, "python3"),
    files: {
      "sums.py": PY,
      "test_sums.py":
        'import unittest\nfrom sums import add\n\n\nclass Sums(unittest.TestCase):\n    def test_adds(self):\n        self.assertEqual(add(2, 3), 5)\n\n    def test_wrong(self):\n        self.assertEqual(add(1, 1), 3)\n\n    @unittest.skip("")\n    def test_later(self):\n        pass\n',
    },
    config: { check: "python3 -m unittest" },
    wrong: /^test_wrong /,
  },
  go: {
    needs: join(RUNNERS, "go"),
    files: {
      "go.mod": "module sums\n\ngo 1.20\n",
      "sums.go": "package sums\n\nfunc Add(a, b int) int { return a + b }\n",
      "sums_test.go":
        'package sums\n\nimport "testing"\n\nfunc TestAdds(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fail()\n\t}\n}\n\nfunc TestWrong(t *testing.T) { t.Fail() }\n\nfunc TestLater(t *testing.T) { t.Skip() }\n',
    },
    env: { GOCACHE: goCache, GOTOOLCHAIN: "local", GOPROXY: "off", CGO_ENABLED: "0" },
    wrong: "sums > TestWrong",
  },
  cargo: {
    needs: cargo,
    files: {
      ".gitignore": "target\nCargo.lock\n",
      "Cargo.toml":
        '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
      "src/lib.rs":
        "pub fn add(a: i32, b: i32) -> i32 { a + b }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() { assert_eq!(super::add(2, 3), 5); }\n    #[test]\n    fn wrong() { assert_eq!(super::add(1, 1), 3); }\n    #[test]\n    #[ignore]\n    fn later() {}\n}\n",
    },
    config: { check: "cargo test --no-fail-fast" },
    path: [dirname(cargo), "/usr/bin"],
    env: { CARGO_NET_OFFLINE: "true" },
    wrong: "tests::wrong",
  },
};
