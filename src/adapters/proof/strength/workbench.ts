import { lstat, mkdir, readdir, readFile, realpath, rm, utimes, writeFile } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { invariant } from "../../../kernel/errors.ts";
import { relativeIn } from "../../files/paths.ts";
import type { Overlay } from "../selection.ts";
import type { UsedCheckout } from "../trial.ts";
import { LINTERS, withoutLinters } from "./linters.ts";
import type { Bench, BenchRun, Coverage } from "./search.ts";

interface Original {
  readonly bytes: Buffer;
  readonly mode: number;
}

/** Runs a check's tests again and again in the checkout that it passed in, where all is built already. */
export class Workbench implements Bench {
  readonly probeFolder: string;
  readonly #used: UsedCheckout;
  readonly #dir: string;
  readonly #originals = new Map<string, Original | null>();
  #overlay: Overlay = new Map();

  /** `dir` is a folder of its own, which the caller removes. */
  static async open(used: UsedCheckout, dir: string): Promise<Workbench> {
    await rm(dir, { recursive: true, force: true });
    await mkdir(join(dir, "bin"), { recursive: true });
    await mkdir(join(dir, "probes"));
    for (const name of LINTERS)
      await writeFile(join(dir, "bin", name), "#!/bin/sh\n", { mode: 0o755 });
    return new Workbench(used, dir);
  }

  private constructor(used: UsedCheckout, dir: string) {
    this.#used = used;
    this.#dir = dir;
    this.probeFolder = join(dir, "probes");
  }

  async run(overlay: Overlay, limitMs: number): Promise<BenchRun> {
    await this.#lay(overlay);
    const { check } = this.#used;
    const timeoutMs = Math.ceil(Math.min(limitMs, check.timeoutMs));
    return this.#used.run(
      { ...check, command: withoutLinters(check.command), timeoutMs },
      {
        folder: this.#dir,
        env: ({ PATH, GOFLAGS }) => ({
          DROVER_TESTS_ONLY: "1",
          PATH: [join(this.#dir, "bin"), PATH].join(delimiter),
          GOFLAGS: `${GOFLAGS ?? ""} -vet=off`,
        }),
      },
    );
  }

  /** Puts every file back as it was. */
  restore(): Promise<void> {
    return this.#lay(new Map());
  }

  async takeCoverage(): Promise<Coverage> {
    const relative = relativeIn(this.#used.path);
    const inside = (it: string): string => (relative(`${it}/`) === "" ? "." : relative(it));
    return this.#take((lines) => [...new Set(lines.map(inside))]);
  }

  /** By probe, how often it ran since this was last asked. */
  takeCounts(): Promise<Map<number, number>> {
    return this.#take(({ length }) => length);
  }

  async #take<T>(read: (lines: string[]) => T): Promise<Map<number, T>> {
    const told = new Map<number, T>();
    for (const entry of await readdir(this.probeFolder, { withFileTypes: true })) {
      const file = join(this.probeFolder, entry.name);
      const lines = entry.isFile() ? (await readFile(file, "utf8")).split("\n").slice(0, -1) : [];
      told.set(Number(entry.name), read(lines));
      await rm(file, { recursive: true, force: true });
    }
    return told;
  }

  async #lay(overlay: Overlay): Promise<void> {
    for (const path of new Set([...this.#overlay.keys(), ...overlay.keys()]))
      if (overlay.get(path) !== this.#overlay.get(path)) await this.#put(path, overlay.get(path));
    this.#overlay = overlay;
  }

  /** Undefined puts the file back as it was. */
  async #put(path: string, text: string | null | undefined): Promise<void> {
    const file = join(this.#used.path, path);
    // The project's code has run here, and may have left a link in a folder's place.
    const folder = await realpath(dirname(file)).catch(() => null);
    if (folder === null) return;
    const isInside = `${folder}/`.startsWith(`${await realpath(this.#used.path)}/`);
    if (!isInside) return;
    const stats = await lstat(file).catch(() => null);
    if (!this.#originals.has(path)) {
      const original = stats?.isFile() ? { bytes: await readFile(file), mode: stats.mode } : null;
      this.#originals.set(path, original);
    }
    const original = this.#originals.get(path);
    invariant(original !== undefined, "a file is read before it is replaced");
    const content = text === undefined ? original?.bytes : text;
    await rm(file, { recursive: true, force: true });
    if (content === null || content === undefined) return;
    await writeFile(file, content, { flag: "wx", mode: original?.mode ?? 0o644 });
    // Python keeps compiled code by a file's size and its time in whole seconds.
    const next = new Date(Math.floor((stats?.mtimeMs ?? 0) / 1000) * 1000 + 1000);
    if (path.endsWith(".py") && next.getTime() > Date.now()) await utimes(file, next, next);
  }
}
