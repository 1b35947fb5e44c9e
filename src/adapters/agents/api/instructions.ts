import { realpathSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { readText } from "../../files/durable.ts";
import { isInside } from "../../files/paths.ts";
import { confine } from "../confinement.ts";
import type { Job } from "./protocol.ts";
import { shorten } from "./tool.ts";

/** The first that a folder has. Where there are both, one usually points at the other. */
const NAMES = ["AGENTS.md", "CLAUDE.md"];
const MAX_CHARS = 32_000;

/** The project's instruction files. Each folder's is given once, when work first reaches it. */
export class Instructions {
  readonly #job: Job;
  #seen = new Set<string>();

  constructor(job: Job) {
    this.#job = job;
  }

  /** Those from the top of the checkout down to `dir`, as text to append. */
  async unseenFor(dir: string): Promise<string> {
    const names = relative(realpathSync(this.#job.top), realpathSync(dir)).split(sep);
    if (names[0] === "..") return "";
    let text = "";
    for (let depth = 0; depth <= names.length; depth++) {
      const folder = join(".", ...names.slice(0, depth));
      if (!this.#seen.has(folder)) text += await this.#read(folder);
      this.#seen.add(folder);
    }
    return text;
  }

  /** After a compaction only those down to the folder that it started in are left, in the system prompt. */
  forgetNested(): void {
    const { top, cwd } = this.#job;
    this.#seen = new Set([...this.#seen].filter((it) => isInside(cwd, join(top, it))));
  }

  async #read(folder: string): Promise<string> {
    for (const name of NAMES) {
      const file = join(folder, name);
      const path = confine(join(this.#job.top, file), this.#job);
      const text = path && (await readText(path));
      if (text)
        return `\n\nThe project's instructions, from ${file}:\n\n${shorten(text.trim(), MAX_CHARS)}`;
    }
    return "";
  }
}
