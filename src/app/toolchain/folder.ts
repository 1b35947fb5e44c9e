import { dirname, join } from "node:path";
import { decodeOutput } from "../../adapters/files/text.ts";
import { entriesIn, isFile, readUserFile } from "../../adapters/files/user-files.ts";
import { DroverError } from "../../kernel/errors.ts";

export interface Start {
  readonly root: string;
  readonly dir: string;
}

/** One folder of the user's checkout, and those above it. */
export class Folder {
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

  /** Whether its Makefile has a rule for this. */
  makes(target: string): boolean {
    return new RegExp(`^${target}\\s*:(?!=)`, "m").test(this.makefile);
  }

  get makefile(): string {
    const text = this.text("GNUmakefile") || this.text("makefile") || this.text("Makefile");
    return text.replaceAll("\r\n", "\n");
  }

  get manifest(): { scripts?: Record<string, unknown>; [field: string]: unknown } {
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
