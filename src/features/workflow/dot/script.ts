import type { Script } from "./graph.ts";

/** The only braces that mean anything in a script. Others, such as a Go template's, pass through. */
const SLOT = /\{\{\s*((?:goal|inputs|vars|env|secrets)\b[^{}]*?)\s*\}\}/g;

export function scriptExpressions(text: string): string[] {
  return [...text.matchAll(SLOT)].flatMap(([, expression]) => expression ?? []);
}

/**
 * Places values in a script so that each stays one word and none can run, whether or not the
 * author put quotes around its slot. `values` are in the order of `scriptExpressions`.
 */
export function fillScript(
  text: string,
  language: Script["language"],
  values: readonly string[],
): Script {
  const env: Record<string, string> = {};
  let index = 0;
  const filled = text.replace(SLOT, (_slot, _expression, offset: number) => {
    const value = values[index++] ?? "";
    const before = text.slice(0, offset).replace(SLOT, "x");
    if (language === "python")
      return inPythonString(before) ? pythonEscape(value) : `"${pythonEscape(value)}"`;
    const name = `DROVER_VALUE_${index}`;
    env[name] = value;
    const place = shellPlace(before);
    if (typeof place === "object") return inertIn(place.delimiter, value);
    return { bare: `"\${${name}}"`, expanding: `\${${name}}`, single: `'"\${${name}}"'` }[place];
  });
  return { language, text: filled, env };
}

/** The script with each value in its place, for a person to read. It is not safe to run. */
export function withValues({ text, env }: Script): string {
  return text.replace(
    /'"\$\{(DROVER_VALUE_\d+)\}"'|\$\{(DROVER_VALUE_\d+)\}/g,
    (whole, single?: string, other?: string) => env[single ?? other ?? ""] ?? whole,
  );
}

/** Nothing expands in a quoted here-document, so only its own delimiter could let a value out. */
function inertIn(delimiter: string, value: string): string {
  return value
    .split("\n")
    .map((line) => (line.trim() === delimiter ? `${line} ` : line))
    .join("\n");
}

const SHELL_MARK =
  /\\.|\$?\(\([^()]*\)\)|\$\(|[()'"\n]|(?<!\S)#|(?<!<)<<-?\s*(['"\\]?)([^\s'";|&()<>]+)['"]?/gs;

/** How the shell reads what comes after `before`. */
function shellPlace(before: string): "bare" | "expanding" | "single" | { delimiter: string } {
  const open: string[] = [];
  let document: { delimiter: string; quoted: boolean } | null = null;
  const marks = new RegExp(SHELL_MARK);
  for (let found = marks.exec(before); found; found = marks.exec(before)) {
    const [mark, quote, delimiter] = found;
    const skipTo = (end: RegExp): boolean => {
      const match = end.exec(before.slice(marks.lastIndex));
      marks.lastIndex += match ? match.index + match[0].length : 0;
      return match !== null;
    };
    if (open.at(-1) === '"') {
      if (mark === '"') open.pop();
      else if (mark === "$(") open.push("(");
    } else if (mark === "'") {
      if (!skipTo(/'/)) return "single";
    } else if (mark === "#") {
      if (!skipTo(/(?=\n)/)) return "bare";
    } else if (delimiter) document = { delimiter, quoted: quote !== "" };
    else if (mark === "\n" && document) {
      if (!skipTo(new RegExp(`^\\t*${document.delimiter.replace(/\W/g, "\\$&")}\\n`, "m")))
        return document.quoted ? document : "expanding";
      document = null;
    } else if (mark === ")") open.pop();
    else if (mark === '"' || (mark.endsWith("(") && mark !== "\\(")) open.push(mark.slice(-1));
  }
  return open.at(-1) === '"' ? "expanding" : "bare";
}

const PYTHON_STRING = /#[^\n]*|("""|'''|"|')(?:\\.|(?!\1)[^\\])*(\1)?/gs;

function inPythonString(before: string): boolean {
  const [, opening, closing] = [...before.matchAll(PYTHON_STRING)].at(-1) ?? [];
  return opening !== undefined && closing === undefined;
}

function pythonEscape(value: string): string {
  return value.replace(
    /[^\w ./-]/gu,
    (it) => `\\U${(it.codePointAt(0) ?? 0).toString(16).padStart(8, "0")}`,
  );
}
