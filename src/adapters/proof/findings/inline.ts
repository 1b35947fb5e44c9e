import type { Edit } from "../edits.ts";
import { isCode } from "./kinds.ts";

const OPENS_TESTS = /^(\s*)(#\[(cfg\((all\()?test\b.*|(\w+::)?test)\]|if \(import\.meta\.vitest\))/;

const DOCTEST = /^\s*>>> /;

/** A source file with all but its tests blanked out, so that lines keep their numbers. */
export function inlineTests({ path, before, after }: Edit): Edit | null {
  if (!isCode(path)) return null;
  const only = (text: string | null): string | null =>
    text && testLines(path, text.split("\n")).join("\n");
  const tests = { path, before: only(before), after: only(after) };
  return `${tests.before ?? ""}${tests.after ?? ""}`.trim() === "" ? null : tests;
}

function testLines(path: string, lines: readonly string[]): string[] {
  if (path.endsWith(".py")) return doctests(lines);
  const examples = path.endsWith(".rs") ? rustExamples(lines) : [];
  return testBlocks(lines).map((line, at) => line || (examples[at] ?? ""));
}

/** Each prompt, and the answer under it, which ends at a blank line or with the docstring. */
function doctests(lines: readonly string[]): string[] {
  let inside = false;
  return lines.map((line) => {
    inside = DOCTEST.test(line) || (inside && !/^\s*("""|'''|$)/.test(line));
    const kept = inside ? line : "";
    inside &&= !/("""|''')\s*$/.test(line);
    return kept;
  });
}

/** The fenced code in doc comments that Cargo runs, without the comment's marks. */
function rustExamples(lines: readonly string[]): string[] {
  let fence: string | null = null;
  return lines.map((line) => {
    const text = /^\s*\/\/[/!](.*)/.exec(line)?.[1];
    const info = /^\s*```(.*)/.exec(text ?? "")?.[1]?.trim();
    if (text === undefined) fence = null;
    else if (info !== undefined) fence = fence === null ? info : null;
    if (fence === null || !/^((rust|should_panic|edition\d+)[, ]*)*$/.test(fence)) return "";
    // The fence says what is expected, so it is a line of the test.
    return info === undefined ? (text ?? "") : fence.includes("panic") ? "panics" : "succeeds";
  });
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
