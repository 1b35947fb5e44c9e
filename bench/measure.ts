import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { packageFile } from "../src/adapters/files/package-file.ts";
import { DROVER_IDENTITY } from "../src/adapters/git/git.ts";

export const DROVER = packageFile("bin", "drover.js");

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

/** The ways take turns, so that a change in the machine's load meets them all. */
export function inTurn<Way extends string, T>(
  rounds: number,
  ways: Record<Way, () => T>,
): Record<Way, T[]> {
  const entries = Object.entries<() => T>(ways).map(([name, way]) => ({
    name,
    way,
    all: [] as T[],
  }));
  for (let round = 0; round < rounds; round++) for (const { way, all } of entries) all.push(way());
  return Object.fromEntries(entries.map(({ name, all }) => [name, all])) as Record<Way, T[]>;
}

export function timedMs(work: () => unknown): number {
  const began = performance.now();
  work();
  return performance.now() - began;
}

export function table(head: readonly string[], rows: readonly (string | number)[][]): void {
  const cell = (it: string | number): string =>
    typeof it === "number" ? Math.round(it).toLocaleString("en") : it;
  const line = (cells: readonly (string | number)[]): string =>
    `| ${cells.map(cell).join(" | ")} |`;
  console.log([line(head), `|${"---|".repeat(head.length)}`, ...rows.map(line), ""].join("\n"));
}

export const ratio = (part: number, whole: number): string => (part / whole).toFixed(2);

const made: string[] = [];
process.on("exit", () => {
  for (const dir of made) rmSync(dir, { recursive: true, force: true });
});

/** A repository and a Drover home that are removed when this process ends. */
export class Sandpit {
  readonly dir: string;
  readonly repo: string;
  /** No more than this: extra certificates, for one, slow each start of Node and flatter ratios. */
  readonly env: NodeJS.ProcessEnv & { readonly DROVER_HOME: string };

  constructor(
    files: Readonly<Record<string, string>> = { "README.md": "A project.\n" },
    parent = tmpdir(),
  ) {
    this.dir = realpathSync(mkdtempSync(join(parent, "drover-bench-")));
    this.repo = join(this.dir, "repo");
    const home = { HOME: this.dir, DROVER_HOME: join(this.dir, "home") };
    this.env = { PATH: process.env.PATH, ...home, ...DROVER_IDENTITY };
    made.push(this.dir);
    for (const [path, text] of Object.entries(files)) this.write(join("repo", path), text);
    this.sh("git init -q && git add . && git -c gc.auto=0 commit -qm Start && git gc -q");
  }

  write(path: string, text: string): string {
    mkdirSync(dirname(join(this.dir, path)), { recursive: true });
    writeFileSync(join(this.dir, path), text);
    return join(this.dir, path);
  }

  sh(script: string): string {
    return String(
      execFileSync("sh", ["-ec", script], { cwd: this.repo, env: this.env, stdio: "pipe" }),
    );
  }

  /** Gives what it printed, and throws unless it exits with `code`. */
  node(args: readonly string[], code = 0): string {
    const options = { cwd: this.repo, env: this.env, maxBuffer: 2 ** 30 };
    const { status, stdout, stderr } = spawnSync(process.execPath, args, options);
    if (status === code) return String(stdout);
    throw new Error(`node ${args.join(" ")} exited ${status}:\n${stdout}${stderr.subarray(-2000)}`);
  }

  bareStartMs(): number {
    return timedMs(() => this.node(["-e", "0"]));
  }
}
