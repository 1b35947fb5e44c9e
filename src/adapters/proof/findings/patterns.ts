import type { ReasonCode } from "../../../kernel/errors.ts";
import { clip } from "../../../kernel/text.ts";
import type { Finding } from "../../../steps/finding.ts";
import { addedLines, type Edit } from "../edits.ts";

export const MAX_LINE_CHARS = 1000;

/** Something that an added line may do. */
export interface Pattern {
  readonly code: ReasonCode;
  /** Follows "This line". */
  readonly does: string;
  readonly matches: RegExp;
  /** It looks inside string literals too. */
  readonly inStrings?: boolean;
  /** It looks at lines that are only a comment too. */
  readonly inComments?: boolean;
  /** Under a condition it may never happen, and the results will tell if it does. */
  readonly unlessConditional?: boolean;
}

export const quoted = (text: string): string => `\`${clip(text, 120).replaceAll("`", "'")}\``;

export const isComment = (line: string): boolean =>
  /^(\/\/|(\/\*|\*\s|\*\/)(?!.*\*\/\s*\S)|#(?![[!]))/.test(line);

const STRING = /(["'`])(?:\\.|(?!\1)[^\\])*\1/g;

/** One that always holds is no condition, and neither is the test's own failure. */
const CONDITION =
  /^\s*(\} )?((else )?if|elif|except ImportError)\b(?!\W*(true|True|1)\b).*[:{)]\s*$/;

/** The first added line that each pattern matches. `moved` has lines that came from other files. */
export function matching(
  edit: Edit,
  patterns: readonly Pattern[],
  moved: ReadonlySet<string> = new Set(),
): Finding[] {
  const all = (edit.after ?? "").split("\n");
  const lines = addedLines(edit)
    .filter(({ text }) => !moved.has(text))
    .flatMap(({ line, text }) =>
      partsOf(text).map((whole) => ({ line, whole, bare: whole.replace(STRING, '""'), text })),
    );
  return patterns.flatMap(({ code, does, matches, inStrings, inComments, unlessConditional }) => {
    const found = lines.find(
      ({ line, whole, bare, text }) =>
        matches.test(inStrings ? whole : bare) &&
        (inComments || !isComment(text)) &&
        !(unlessConditional && CONDITION.test(all[line - 2] ?? "")),
    );
    if (!found) return [];
    return {
      code,
      message: `This line ${does}: ${quoted(found.whole)}`,
      file: edit.path,
      line: found.line,
    };
  });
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
    inStrings: true,
  },
  {
    code: "runner_exits",
    does: "can end the runner, or change its exit code",
    matches:
      /(?<!def |self\.|this\.)\b_exit\(\s*0?\s*\)|\breallyExit\b|\bprocess\.exit\s*=[^=]|\bpytest\.exit\(/,
  },
];
