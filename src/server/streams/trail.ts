import { randomBytes } from "node:crypto";
import { appendFile, mkdir, readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { readText } from "../../adapters/files/durable.ts";
import { badCursor } from "./sse.ts";

export const MARK_CHARS = 8;

const DAY_MS = 24 * 3_600_000;
const KEPT_MS = 31 * DAY_MS;

/** A file is read whole when a client connects again. */
const MOST_MARKS = 500_000;

const CURSOR = /^([\da-f]{12})\.(\d{1,9})$/;

interface Segment {
  readonly name: string;
  readonly begunAt: number;
  readonly length: number;
  readonly marks: ReadonlySet<string>;
}

/**
 * Gives a short name to a set of marks of any size, which a later server can look up. Each mark that
 * enters or leaves the set is appended to a file of this process's own, and a name is a place in one.
 */
export class Trail {
  readonly #dir: string;
  #leg: Segment | null = null;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(dir: string) {
    this.#dir = dir;
  }

  record(marks: ReadonlySet<string>): Promise<string> {
    const recorded = this.#turn.then(() => this.#append(marks));
    this.#turn = recorded.catch(() => {});
    return recorded;
  }

  async recall(cursor: string): Promise<Set<string>> {
    const [, name, length] = CURSOR.exec(cursor) ?? [];
    const text = name ? await readText(join(this.#dir, name)) : null;
    const end = Number(length) * MARK_CHARS;
    if (text === null || end > text.length) throw badCursor();
    const marks = new Set<string>();
    for (let at = 0; at < end; at += MARK_CHARS) {
      const mark = text.slice(at, at + MARK_CHARS);
      if (!marks.delete(mark)) marks.add(mark);
    }
    return marks;
  }

  async #append(marks: ReadonlySet<string>): Promise<string> {
    const leg = (await this.#goingOn()) ?? (await this.#begin());
    const toggled = [
      ...[...marks].filter((mark) => !leg.marks.has(mark)),
      ...[...leg.marks].filter((mark) => !marks.has(mark)),
    ];
    // A write that fails may have left half a mark, so nothing is written after it.
    this.#leg = null;
    await appendFile(join(this.#dir, leg.name), toggled.join(""));
    this.#leg = { ...leg, marks, length: leg.length + toggled.length };
    return `${leg.name}.${this.#leg.length}`;
  }

  /** Anyone may have emptied the cache. */
  async #goingOn(): Promise<Segment | null> {
    const leg = this.#leg;
    if (!leg || leg.length > MOST_MARKS || Date.now() - leg.begunAt > DAY_MS) return null;
    const found = await stat(join(this.#dir, leg.name)).catch(() => null);
    return found?.size === leg.length * MARK_CHARS ? leg : null;
  }

  async #begin(): Promise<Segment> {
    const begunAt = Date.now();
    await mkdir(this.#dir, { recursive: true });
    for (const name of await readdir(this.#dir)) {
      const file = join(this.#dir, name);
      const found = await stat(file).catch(() => null);
      if (found && begunAt - found.mtimeMs > KEPT_MS) await rm(file, { force: true });
    }
    return { name: randomBytes(6).toString("hex"), begunAt, length: 0, marks: new Set() };
  }
}
