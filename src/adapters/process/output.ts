import { stripVTControlCharacters } from "node:util";

const MAX_LOGGED_CHARS = 1024 * 1024;
const MAX_HELD_CHARS = 16 * 1024;

/** The end of a stream of any length. */
export class Tail {
  readonly #limit: number;
  #text = "";
  #dropped = false;

  constructor(limit: number) {
    this.#limit = limit;
  }

  add(text: string): void {
    this.#text += text;
    if (this.#text.length > this.#limit * 2) this.#trim();
  }

  toString(): string {
    this.#trim();
    return `${this.#dropped ? "[earlier output left out]\n" : ""}${this.#text}`;
  }

  #trim(): void {
    if (this.#text.length <= this.#limit) return;
    this.#text = this.#text.slice(-this.#limit).replace(/^[\uDC00-\uDFFF]/, "");
    this.#dropped = true;
  }
}

/** Few and short enough for a message. */
export function lastLines(output: string, most = 8): string {
  return stripVTControlCharacters(output)
    .split("\n")
    .filter((line) => line.trim() !== "")
    .slice(-most)
    .map((line) => line.trimEnd().slice(0, 200))
    .join("\n");
}

/** Passes one program's output on to the log, up to a bound. */
export function boundedLog(write: (text: string) => void): (text: string) => void {
  let size = 0;
  return (text) => {
    if (size > MAX_LOGGED_CHARS) return;
    size += text.length;
    write(size > MAX_LOGGED_CHARS ? "[further output is not logged]" : text);
  };
}

/** Passes a stream on in whole lines. A secret that came in two pieces would be redacted in neither. */
export class WholeLines {
  readonly #write: (text: string) => void;
  #partial = "";

  constructor(write: (text: string) => void) {
    this.#write = write;
  }

  add(text: string): void {
    const all = this.#partial + text;
    const lineEnd = Math.max(all.lastIndexOf("\n"), all.lastIndexOf("\r")) + 1;
    const end = all.length - lineEnd > MAX_HELD_CHARS ? all.length : lineEnd;
    this.#partial = all.slice(end);
    if (end > 0) this.#write(all.slice(0, end));
  }

  /** Passes on a last line that never ended. */
  flush(): void {
    if (this.#partial !== "") this.#write(this.#partial);
    this.#partial = "";
  }
}
