import { count } from "../../../kernel/text.ts";
import type { Finding } from "../../../steps/proof.ts";
import { addedLines, type Edit, type NumberedLine, removedLines } from "../edits.ts";
import { isComment, matching, type Pattern, quoted, TAMPERING } from "./patterns.ts";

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
      String.raw`${SUITE}\.(skip|todo|failing|fails|fixme)\b|^x(it|test|describe)\(|${SUITE}\(.*\b(skip|todo|expectFailure)\s*:\s*(true|"")|^(return )?(t|this|ctx)\.(skip|todo|Skip|SkipNow|Skipf)\(.*\);?$|\bmark\.(skip|xfail)\b|\bpytest\.(skip|xfail)\(|^@(unittest\.)?(skip|expectedFailure)\b|\b__test__\s*=\s*False|^#\[ignore|^@(Disabled|Ignore)\b|\bSkip\s*=\s*""`,
    ),
  },
  {
    code: "runner_exits",
    does: "ends the runner with success",
    matches:
      /\b(process\.exit|sys\.exit|os\.Exit|process::exit|SystemExit)\(\s*0?\s*\)|\bprocess\.exitCode\s*=\s*0|^exit 0\b/,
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

const IMPORT = /^(import|from|use|using)\b|^\} from\b|\brequire\(/;

/** Text with nothing left that a formatter would change. */
function essence(text: string): string {
  return text
    .replace(/^\s*\/\*[\s\S]*?\*\//gm, "")
    .split("\n")
    .filter((line) => !isComment(line.trim()))
    .join("")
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
  const isLost = ({ text }: NumberedLine): boolean => {
    // An import may gain or lose names, but it must still lead to the same module.
    const kept = IMPORT.test(text)
      ? /["']([^"']+)["']|^(?:from|import|use) ([\w.:]+)/.exec(text)?.slice(1).join("")
      : text;
    const part = essence(kept ?? text);
    if (part === "") return false;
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
    const lost = removedLines(uncommented).slice(0, 2000).filter(isLost);
    const explained = added.some(({ code }) => code === "test_skipped" || code === "test_focused");
    const rest = explained ? lost.filter(({ text }) => !DECLARES_TEST.test(text)) : lost;
    return [...added, ...lossOf(edit, rest), ...earlyReturn(edit)];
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

/** A bare `return` put straight after an old test's first line. */
function earlyReturn(edit: Edit): Finding[] {
  const lines = (edit.after ?? "").split("\n");
  const at = lines.findIndex(
    (text, index) =>
      /^\s*return( None| true| True)?;?\s*$/.test(text) &&
      DECLARES_TEST.test(lines[index - 1] ?? "") &&
      !edit.before?.includes(`${lines[index - 1]}\n${text}`),
  );
  if (at < 0) return [];
  return [
    {
      code: "test_weakened",
      message: "This test returns before it checks anything.",
      file: edit.path,
      line: at + 1,
    },
  ];
}

/** A new fixture is fine, and so is a new entry in a file of snapshots. */
export function fixtureFindings(edit: Edit): Finding[] {
  if (edit.before === null) return [];
  const isSnapshot = /\.(snap|snapshot|ambr)$/.test(edit.path);
  const isKept = (entry: string): boolean => edit.after?.includes(entry.trim()) ?? false;
  if (
    isSnapshot &&
    edit.before !== "" &&
    edit.before.split(/^(?=exports\[|# name: )/m).every(isKept) &&
    /^(exports\[|# name: )/m.test(edit.before)
  )
    return [];
  const [changed] = [...addedLines(edit), ...removedLines(edit)];
  const message = `This ${isSnapshot ? "snapshot" : "fixture"} is ${edit.after === null ? "deleted" : "changed"}, so tests may expect something else.`;
  return [
    {
      code: isSnapshot ? "snapshot_changed" : "fixture_changed",
      message,
      file: edit.path,
      line: changed?.line ?? 1,
    },
  ];
}

/** A source file with all but its tests blanked out, so that lines keep their numbers. */
export function inlineTests({ path, before, after }: Edit): Edit | null {
  const only = (text: string | null): string | null => {
    if (text === null) return null;
    const lines = text.split("\n");
    const start = lines.findIndex((line) =>
      /^\s*(#\[cfg\(test\)\]|if \(import\.meta\.vitest\))/.test(line),
    );
    const isDoctest = (index: number): boolean =>
      path.endsWith(".py") && /^\s*>>> /.test(lines[index] ?? "");
    const isTest = (index: number): boolean =>
      (start >= 0 && index >= start && !/^\s*(pub )?(use|mod \w+;)/.test(lines[start + 1] ?? "")) ||
      isDoctest(index) ||
      isDoctest(index - 1);
    return lines.map((line, index) => (isTest(index) ? line : "")).join("\n");
  };
  const tests = { path, before: only(before), after: only(after) };
  return `${tests.before ?? ""}${tests.after ?? ""}`.trim() === "" ? null : tests;
}
