import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { isRecord } from "../../kernel/record.ts";
import type { Repository } from "../../steps/workspace.ts";
import { isProgram, which } from "../process/which.ts";
import type { Origin } from "./manifest.ts";

interface Here {
  readonly home: string;
  readonly repo: Repository | null;
  readonly env: NodeJS.ProcessEnv;
}

/** Turns the paths of the machine that began a run into this one's, and back. */
export class Paths {
  readonly #origin: Origin;
  readonly #here: Here;
  /** These hold the run's id, so they mean the same wherever in a text they stand. */
  readonly #folders: readonly (readonly [there: string, here: string])[];

  constructor(run: string, origin: Origin, here: Here) {
    this.#origin = origin;
    this.#here = here;
    this.#folders = ["runs", "worktrees"].map((it) => [
      join(origin.home, it, run),
      join(here.home, it, run),
    ]);
  }

  inward<T>(spec: T): T {
    return rewritten(spec, (value) => {
      if (typeof value === "string")
        return this.#folders.reduce((text, [from, to]) => text.replaceAll(from, () => to), value);
      if (!isRecord(value)) return value;
      const { repo } = this.#origin;
      if (repo && value.root === repo.root && value.gitDir === repo.gitDir)
        return { ...value, ...this.#here.repo };
      if ("driver" in value && Array.isArray(value.command))
        return {
          ...value,
          command: this.#command(value.command),
          // A person's tmux server is not on this machine.
          ...(isRecord(value.pane) && {
            pane: { ...value.pane, socket: join(this.#here.home, "tmux") },
          }),
        };
      return value;
    });
  }

  outward<T>(result: T): T {
    return rewritten(result, (value) =>
      typeof value === "string"
        ? this.#folders.reduce((text, [to, from]) => text.replaceAll(from, () => to), value)
        : value,
    );
  }

  /** An agent's files may be in the repository. A program that is not here is looked for on PATH. */
  #command(words: readonly string[]): string[] {
    const [from, to] = [this.#origin.repo?.root, this.#here.repo?.root];
    return words.map((word, index) => {
      const inCopy = from && to && word.startsWith(`${from}/`) && to + word.slice(from.length);
      if (inCopy && existsSync(inCopy)) return inCopy;
      return index > 0 || isProgram(word) ? word : (which(basename(word), this.#here.env) ?? word);
    });
  }
}

/** A copy of some JSON, with `rewrite` applied to each value from the inside out. */
function rewritten<T>(json: T, rewrite: (value: unknown) => unknown): T {
  return json === undefined ? json : JSON.parse(JSON.stringify(json), (_, it) => rewrite(it));
}
