import type { Position } from "./diagnostics.ts";
import type { Attribute } from "./source.ts";

const SPACE = /\s+|\/\/[^\n]*|#[^\n]*/y;
const NAME = /[\p{L}\p{N}_](?:[\p{L}\p{N}_.]|-(?![->]))*/uy;
const BARE_VALUE = /(?:[^\s,;[\]{}"=</]|\/(?![/*]))+/y;
const QUOTE_OR_ESCAPE = /["\\]/g;
const ESCAPES: Readonly<Record<string, string>> = { '"': '"', "\\": "\\", n: "\n", t: "\t" };

/** The first thing in a file that cannot be read. Nothing after it can be trusted. */
export class Unreadable extends Error {
  readonly rule: string;
  readonly at: Position;
  readonly fix: string;

  constructor(at: Position, message: string, fix: string, rule = "syntax") {
    super(message);
    this.rule = rule;
    this.at = at;
    this.fix = fix;
  }
}

/** Reads the words of DOT text. What counts as a word depends on where the parser stands. */
export class Scanner {
  readonly #text: string;
  readonly #file: string;
  #offset = 0;
  #line = 1;
  #lineStart = 0;

  constructor(text: string, file: string) {
    this.#text = text;
    this.#file = file;
    this.#advance(0);
  }

  get at(): Position {
    return { file: this.#file, line: this.#line, column: this.#offset - this.#lineStart + 1 };
  }

  get ended(): boolean {
    return this.#offset >= this.#text.length;
  }

  sees(mark: string): boolean {
    return this.#text.startsWith(mark, this.#offset);
  }

  takes(mark: string): boolean {
    if (!this.sees(mark)) return false;
    this.#advance(mark.length);
    return true;
  }

  name(): Attribute | null {
    return this.#quoted() ?? this.#bare(NAME);
  }

  value(): Attribute | null {
    return this.#quoted() ?? this.#bare(BARE_VALUE);
  }

  expected(what: string, fix: string): Unreadable {
    const next = this.#text.slice(this.#offset, this.#offset + 20).split(/\s/)[0];
    const found = this.ended ? "the end of the file" : JSON.stringify(next);
    return new Unreadable(this.at, `Expected ${what}, and found ${found}.`, fix);
  }

  #bare(pattern: RegExp): Attribute | null {
    pattern.lastIndex = this.#offset;
    const raw = pattern.exec(this.#text)?.[0];
    return raw === undefined ? null : this.#take(raw, raw);
  }

  /** Any backslash that starts no known escape stays, as scripts need. */
  #quoted(): Attribute | null {
    if (!this.sees('"')) return null;
    QUOTE_OR_ESCAPE.lastIndex = this.#offset + 1;
    for (
      let mark = QUOTE_OR_ESCAPE.exec(this.#text);
      mark;
      mark = QUOTE_OR_ESCAPE.exec(this.#text)
    ) {
      if (mark[0] === "\\") QUOTE_OR_ESCAPE.lastIndex++;
      else {
        const raw = this.#text.slice(this.#offset, mark.index + 1);
        const value = raw.slice(1, -1).replace(/\\(.)/gs, (all, it: string) => ESCAPES[it] ?? all);
        return this.#take(raw, value);
      }
    }
    throw new Unreadable(
      this.at,
      "This string is never closed.",
      'End it with ", and write a quote inside it as \\".',
    );
  }

  #take(raw: string, value: string): Attribute {
    const { at } = this;
    this.#advance(raw.length);
    return { value, raw, at };
  }

  /** Moves on by `length`, and then past space and comments. */
  #advance(length: number): void {
    let step = length;
    do {
      for (const end = this.#offset + step; this.#offset < end; this.#offset++) {
        if (this.#text[this.#offset] !== "\n") continue;
        this.#line++;
        this.#lineStart = this.#offset + 1;
      }
      step = this.#skippable();
    } while (step > 0);
  }

  #skippable(): number {
    if (this.sees("/*")) {
      const end = this.#text.indexOf("*/", this.#offset + 2);
      if (end < 0)
        throw new Unreadable(this.at, "This comment is never closed.", "End it with */.");
      return end + 2 - this.#offset;
    }
    SPACE.lastIndex = this.#offset;
    return SPACE.exec(this.#text)?.[0].length ?? 0;
  }
}
