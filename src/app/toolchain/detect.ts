import { dirname, join } from "node:path";
import { decodeOutput } from "../../adapters/files/text.ts";
import { entriesIn, isFile, readUserFile } from "../../adapters/files/user-files.ts";
import { DroverError } from "../../kernel/errors.ts";

export interface Detected {
  readonly command: string;
  /** Relative to the repository's root. */
  readonly dir: string;
}

interface Start {
  readonly root: string;
  readonly dir: string;
}

const NODE_LOCKFILES = [
  { file: "pnpm-lock.yaml", manager: "pnpm", setup: "pnpm install --frozen-lockfile" },
  { file: "yarn.lock", manager: "yarn", setup: "yarn install --frozen-lockfile" },
  { file: "package-lock.json", manager: "npm", setup: "npm ci" },
  { file: "npm-shrinkwrap.json", manager: "npm", setup: "npm ci" },
];

const PYTHON_LOCKFILES = [
  { file: "uv.lock", runner: "uv run", setup: "uv sync --frozen" },
  { file: "poetry.lock", runner: "poetry run", setup: "poetry install" },
];

/** One folder of the user's checkout, and those above it. */
class Folder {
  readonly dir: string;
  readonly #root: string;

  constructor({ root, dir }: Start) {
    this.#root = root;
    this.dir = dir;
  }

  /** Itself first, and the root last. */
  get lineage(): Folder[] {
    if (this.dir === "") return [this];
    const parent = dirname(this.dir);
    return [this, ...new Folder({ root: this.#root, dir: parent === "." ? "" : parent }).lineage];
  }

  has(name: string): boolean {
    return isFile(join(this.#root, this.dir, name));
  }

  text(name: string): string {
    try {
      return decodeOutput(readUserFile(join(this.#root, this.dir, name)) ?? Buffer.alloc(0));
    } catch (error) {
      if (error instanceof DroverError) throw error;
      return "";
    }
  }

  names(under: string): string[] {
    try {
      return entriesIn(join(this.#root, this.dir, under)).map(({ name }) => name);
    } catch (error) {
      if (error instanceof DroverError) throw error;
      return [];
    }
  }

  get manifest(): { scripts?: { test?: unknown }; [field: string]: unknown } {
    const text = this.text("package.json");
    try {
      return JSON.parse(text) ?? {};
    } catch {
      return {};
    }
  }

  /** The nearest of some lockfiles, with the folder that has it. */
  nearest<Lock extends { file: string }>(
    locks: readonly Lock[],
  ): (Lock & { dir: string }) | undefined {
    return this.lineage.flatMap((folder) =>
      locks.filter(({ file }) => folder.has(file)).map((lock) => ({ ...lock, dir: folder.dir })),
    )[0];
  }
}

/** The test command of the nearest package at or above the folder where the command was given. */
export function detectCheck(start: Start): Detected | null {
  for (const folder of new Folder(start).lineage) {
    const command = nodeCheck(folder) ?? otherCheck(folder);
    if (command) return { command, dir: folder.dir };
  }
  return null;
}

function nodeCheck(folder: Folder): string | null {
  const test = folder.manifest.scripts?.test;
  // `npm init` writes a script that only says that there are no tests.
  if (typeof test !== "string" || test.includes("no test specified")) return null;
  return `${folder.nearest(NODE_LOCKFILES)?.manager ?? declaredManager(folder)} test`;
}

function declaredManager(folder: Folder): string {
  const declared = folder.lineage.map(({ manifest }) => manifest.packageManager).find(Boolean);
  return /^(pnpm|yarn)@/.exec(String(declared))?.[1] ?? "npm";
}

function otherCheck(folder: Folder): string | null {
  if (folder.has("Cargo.toml")) return "cargo test --no-fail-fast";
  if (folder.has("go.mod")) return "go test ./...";
  if (usesPytest(folder)) {
    const runner = folder.nearest(PYTHON_LOCKFILES)?.runner;
    return runner ? `${runner} pytest` : "python3 -m pytest";
  }
  const makefile = ["GNUmakefile", "makefile", "Makefile"]
    .map((name) => folder.text(name))
    .join("\n");
  const target = ["test", "check"].find((name) =>
    new RegExp(`^${name}\\s*:(?!=)`, "m").test(makefile),
  );
  return target ? `make ${target}` : null;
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

/** For a project with no tests: its build, type check and linter, any of which is better than nothing. */
export function detectLesserChecks(start: Start): string[] {
  const folder = new Folder(start);
  const manager = folder.nearest(NODE_LOCKFILES)?.manager ?? declaredManager(folder);
  const scripts = Object.keys(folder.manifest.scripts ?? {});
  const named = ["check", "typecheck", "type-check", "build", "lint"].filter((name) =>
    scripts.includes(name),
  );
  const python = folder.text("pyproject.toml");
  const configures = (tool: string, ...files: string[]): boolean =>
    python.includes(`[tool.${tool}`) || files.some((it) => folder.has(it));
  const targets = ["build", "lint", "all"].filter((name) =>
    new RegExp(`^${name}\\s*:(?!=)`, "m").test(folder.text("Makefile")),
  );
  return [
    ...named.map((name) => `${manager} run ${name}`),
    ...(named.length === 0 && folder.has("tsconfig.json") ? ["npx --no-install tsc --noEmit"] : []),
    ...(configures("mypy", "mypy.ini") ? ["mypy ."] : []),
    ...(configures("ruff", "ruff.toml", ".ruff.toml") ? ["ruff check ."] : []),
    ...(folder.has(".flake8") ? ["flake8"] : []),
    ...targets.map((name) => `make ${name}`),
    ...(folder.names(".").some((name) => /\.(sln|csproj)$/.test(name)) ? ["dotnet build"] : []),
  ];
}
