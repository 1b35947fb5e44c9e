import { spliced } from "../languages/splice.ts";
import type { ChangedFile, Lines } from "./changed.ts";
import type { Fault } from "./fault.ts";
import { rangeOf, undone } from "./hunks.ts";

// Faults for files that are not read as syntax trees: data, and code in other languages.

/** In a language that Drover cannot parse. */
const SAYS_NOTHING =
  /^(\/\/|#(?!\s*(define|if|else|endif|undef))|--( |$)|\/\*|\*( |\/|$)|(import|using|require|require_relative|package) |$)/;

const SAYS_NO_DATA = /^(\/\/|#( |$)|$)/;

export function ofOtherFile(file: ChangedFile): Fault[] {
  const { path, before, after, isUnread } = file;
  const whole = (words: string, text: string | null): Fault[] => [
    {
      ...{ file: path, line: 1, words, undoes: true, isAside: true, standsAlone: true },
      ...{ original: "", probes: [], scope: path, text: async () => text },
    },
  ];
  if (isUnread) return whole("", null);
  // Any test that loads an empty one fails, whatever it asks of the values.
  const other = before === "" && path.endsWith(".json") ? withOtherValues(after) : after;
  return other === after ? undoneByLines(file) : whole("Each value here can be another", other);
}

function withOtherValues(json: string): string {
  return json.replace(/"(?:\\.|[^"\\])*"(\s*:)?|true|false|-?\d[\d.eE+-]*/g, (value, isKey) => {
    if (value.startsWith('"')) return isKey ? value : `${value.slice(0, -1)}x"`;
    return String(/\d/.test(value) ? Number(value) + 1 : value === "false");
  });
}

export function undoneByLines(file: ChangedFile): Fault[] {
  const { isAside = false } = file;
  const said = (text: string, lines: Lines): string => {
    const { start, end } = rangeOf(text, lines);
    const all = text.slice(start, end).split("\n");
    return all
      .map((it) => it.trim())
      .filter((it) => !(isAside ? SAYS_NO_DATA : SAYS_NOTHING).test(it))
      .join("\n");
  };
  return file.hunks
    .filter(({ before, after }) => said(file.before, before) !== said(file.after, after))
    .map((hunk) => {
      const { line, words, splice } = undone(file, hunk);
      return {
        ...{ file: file.path, line, words, undoes: true, isAside, standsAlone: true },
        original: "",
        probes: [],
        scope: file.path,
        text: async () => spliced(file.after, [splice]),
      };
    });
}
