import type { Edit } from "../edits.ts";
import { isCode } from "./kinds.ts";

const OPENS_TESTS = /^(\s*)(#\[cfg\(test\)\]|if \(import\.meta\.vitest\))/;

const DOCTEST = /^\s*>>> /;

/** A source file with all but its tests blanked out, so that lines keep their numbers. */
export function inlineTests({ path, before, after }: Edit): Edit | null {
  if (!isCode(path)) return null;
  const only = (text: string | null): string | null =>
    text && (path.endsWith(".py") ? doctests : testBlocks)(text.split("\n")).join("\n");
  const tests = { path, before: only(before), after: only(after) };
  return `${tests.before ?? ""}${tests.after ?? ""}`.trim() === "" ? null : tests;
}

/** Each prompt, and the answer under it. */
function doctests(lines: readonly string[]): string[] {
  return lines.map((line, at) =>
    DOCTEST.test(line) || DOCTEST.test(lines[at - 1] ?? "") ? line : "",
  );
}

/** A block ends at the first `}` or `;` that is indented as its mark is. */
function testBlocks(lines: readonly string[]): string[] {
  let end: RegExp | null = null;
  return lines.map((line) => {
    const indent = OPENS_TESTS.exec(line)?.[1];
    if (!end && indent !== undefined) end = new RegExp(`^${indent}(\\S.*)?[};]\\s*$`);
    if (!end) return "";
    if (end.test(line)) end = null;
    return line;
  });
}
