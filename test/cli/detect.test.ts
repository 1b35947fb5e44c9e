import { join } from "node:path";
import { expect, test } from "vitest";
import { detectCheck, detectSetup } from "../../src/app/toolchain/detect.ts";
import { detectOtherChecks } from "../../src/app/toolchain/other-checks.ts";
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
  [
    { "package.json": TESTED, "bun.lock": "" },
    "",
    "bun run test in .",
    "bun install --frozen-lockfile in .",
  ],
  [{ "bunfig.toml": "" }, "", "bun test in .", null],
  [
    { "deno.jsonc": '{"tasks": {"test": "deno test -R"}} // Ours' },
    "",
    "deno task test in .",
    null,
  ],
  [{ "deno.json": '{"test": {"include": ["src"]}}' }, "", "deno test --allow-all in .", null],
  [{ "tox.ini": "[testenv]\ncommands = python -m unittest" }, "", "tox -e py in .", null],
  [{ "pom.xml": "", mvnw: "" }, "", "./mvnw --batch-mode test in .", null],
  [{ "build.gradle.kts": "" }, "", "gradle test --no-daemon --continue in .", null],
  [{ "App.sln": 'Project = "App.Tests"' }, "", "dotnet test in .", null],
  [{ Gemfile: "", "spec/a_spec.rb": "" }, "", "bundle exec rspec in .", null],
  [{ Rakefile: "Rake::TestTask.new" }, "", "rake test in .", null],
  [{ ".gitlab-ci.yml": "unit:\n  script: [./deploy.sh, mix test]" }, "lib", "mix test in .", null],
  [{ ".gitlab-ci.yml": "a:\n  script: [make test deploy, ./deploy-test.sh]" }, "", null, null],
])("%j from %j is checked by %s after %s", (files, dir, check, setup) => {
  const root = scratchDir();
  for (const [name, text] of Object.entries(files)) write(join(root, name), text);
  const said = (found) => found && `${found.command} in ${found.dir || "."}`;
  expect([detectCheck, detectSetup].map((detect) => said(detect({ root, dir })))).toEqual([
    check,
    setup,
  ]);
});

const scripts = (all) => ({
  "package.json": JSON.stringify({ scripts: { test: "jest", ...all } }),
});
const workflow = (steps, on = "[push]") => ({
  ".github/workflows/ci.yml": `on: ${on}\r\njobs:\r\n  all:\r\n    steps: ${JSON.stringify(steps)}\r\n`,
});

test.each([
  [scripts({ lint: "eslint .", build: "tsc", deploy: "x" }), ["npm run build", "npm run lint"]],
  [scripts({ lint: "eslint --fix .", pretest: "npm run build", build: "tsc" }), []],
  [
    { ...workflow([{ run: "ruff check src\nmypy src && twine upload" }]), "ruff.toml": "" },
    ["ruff check src", "mypy src"],
  ],
  [
    workflow([{ run: "go vet ./...", "working-directory": "other" }, { run: "cd a\ngo build" }]),
    [],
  ],
  [workflow([{ run: "cargo clippy $FLAGS" }, { run: "tsc", "continue-on-error": true }, null]), []],
  [workflow([{ run: "npm run build" }], "release"), []],
  [{ ".github/workflows/ci.yml": "on: [push\n" }, []],
  [scripts({ build: "tsc", postbuild: "gh-pages -d dist", lint: "prettier -w ." }), []],
  [
    scripts({
      lint: "run-s lint:*",
      "lint:js": "eslint --fix .",
      build: "npm run up",
      up: "scp a b:",
    }),
    [],
  ],
  [
    scripts({ build: "tsc -p tsconfig.publish.json", lint: "npm run lint" }),
    ["npm run build", "npm run lint"],
  ],
  [
    {
      Makefile: "lint: fmt\r\n\tgo vet\r\nfmt:\r\n\tgofmt -s -w .\r\nbuild:\r\n\tdocker push a\r\n",
    },
    [],
  ],
  [
    { Makefile: "lint:\n\tblack --check .\nbuild:\n\t@echo deploy it\nfmt:\n\tblack .\n" },
    ["make build", "make lint"],
  ],
  [
    { ...workflow([{ run: "deno task lint" }]), "deno.json": '{"tasks": {"lint": "deno fmt"}}' },
    [],
  ],
  [workflow([{ run: "docker run a \\\n  tsc\nmypy \\\n  src # Why." }]), ["mypy src"]],
  [
    { ".gitlab-ci.yml": "\uFEFF.a: &a [flake8]\r\nb:\r\n  script: [*a, !reference [.c]]\r\n" },
    ["flake8"],
  ],
])("beside its tests, %j is checked by %j", (files, commands) => {
  const root = scratchDir();
  for (const [name, text] of Object.entries(files)) write(join(root, name), text);
  expect(detectOtherChecks({ root, dir: "" }, "npm test")).toEqual(commands);
});
