// The lines of a screen, apart from what is only drawn around them.

export const RULE = /^\s*[─━▔]{8,}/;

/** The line with its borders turned to spaces, so that columns stay where they are. */
export const unboxed = (line: string): string =>
  line
    .replace(/^[\s│┃]+/, (edge) => " ".repeat(edge.length))
    .replace(/[│┃█]/g, " ")
    .replace(/^\s*[╭╰][─╮╯\s]*$|^\s*[╌▲▼↑↓]+\s*$/, "")
    .replace(/^(\s*)○ /, "$1  ")
    .trimEnd();

export const flat = (lines: readonly string[]): string =>
  lines.join(" ").replace(/\s+/g, " ").trim();

export const indentOf = (line: string): number => line.length - line.trimStart().length;

/** In a wide pane OpenCode has a sidebar, with its name at the foot, on the same rows as a dialog. */
export function withoutSidebar(lines: readonly string[]): readonly string[] {
  const column = lines.at(-1)?.search(/(?<= {2})• OpenCode \S+$/) ?? -1;
  if (column < 0) return lines;
  return lines.map((it) => (it.slice(column - 2, column) === "  " ? it.slice(0, column) : it));
}
