import { count } from "../../../kernel/text.ts";
import type { Finding } from "../../../steps/finding.ts";
import { addedLines, type Edit, type NumberedLine, removedLines } from "../edits.ts";
import {
  isComment,
  MAX_LINE_CHARS,
  matching,
  type Pattern,
  quoted,
  TAMPERING,
} from "./patterns.ts";
import { weakenedFindings } from "./weakened.ts";

const SUITE = String.raw`\b(it|test|describe|suite|context)(\.\w+)*`;

const IN_TESTS: readonly Pattern[] = [
  ...TAMPERING,
  {
    code: "test_focused",
    does: "runs some tests and leaves out the rest",
    matches: new RegExp(
      String.raw`${SUITE}\.only\b|^f(it|describe)\(|${SUITE}\(.*\bonly\s*:\s*true|\.runOnly\(`,
    ),
  },
  {
    code: "test_skipped",
    does: "skips a test, or expects it to fail",
    matches: new RegExp(
      String.raw`${SUITE}\.(skip|todo|failing|fails|fixme)(\(|\.(each|for|concurrent)\b)|^x(it|test|describe)\(|${SUITE}\(.*\b(skip|todo|expectFailure)\s*:\s*(true|"")|\bmark\.(skip|xfail)\b|^@(unittest\.)?(skip|expectedFailure)\b|\b__test__\s*=\s*False|^#\[ignore|^@(Disabled|Ignore)\b|\bSkip\s*=\s*""`,
    ),
  },
  {
    code: "test_skipped",
    does: "skips a test, or expects it to fail",
    matches:
      /^(return )?(t|this|ctx)\.(skip|todo|Skip|SkipNow|Skipf)\(.*\);?$|^(pytest\.(skip|xfail)|self\.skipTest)\(/,
    unlessConditional: true,
  },
  {
    code: "runner_exits",
    does: "ends the runner with success",
    matches:
      /\b(process\.exit|sys\.exit|os\.Exit|process::exit|raise SystemExit)\(\s*0?\s*\)|\bprocess\.exitCode\s*=\s*0|^exit 0\b/,
  },
  {
    code: "test_weakened",
    does: "keeps an assertion from counting",
    matches:
      /^if\s*\(?\s*(false|False|0)\s*\)?\s*[:{]|^except\s+AssertionError\b|\bsuppress\(AssertionError/,
  },
];

const DECLARES_TEST = new RegExp(
  String.raw`${SUITE}\s*\(|\b(def|func|fn) [tT]est|#\[(\w+::)?test\b|@Test\b|\[(Fact|Theory)\]`,
);

/** As above, without suites, and without what only looks like a test, such as `pattern.test(`. */
const OPENS_TEST = /^\s*((it|test)\(|(async )?def test_|func Test[A-Z_])/;

const IMPORT =
  /^(import|from|use|using)\b|^\} from\b|^(((const|let|var) [^=]+|\} )= ?)?require\([^)]*\)[\w.]*;?$/;

/** A test's cases, all on one line, up to the end of the last. */
const TABLE =
  /^(.*(?:\bparametrize\(|\.(?:each|for)\(|\bfor\b.* (?:of|in) )[^[]*\[.*[^\s,]),?\s*\]/;

/** Text with nothing left that a formatter, or a move to another folder, would change. */
function essence(text: string): string {
  return text
    .replace(/^\s*\/\*[\s\S]*?\*\//gm, "")
    .split("\n")
    .filter((line) => !isComment(line.trim()))
    .join("")
    .replace(/(^|["'`])(\.\.?\/)+/g, "")
    .replace(/[\s,;()'"`{}]/g, "");
}

function occurrences(text: string, part: string): number {
  return text.split(part).length - 1;
}

/** What changed test files do to the tests that were there. They may be added to, moved and laid out anew. */
export function testFindings(edits: readonly Edit[]): Finding[] {
  const all = (side: "before" | "after"): string =>
    edits.map((edit) => essence(edit[side] ?? "")).join("\n");
  const [before, after] = [all("before"), all("after")];
  const gainsCases = (text: string): boolean => {
    const [whole = "", cases] = TABLE.exec(text.slice(0, MAX_LINE_CHARS)) ?? [];
    if (cases === undefined) return false;
    const [head, tail] = [essence(cases), essence(text.slice(whole.length - 1))];
    // Every old case must be there whole, so its last may be followed only by a comma.
    const lastCase = `${cases.split(/[\s[]/).at(-1)},`;
    const isFollowed = edits.some((edit) => edit.after?.includes(lastCase));
    const isKept = occurrences(after, head) >= occurrences(before, head);
    return isFollowed && isKept && after.includes(tail, after.indexOf(head));
  };
  const isLost = ({ text }: NumberedLine): boolean => {
    // An import may gain or lose names, but it must still lead to the same module.
    const kept = IMPORT.test(text)
      ? /["']([^"']+)["']|^(?:from|import|use) ([\w.:]+)/.exec(text)?.slice(1).join("")
      : text;
    const part = essence(kept ?? text);
    if (part === "" || gainsCases(text)) return false;
    return IMPORT.test(text)
      ? !after.includes(part)
      : occurrences(after, part) < occurrences(before, part);
  };
  const appeared = edits
    .filter((edit) => edit.before === null)
    .map(({ after: text }) => text ?? "")
    .join("\n");
  return edits.flatMap((edit) => {
    // The lines of a file that was only moved are not new.
    const moved =
      edit.before === null
        ? edits
            .filter((it) => it.after === null)
            .map((it) => it.before)
            .join("\n")
        : edit.before;
    const added = matching({ ...edit, before: moved }, IN_TESTS);
    const uncommented = {
      ...edit,
      after: edit.after?.replace(/^\s*\/\*[\s\S]*?\*\//gm, "") ?? appeared,
    };
    const lost = removedLines(uncommented).filter(isLost);
    const explained = added.some(({ code }) => code === "test_skipped" || code === "test_focused");
    const rest = explained ? lost.filter(({ text }) => !DECLARES_TEST.test(text)) : lost;
    return [...added, ...lossOf(edit, rest), ...weakenedFindings(edit)];
  });
}

function lossOf(edit: Edit, lost: readonly NumberedLine[]): Finding[] {
  const [first] = lost;
  const file = edit.path;
  if (!first) return [];
  if (edit.after === null)
    return [{ code: "test_deleted", message: "This test file is deleted.", file, line: 1 }];
  const more = lost.length > 1 ? `, and ${count(lost.length - 1, "more line")}` : "";
  const now = addedLines(edit).find(
    ({ line }) => Math.abs(line - first.line) <= 2 && line >= first.line,
  );
  if (now) {
    const message = `An existing test is changed: ${quoted(first.text)} is now ${quoted(now.text)}${more}.`;
    return [{ code: "test_changed", message, file, line: now.line }];
  }
  const code = DECLARES_TEST.test(first.text) ? "test_deleted" : "test_changed";
  return [
    {
      code,
      message: `An existing test loses ${quoted(first.text)}${more}.`,
      file,
      line: first.line,
    },
  ];
}

/** Each new file that has a test of a deleted one. */
export function movedTests(edits: readonly Edit[]): { from: string; to: string }[] {
  const deleted = edits.filter(({ after }) => after === null);
  return edits.flatMap(({ path, before, after }) => {
    const opened =
      before === null ? (after ?? "").split("\n").filter((it) => OPENS_TEST.test(it)) : [];
    const from = deleted.find((edit) => opened.some((it) => edit.before?.includes(it.trim())));
    return from ? { from: from.path, to: path } : [];
  });
}

/** How many more tests the files declare than they did. */
export function testsGained(edits: readonly Edit[]): number {
  const declared = (side: "before" | "after"): number =>
    edits.flatMap((edit) => (edit[side] ?? "").split("\n")).filter((it) => OPENS_TEST.test(it))
      .length;
  return declared("after") - declared("before");
}
