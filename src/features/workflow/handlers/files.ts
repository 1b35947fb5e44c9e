import { dirname, join, resolve } from "node:path";
import { decodeInput } from "../../../adapters/files/text.ts";
import { isFile, readUserFile } from "../../../adapters/files/user-files.ts";
import { LIMITS, type Position } from "../dot/diagnostics.ts";

/** The files that one workflow is made of. Each is read once, and kept for excerpts. */
export class Files {
  readonly #home: string;
  readonly #texts = new Map<string, string>();

  constructor(home: string) {
    this.#home = home;
  }

  /** Where a name leads from the file that holds it: beside that file, or else under `~/.fabro`. */
  locate(name: string, from: string): string {
    const beside = name.startsWith("~/")
      ? join(this.#home, name.slice(2))
      : resolve(dirname(from), name);
    return [beside, join(this.#home, ".fabro", name)].find(isFile) ?? beside;
  }

  /** A sub-workflow is often named from the project's root, and not from the file beside it. */
  locateGraph(name: string, from: string): string {
    const candidates = [this.locate(name, from)];
    for (let dir = dirname(from); dir !== dirname(dir); dir = dirname(dir)) {
      candidates.push(resolve(dir, name), resolve(dir, name.replace(/^fabro\//, ".fabro/")));
    }
    return candidates.find(isFile) ?? this.locate(name, from);
  }

  /** Gives what is wrong, as words to follow the file's name, if it cannot be read. */
  read(path: string): { text: string } | { problem: string } {
    const known = this.#texts.get(path);
    if (known !== undefined) return { text: known };
    if (!isFile(path)) return { problem: "does not exist, or is no file" };
    const bytes = readUserFile(path) ?? Buffer.alloc(0);
    if (bytes.length > LIMITS.bytes) return { problem: "is over the limit of 5 MB" };
    const text = decodeInput(bytes, path).replace(/\r\n?/g, "\n");
    this.#texts.set(path, text);
    return { text };
  }

  /** Every file that has been read. */
  get paths(): string[] {
    return [...this.#texts.keys()];
  }

  line({ file, line }: Position): string {
    return this.#texts.get(file)?.split("\n", line)[line - 1] ?? "";
  }
}
