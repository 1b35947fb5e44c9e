import { join } from "node:path";
import { expect, test } from "vitest";
import { detectCheck, detectSetup } from "../../src/app/toolchain/detect.ts";
import { scratchDir, write } from "../support/scratch.ts";

const TESTED = '{"scripts": {"test": "vitest"}, "devDependencies": {"vitest": "4"}}';

test.each([
  [{ "package.json": TESTED, "package-lock.json": "" }, "", "npm test in .", "npm ci in ."],
  [
    { "package.json": `\uFEFF${TESTED}` },
    "",
    "npm test in .",
    "npm install --no-package-lock in .",
  ],
  [
    { "package.json": TESTED, "yarn.lock": "" },
    "",
    "yarn test in .",
    "yarn install --frozen-lockfile in .",
  ],
  [
    { "api/package.json": TESTED, "pnpm-lock.yaml": "" },
    "api/src",
    "pnpm test in api",
    "pnpm install --frozen-lockfile in .",
  ],
  [
    { "api/package.json": "{}", "package.json": '{"scripts": {"test": "x"}}' },
    "api",
    "npm test in .",
    null,
  ],
  [
    { "package.json": '{"scripts": {"test": "echo \\"Error: no test specified\\" && exit 1"}}' },
    "",
    null,
    null,
  ],
  [{ "package.json": "{ broken" }, "", null, null],
  [{ "tests/test_a.py": "" }, "tests", "python3 -m pytest in .", null],
  [
    { "pyproject.toml": "[tool.pytest.ini_options]", "uv.lock": "" },
    "",
    "uv run pytest in .",
    "uv sync --frozen in .",
  ],
  [{ "Cargo.toml": "" }, "src", "cargo test --no-fail-fast in .", null],
  [{ "svc/go.mod": "", Makefile: "test:" }, "svc", "go test ./... in svc", null],
  [{ Makefile: "all:\ntest: all\r\n" }, "", "make test in .", null],
  [{ Makefile: "test := 1\ncheck:\n" }, "", "make check in .", null],
  [{ Makefile: "all:\n" }, "", null, null],
])("%j from %j is checked by %s after %s", (files, dir, check, setup) => {
  const root = scratchDir();
  for (const [name, text] of Object.entries(files)) write(join(root, name), text);
  const said = (found) => found && `${found.command} in ${found.dir || "."}`;
  expect([detectCheck, detectSetup].map((detect) => said(detect({ root, dir })))).toEqual([
    check,
    setup,
  ]);
});
