import { basename } from "node:path";
import { parse, TomlError } from "smol-toml";
import { isRecord, own } from "../../../kernel/record.ts";
import type { Position, Report } from "../dot/diagnostics.ts";
import type { Files } from "./files.ts";

/** The keys that lead to a value. An entry of a list is named by its index. */
export type Path = readonly string[];

const KEY = String.raw`(?:[\w-]+|"[^"]*"|'[^']*')`;
const DOTTED = String.raw`${KEY}(?:\s*\.\s*${KEY})*`;
const STATEMENT = new RegExp(String.raw`^(\s*)(?:(\[\[?)\s*(${DOTTED})\s*\]|(${DOTTED})\s*=)`);

/** What comes with text that was copied from a web page. */
const PASTED = [
  [
    /[\u00a0\u200b\u2018-\u201d]/,
    "Retype this line: it has a curly quote, or a space that only looks like one.",
  ],
  [/^\s*```/, "Remove the code fence from around the settings."],
] as const;

export const pastedFix = (written: string): string | undefined =>
  PASTED.find(([sign]) => sign.test(written))?.[1];

export const text = (value: unknown): string | undefined =>
  typeof value === "string" && value ? value : undefined;
export const table = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
export const tables = (value: unknown): Record<string, unknown>[] =>
  Array.isArray(value) ? value.filter(isRecord) : [];

/** The program of a step, a hook or a server. Empty if it names none. */
export function argvOf({ script, command }: Record<string, unknown>): string[] {
  if (Array.isArray(command)) return command.map(String);
  const line = text(script) ?? text(command);
  return line ? ["bash", "-c", line] : [];
}

/** One TOML file. */
export class Layer {
  readonly root: Record<string, unknown> = {};
  readonly file: string;
  readonly #text: string;
  #places: Map<string, Position> | undefined;

  constructor(file: string, files: Files, report: Report) {
    const found = files.read(file);
    this.file = file;
    this.#text = "text" in found ? found.text : "";
    if ("problem" in found)
      report.error(
        "unreadable",
        this.at([]),
        `${basename(file)} ${found.problem}.`,
        "Check the path.",
      );
    try {
      this.root = parse(this.#text);
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      const { line, column, message } = error;
      const written = files.line({ file, line, column });
      const fix = pastedFix(written) ?? "Correct the TOML.";
      report.error("toml_syntax", { file, line, column }, `${message.split("\n")[0]}.`, fix);
    }
  }

  get(path: Path): unknown {
    return path.reduce<unknown>((value, key) => own(table(value), key), this.root);
  }

  /** Where a key is first written, or else the nearest table around it. */
  at(path: Path): Position {
    this.#places ??= placesIn(this.#text, this.file);
    if (path.length === 0) return { file: this.file, line: 1, column: 1 };
    return this.#places.get(path.join("\0")) ?? this.at(path.slice(0, -1));
  }
}

/** The parser keeps no positions, so they are read off the lines. */
function placesIn(source: string, file: string): Map<string, Position> {
  const places = new Map<string, Position>();
  const entries = new Map<string, number>();
  let within: string[] = [];
  for (const [index, line] of source.split("\n").entries()) {
    const [, indent = "", bracket, header, key] = STATEMENT.exec(line.slice(0, 500)) ?? [];
    const names = ((header ?? key)?.match(new RegExp(KEY, "g")) ?? []).map((it) =>
      it.replace(/^["']|["']$/g, ""),
    );
    if (header) within = names;
    if (bracket === "[[") {
      const count = entries.get(names.join("\0")) ?? 0;
      entries.set(names.join("\0"), count + 1);
      within = [...names, String(count)];
    }
    const path = key ? [...within, ...names] : within;
    for (let length = 1; length <= path.length; length++) {
      const name = path.slice(0, length).join("\0");
      if (!places.has(name)) places.set(name, { file, line: index + 1, column: indent.length + 1 });
    }
  }
  return places;
}

export interface Found {
  readonly value: unknown;
  readonly name: string;
  readonly at: Position;
}

/** Several files, strongest first. */
export class Layers {
  readonly all: readonly Layer[];

  constructor(all: readonly Layer[]) {
    this.all = all;
  }

  /** Each place where one of the names is set, strongest first. Later names are older spellings. */
  every(...names: readonly (string | Path)[]): Found[] {
    const paths = names.map((name) => (typeof name === "string" ? name.split(".") : name));
    return this.all.flatMap((layer) =>
      paths.flatMap((path) => {
        const value = layer.get(path);
        return value === undefined ? [] : [{ value, name: path.join("."), at: layer.at(path) }];
      }),
    );
  }

  get(...names: readonly (string | Path)[]): unknown {
    return this.every(...names)[0]?.value;
  }

  /** The entries of a table, merged by key. */
  entries(...names: readonly (string | Path)[]): Map<string, Found> {
    const weakestFirst = this.every(...names).reverse();
    return new Map(
      weakestFirst.flatMap((found) =>
        Object.entries(table(found.value)).map(([key, value]) => [key, { ...found, value }]),
      ),
    );
  }
}
