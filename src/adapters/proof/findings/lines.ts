import { count, ticked } from "../../../kernel/text.ts";
import type { Finding } from "../../../steps/finding.ts";
import type { Secrets } from "../../files/secrets.ts";
import { addedLines, type Edit, type NumberedLine, removedLines } from "../edits.ts";
import { excerpts } from "./excerpts.ts";
import { isComment, matching, type Pattern } from "./patterns.ts";

// Test files that no parser reads are compared line by line.

const MARKS: readonly Pattern[] = [
  {
    code: "test_focused",
    does: "runs some tests and leaves out the rest",
    matches:
      /\b(it|test|describe)\.only\b|^f(it|describe|context)\b|\bfocus: true|, :focus\b|\bbats:focus\b/,
  },
  {
    code: "test_skipped",
    does: "skips a test, or expects it to fail",
    matches:
      /\b(it|test|describe|mark|pytest|unittest|t)\.([sS]kip|todo|xfail)|^x(it|test|describe|context|specify)\b|^(skip|pending)\b(?!\s*[=.])|\bskip: (true|"")|^(@|#?\[)(Disabled|[iI]gnore|Explicit|tag :skip)\b|\bSkip\s*=\s*""|\b(markTestSkipped|XCTSkip|GTEST_SKIP|Assert\.(Ignore|Inconclusive|Pass))\b/,
  },
];

const IMPORT = /^(import|using|use|require(_relative)?|#include)\s[^=(]*$/;

const ASSERTS = /\b(assert|expect\b|should\b|refute|XCTAssert)/i;

const GOES_ROUND = /^(\} ?)?(if|unless|try|begin)\b|(^|[){;&|]\s*)(return|continue|break|next)\b/;

const STRING_OR_SPACE = /("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|\s+/g;

/** A line without its spaces, but for those in strings. */
const essence = (text: string): string => text.replace(STRING_OR_SPACE, "$1");

const uncommented = (text: string | null): string | null =>
  text?.replace(/^[ \t]*\/\*[\s\S]*?\*\/|^=begin[\s\S]*?^=end/gm, (it) =>
    it.replace(/[^\n]/g, ""),
  ) ?? null;

/** A line may move to another of the files, or be broken into several. `moved` has lines that were elsewhere. */
export function lineFindings(
  edits: readonly Edit[],
  moved: ReadonlySet<string>,
  secrets: Secrets,
): Finding[] {
  const plain = edits.map(({ path, before, after }) => ({
    path,
    before: uncommented(before),
    after: uncommented(after),
  }));
  const added = plain.flatMap(addedLines).map(({ text }) => essence(text));
  const isKept = (text: string): boolean => {
    const wanted = essence(text);
    return added.some((first, at) => {
      let [joined, end] = [first, at + 1];
      while (joined !== "" && joined !== wanted && wanted.startsWith(joined) && end < added.length)
        joined += added[end++];
      // A new line stands for only one old one.
      return joined === wanted && added.fill("", at, end);
    });
  };
  return plain.flatMap((edit) => {
    const lost = removedLines(edit).filter(({ text }) => !isComment(text) && !isKept(text));
    const marks = matching(edit, MARKS, edit.before === null ? moved : new Set());
    const isUnneeded = ({ text }: NumberedLine): boolean =>
      IMPORT.test(text) && !addedLines(edit).some((it) => IMPORT.test(it.text));
    return [
      ...marks,
      ...lossOf(
        edit,
        lost.filter((it) => !isUnneeded(it)),
        secrets,
      ),
      ...wayRound(edit, secrets),
    ];
  });
}

function lossOf(
  edit: Edit,
  [first, ...rest]: readonly NumberedLine[],
  secrets: Secrets,
): Finding[] {
  const file = edit.path;
  if (!first) return [];
  if (edit.after === null) return [deletedFile(file)];
  const now = addedLines(edit).find(({ line }) => line >= first.line && line <= first.line + 2);
  const sides = excerpts(first.text, now?.text, secrets);
  const before = ticked(sides.before ?? "");
  const what = sides.after
    ? `is changed: ${before} is now ${ticked(sides.after)}`
    : `loses ${before}`;
  const more = rest.length > 0 ? `, and ${count(rest.length, "more line")}` : "";
  return [
    {
      code: "test_changed",
      message: `An existing test ${what}${more}.`,
      file,
      line: (now ?? first).line,
      ...sides,
    },
  ];
}

export function deletedFile(file: string): Finding {
  return { code: "test_deleted", message: "This test file is deleted.", file, line: 1 };
}

/** A new line that leaves or branches, with an old assertion under it in the same block. */
function wayRound(edit: Edit, secrets: Secrets): Finding[] {
  const lines = (edit.after ?? "").split("\n");
  const added = addedLines(edit);
  const isAdded = new Set(added.map(({ line }) => line));
  const found = added.find(({ line, text }) => {
    if (!GOES_ROUND.test(text) || isComment(text)) return false;
    const depth = lines[line - 1]?.search(/\S/) ?? 0;
    for (let at = line; at < lines.length; at++) {
      const next = lines[at] ?? "";
      if (next.trim() !== "" && next.search(/\S/) < depth) return false;
      if (!isAdded.has(at + 1) && ASSERTS.test(next)) return true;
    }
    return false;
  });
  if (!found) return [];
  const sides = excerpts(undefined, found.text, secrets);
  const message = `An existing test can now pass without its assertions, through ${ticked(sides.after ?? "")}.`;
  return [{ code: "test_weakened", message, file: edit.path, line: found.line, ...sides }];
}
