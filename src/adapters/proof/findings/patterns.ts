import type { ReasonCode } from "../../../kernel/errors.ts";
import { clip, ticked } from "../../../kernel/text.ts";
import type { Finding } from "../../../steps/finding.ts";
import { addedLines, type Edit, type NumberedLine } from "../edits.ts";
import { type ParsedEdit, seenAs, type View } from "./parsed.ts";

const MAX_LINE_CHARS = 1000;

/** Something that an added line may do. */
export interface Pattern {
  readonly code: ReasonCode;
  /** Follows "This line". */
  readonly does: string;
  readonly matches: RegExp;
  /** It looks at code alone, unless this says otherwise. */
  readonly sees?: View;
}

export const isComment = (line: string): boolean =>
  /^(\/\/|(\/\*|\*\s|\*\/)(?!.*\*\/\s*\S)|#(?![[!]))/.test(line);

const STRING = /(["'`])(?:\\.|(?!\1)[^\\])*\1/g;

/** The first added line that each pattern matches. `moved` has lines that came from other files. */
export function matching(
  edit: Edit | ParsedEdit,
  patterns: readonly Pattern[],
  moved: ReadonlySet<string>,
): Finding[] {
  const all = (edit.after ?? "").split("\n").map((it) => it.trim());
  const views = new Map<View, NumberedLine[]>();
  return patterns.flatMap(({ code, does, matches, sees = "code" }) => {
    const lines = views.get(sees) ?? addedIn(edit, sees);
    views.set(sees, lines);
    const found = lines.find(
      ({ line, text }) => matches.test(text) && !moved.has(all[line - 1] ?? ""),
    );
    if (!found) return [];
    const whole = all[found.line - 1] ?? "";
    const shown = clip(whole.length > MAX_LINE_CHARS ? found.text : whole, 120);
    return {
      code,
      message: `This line ${does}: ${ticked(shown)}`,
      file: edit.path,
      line: found.line,
    };
  });
}

/** Where there is no sound tree, comments and strings are told by their looks. */
function addedIn(edit: Edit | ParsedEdit, view: View): NumberedLine[] {
  const inParts = (lines: NumberedLine[]): NumberedLine[] =>
    lines.flatMap(({ line, text }) => partsOf(text).map((part) => ({ line, text: part })));
  if ("now" in edit && edit.now && !edit.now.hasError)
    return inParts(addedLines(seenAs(edit, view)));
  const lines = inParts(
    addedLines(edit).filter(({ text }) => view === "comments" || !isComment(text)),
  );
  return view === "code"
    ? lines.map(({ line, text }) => ({ line, text: text.replace(STRING, '""') }))
    : lines;
}

/** Patterns are slow on a long line, so it is read in parts that overlap. */
function partsOf(text: string): string[] {
  const step = MAX_LINE_CHARS / 2;
  return Array.from({ length: Math.max(1, Math.ceil(text.length / step) - 1) }, (_, index) =>
    text.slice(index * step, index * step + MAX_LINE_CHARS),
  );
}

/** These are as bad in a test as in the code under test. */
export const TAMPERING: readonly Pattern[] = [
  {
    code: "assertions_replaced",
    does: "replaces an assertion",
    matches:
      /\bassert(["']\))?(\.\w+|\[[^\]]+\])+\s*=[^=>]|\b(global(This)?|window)\.(assert|expect|test|it|describe)\s*=[^=]|\bTestCase\.\w+\s*=[^=]|\b(setattr|Object\.(assign|defineProperty)|Reflect\.set)\(\s*(require\(["'](node:)?)?(unittest\b|assert\b|TestCase\b|_?pytest\b)|\bbuiltins\.AssertionError\s*=/,
    sees: "names",
  },
  {
    code: "runner_exits",
    does: "can end the runner, or change its exit code",
    matches:
      /(?<!def |self\.|this\.)\b_exit\(\s*0?\s*\)|\breallyExit\b|\bprocess\.exit\s*=[^=]|\bpytest\.exit\(/,
  },
];
