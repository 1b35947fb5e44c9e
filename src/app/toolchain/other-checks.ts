import { commandsOfCi } from "./ci.ts";
import { managerOf, pythonRunnerOf } from "./detect.ts";
import { Folder, type Start } from "./folder.ts";
import { doesMoreThanCheck } from "./side-effects.ts";

// A project's linter, type checker and build. Only commands that are known to be such are taken,
// because a workflow also publishes and deploys.

const NAMES = "lint|typecheck|type-check|check-types|check:types|format:check|fmt-check|build";

const RUNS_SCRIPT = new RegExp(
  `^(?:npm run|(?:pnpm|yarn|bun)(?: run)?|make|deno task) (${NAMES})$`,
);

const RUNS_TOOL =
  /^(?:(?:npx(?: --no-install)?|uvx|(?:uv|poetry) run|(?:pnpm|bundle) exec|python3? -m) )?(tsc|eslint|biome (?:ci|check)|prettier(?= .*--check)|ruff check|(?:ruff format|black|cargo fmt|deno fmt)(?= .*--check)|flake8|mypy|pyright|go (?:vet|build)|golangci-lint run|staticcheck|cargo (?:clippy|check|build)|deno (?:lint|check)|rubocop)(?: |$)/;

/** What is run beside the tests, `check`. CI's own way of running a tool goes before the manifest's. */
export function detectOtherChecks(start: Start, check: string): string[] {
  const folder = new Folder(start);
  const script = (name: string): string => String(folder.manifest.scripts?.[name] ?? "");
  const jobOf = (command: string): string | undefined =>
    (RUNS_SCRIPT.exec(command) ?? RUNS_TOOL.exec(command))?.[1];
  const manifest = detectLesserChecks(start).filter((it) => !it.startsWith("npx "));
  const tests = [
    check,
    ...(/^(npm|pnpm|yarn|bun) /.test(check) ? ["pretest", "test", "posttest"].map(script) : []),
  ];
  const covered = tests.join(" ");
  const found = new Map<string, string>();
  for (const command of [...commandsOfCi(folder), ...manifest]) {
    const job = jobOf(command);
    if (!job || found.has(job) || doesMoreThanCheck(folder, command)) continue;
    const isCovered =
      new RegExp(`(^|[\\s:])${job}(\\s|$)`).test(covered) ||
      (script(job) !== "" && covered.includes(script(job)));
    if (!isCovered) found.set(job, command);
  }
  return [...found.values()];
}

/** For a project with no tests: its build, type check and linter, any of which is better than nothing. */
export function detectLesserChecks(start: Start): string[] {
  const folder = new Folder(start);
  const scripts = Object.keys(folder.manifest.scripts ?? {});
  const named = ["check", "typecheck", "type-check", "check-types", "build", "lint"].filter(
    (name) => scripts.includes(name),
  );
  const settings = folder.text("pyproject.toml");
  const configures = (tool: string, ...files: string[]): boolean =>
    settings.includes(`[tool.${tool}`) || files.some((it) => folder.has(it));
  const python = pythonRunnerOf(folder);
  return [
    ...named.map((name) => `${managerOf(folder)} run ${name}`),
    ...(named.length === 0 && folder.has("tsconfig.json") ? ["npx --no-install tsc --noEmit"] : []),
    ...(configures("mypy", "mypy.ini") ? [`${python}mypy .`] : []),
    ...(configures("ruff", "ruff.toml", ".ruff.toml") ? [`${python}ruff check .`] : []),
    ...(folder.has(".flake8") ? [`${python}flake8`] : []),
    ...["build", "lint", "all"].filter((name) => folder.makes(name)).map((name) => `make ${name}`),
    ...(folder.names(".").some((name) => /\.(sln|csproj)$/.test(name)) ? ["dotnet build"] : []),
  ].filter((it) => !doesMoreThanCheck(folder, it));
}
