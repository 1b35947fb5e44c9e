import { commandsOfCi } from "./ci.ts";
import { Folder, type Start } from "./folder.ts";
import { doesMoreThanCheck } from "./side-effects.ts";

export interface Detected {
  readonly command: string;
  /** Relative to the repository's root. */
  readonly dir: string;
}

const NODE_LOCKFILES = [
  { file: "pnpm-lock.yaml", manager: "pnpm", setup: "pnpm install --frozen-lockfile" },
  { file: "yarn.lock", manager: "yarn", setup: "yarn install --frozen-lockfile" },
  { file: "package-lock.json", manager: "npm", setup: "npm ci" },
  { file: "npm-shrinkwrap.json", manager: "npm", setup: "npm ci" },
  { file: "bun.lock", manager: "bun", setup: "bun install --frozen-lockfile" },
  { file: "bun.lockb", manager: "bun", setup: "bun install --frozen-lockfile" },
];

const PYTHON_LOCKFILES = [
  { file: "uv.lock", runner: "uv run", setup: "uv sync --frozen" },
  { file: "poetry.lock", runner: "poetry run", setup: "poetry install" },
];

/** A line of a CI workflow that is taken for the check, where nothing else names one. */
const RUNS_TESTS =
  /^((npm|pnpm|yarn|bun) (run )?test\b|(npx )?(vitest|jest|mocha)\b|node --test\b|python3? -m (unittest|pytest)\b|(make|just|mix|swift|zig build) test\b|((ba)?sh |\.\/)[\w/.-]*\btests?(\.sh)?$)/;

/** The test command of the nearest package at or above the folder where the command was given. */
export function detectCheck(start: Start): Detected | null {
  for (const folder of new Folder(start).lineage) {
    const command = nodeCheck(folder) ?? otherCheck(folder) ?? rarerCheck(folder);
    if (command) return { command, dir: folder.dir };
  }
  for (const folder of new Folder(start).lineage) {
    const command = commandsOfCi(folder).find(
      (it) => RUNS_TESTS.test(it) && !doesMoreThanCheck(folder, it),
    );
    if (command) return { command, dir: folder.dir };
  }
  return null;
}

function nodeCheck(folder: Folder): string | null {
  const test = folder.manifest.scripts?.test;
  // `npm init` writes a script that only says that there are no tests.
  if (typeof test !== "string" || test.includes("no test specified")) return null;
  const manager = managerOf(folder);
  // `bun test` is Bun's own runner, whatever the script says.
  return manager === "bun" ? "bun run test" : `${manager} test`;
}

export function managerOf(folder: Folder): string {
  return folder.nearest(NODE_LOCKFILES)?.manager ?? declaredManager(folder);
}

/** What goes before a Python tool's name. Empty if the project has no environment of its own. */
export function pythonRunnerOf(folder: Folder): string {
  const runner = folder.nearest(PYTHON_LOCKFILES)?.runner;
  return runner ? `${runner} ` : "";
}

function declaredManager(folder: Folder): string {
  const declared = folder.lineage.map(({ manifest }) => manifest.packageManager).find(Boolean);
  return /^(pnpm|yarn|bun)@/.exec(String(declared))?.[1] ?? "npm";
}

function otherCheck(folder: Folder): string | null {
  if (folder.has("Cargo.toml")) return "cargo test --no-fail-fast";
  if (folder.has("go.mod")) return "go test ./...";
  if (usesPytest(folder)) return `${pythonRunnerOf(folder) || "python3 -m "}pytest`;
  const target = ["test", "check"].find((name) => folder.makes(name));
  return target ? `make ${target}` : null;
}

function rarerCheck(folder: Folder): string | null {
  const names = folder.names(".");
  const wrapped = (wrapper: string, program: string): string =>
    folder.has(wrapper) ? `./${wrapper}` : program;
  const deno = folder.text("deno.json") || folder.text("deno.jsonc");
  if (deno)
    return /"test"\s*:\s*("|\{\s*"(command|description)")/.test(deno)
      ? "deno task test"
      : "deno test --allow-all";
  if (["bun.lock", "bun.lockb", "bunfig.toml"].some((it) => folder.has(it))) return "bun test";
  if (/^\[testenv\]/m.test(folder.text("tox.ini"))) return "tox -e py";
  if (folder.has("pom.xml")) return `${wrapped("mvnw", "mvn")} --batch-mode test`;
  if (names.some((it) => /^(build|settings)\.gradle(\.kts)?$/.test(it)))
    return [wrapped("gradlew", "gradle"), "test", "--no-daemon", "--continue"].join(" ");
  const projects = names.filter((it) => /\.(slnx?|[cf]sproj)$/.test(it));
  if (projects.some((it) => /Tests?\b|\b(xunit|NUnit|MSTest)\b/.test(folder.text(it))))
    return "dotnet test";
  const bundled = folder.has("Gemfile") ? "bundle exec " : "";
  if (folder.names("spec").some((it) => /_(spec|helper)\.rb$/.test(it))) return `${bundled}rspec`;
  return /TestTask|task\W+test\b|Rails\.application/.test(folder.text("Rakefile"))
    ? `${bundled}rake test`
    : null;
}

function usesPytest(folder: Folder): boolean {
  const mentions = [
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
    "requirements.txt",
    "requirements-dev.txt",
  ];
  if (folder.has("pytest.ini") || mentions.some((name) => /\bpytest\b/.test(folder.text(name)))) {
    return true;
  }
  // From inside `tests/`, the project is the folder above.
  const own = /(^|\/)tests?(\/|$)/.test(folder.dir) ? [] : [".", "tests", "test"];
  return own.some((under) =>
    folder.names(under).some((name) => /^test_.*\.py$|_test\.py$/.test(name)),
  );
}

/** What installs that package's dependencies. Cargo and Go fetch their own. */
export function detectSetup(start: Start): Detected | null {
  const folder = new Folder(start);
  const [lock] = [folder.nearest(NODE_LOCKFILES), folder.nearest(PYTHON_LOCKFILES)]
    .flatMap((found) => found ?? [])
    .sort((a, b) => b.dir.length - a.dir.length);
  if (lock) return { command: lock.setup, dir: lock.dir };
  const needs = ["dependencies", "devDependencies"];
  const unlocked = folder.lineage.find(({ manifest }) =>
    needs.some((field) => Object.keys(manifest[field] ?? {}).length > 0),
  );
  if (!unlocked) return null;
  const manager = declaredManager(unlocked);
  const command = manager === "npm" ? "npm install --no-package-lock" : `${manager} install`;
  return { command, dir: unlocked.dir };
}
