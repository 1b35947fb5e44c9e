import { stripVTControlCharacters, styleText } from "node:util";
import stringWidth from "fast-string-width";

type Format = Parameters<typeof styleText>[0];

/** Text from agents and programs, with nothing left in it that a terminal would obey. */
export function safe(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, "\n")
    .replaceAll("\t", "  ")
    .replace(/(?!\n)[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu, "");
}

/** Most text is only ASCII and Drover's own marks, and the library's patterns take milliseconds to compile. */
const NARROW = /^[ -~✓✗◐·…]*$/;

/** In a terminal's columns. */
export function width(text: string): number {
  const plain = stripVTControlCharacters(text);
  return NARROW.test(plain) ? plain.length : stringWidth(plain);
}

/** Colour and layout for one stream. A pipe gets neither colour nor wrapping. */
export class Style {
  readonly #stream: NodeJS.WriteStream;
  readonly #coloured: boolean;
  readonly live: boolean;

  constructor(stream: NodeJS.WriteStream, env: NodeJS.ProcessEnv) {
    this.#stream = stream;
    this.live = stream.isTTY === true && env.TERM !== "dumb";
    this.#coloured = this.live && !env.NO_COLOR;
  }

  get columns(): number {
    return this.live ? this.#stream.columns || 80 : Number.POSITIVE_INFINITY;
  }

  readonly bold = this.#paint("bold");
  readonly dim = this.#paint("dim");
  readonly green = this.#paint("green");
  readonly red = this.#paint("red");
  readonly yellow = this.#paint("yellow");
  readonly cyan = this.#paint("cyan");

  /** `text`, made safe and wrapped at spaces, after `lead` and then indented to match. */
  hanging(lead: string, text: string, paint: (line: string) => string = String): string[] {
    const indent = width(lead);
    const room = Math.max(30, this.columns - indent - 1);
    const wrap = (line: string): string[] =>
      line.match(new RegExp(`.{1,${room}}(?=\\s|$)|\\S+`, "g"))?.map((it) => it.trim()) ?? [];
    return safe(text)
      .split("\n")
      .flatMap((line) => (line.length <= room ? line : wrap(line)))
      .map((line, index) => `${index === 0 ? lead : " ".repeat(indent)}${paint(line)}`.trimEnd());
  }

  /** Rows with their cells in columns. The last cell is not padded. */
  table(rows: readonly (readonly string[])[]): string[] {
    const widths: number[] = [];
    for (const row of rows) {
      row.forEach((cell, index) => {
        widths[index] = Math.max(widths[index] ?? 0, width(cell));
      });
    }
    const pad = (cell: string, index: number): string =>
      cell + " ".repeat((widths[index] ?? 0) - width(cell));
    return rows.map((row) => row.map(pad).join("  ").trimEnd());
  }

  #paint(format: Format): (text: string) => string {
    return (text) =>
      this.#coloured && text ? styleText(format, text, { validateStream: false }) : text;
  }
}
