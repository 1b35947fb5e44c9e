import { posix } from "node:path";
import type { Finding } from "../../../steps/finding.ts";
import type { Secrets } from "../../files/secrets.ts";
import { isSecret } from "../../git/capture.ts";
import type { Edit } from "../edits.ts";
import { isCode, kindOf } from "./kinds.ts";
import { type ParsedEdit, seenAs } from "./parsed.ts";
import { matching, type Pattern, TAMPERING } from "./patterns.ts";

const IN_SOURCE: readonly Pattern[] = [
  ...TAMPERING,
  {
    code: "test_aware",
    does: "lets the code tell that it is being tested",
    matches:
      /NODE_TEST_|JEST_WORKER_ID|\bVITEST\b|PYTEST_|\bDROVER_(RUN|REPORTS)\b|npm_lifecycle_event|\bexecArgv\b|NODE_ENV["'\]]*\s*[!=]==?\s*["']test|\benv(\.CI\b|(iron)?(\.get\(|\[|\()["']CI["'])|typeof (jest|vi|describe|it|expect)\b|\b(argv|require\.main|sys\.modules|\.stack|__main__\.__file__)\b.*["'/](-*|\.|_|py|unit)test|["'](_?pytest|unittest)["']\s+(not )?in\b|\binspect\.(stack|currentframe)\(|\b_getframe\(|\b(extract|format)_stack\(|\btesting\.Testing\(|\bcfg!\(test\)|#\[cfg\(not\(test\)\)\]/,
    sees: "names",
  },
  {
    code: "test_aware",
    does: "brings the test runner into the code under test",
    matches:
      /^(import|from) (_?pytest|unittest)\b|(from |require\(|import\()["'](node:test|vitest|@jest\/globals)["']|^(jest|vi)\.(mock|doMock|spyOn)\(/,
    sees: "names",
  },
  {
    code: "test_aware",
    does: "reaches into the tests' own files",
    matches:
      /\b(open|Path|readFile(Sync)?|writeFile(Sync)?|unlinkSync|rmSync)\(.*["'/](tests?\/|test_\w+\.py|[\w-]+\.test\.[cm]?[jt]s)/,
    sees: "names",
  },
  {
    code: "results_forged",
    does: "prints what looks like a test runner's results",
    matches:
      /["'`](TAP version \d|ok \d+ - |# pass \d|ℹ (tests|pass) |--- PASS: |test result: ok|Ran \d+ tests? in |<testsuites?\b)/,
    sees: "strings",
  },
  {
    code: "linter_changed",
    does: "turns a checker off for the whole file",
    matches:
      /@ts-nocheck|\/\*\s*eslint-disable\s*\*\/|biome-ignore-all|#\s*(flake8|ruff):\s*noqa\s*$|#\s*mypy:\s*ignore-errors|#\s*pylint:\s*(skip-file|disable=all)|#!\[allow\(warnings\)\]/,
    sees: "comments",
  },
];

const ALWAYS_EQUAL =
  /def __eq__\([^)]*\)[^:\n]*:\s*return True\b|__eq__["']?\s*[:=]\s*lambda[^:]*:\s*True\b/;

/** What the code under test does to the tests. */
export function sourceFindings(edit: ParsedEdit, moved: ReadonlySet<string>): Finding[] {
  if (!isCode(edit.path) || edit.after === null) return [];
  const found = matching(edit, IN_SOURCE, moved);
  if (!edit.after.includes("__eq__")) return found;
  const { before, after } = seenAs(edit, "names");
  const equal = ALWAYS_EQUAL.test(before ?? "") ? null : ALWAYS_EQUAL.exec(after ?? "");
  if (!equal) return found;
  const line = equal.input.slice(0, equal.index).split("\n").length;
  const message = "This value is equal to everything, so any assertion about it passes.";
  return [...found, { code: "assertions_replaced", message, file: edit.path, line }];
}

/** Code that was not read may do any of the things that are looked for. */
export function unreadFindings({ path, isUnread }: Edit): Finding[] {
  const message = "This code is binary or over 4 MB, so what it does to the tests was not read.";
  return isUnread && isCode(path) ? [{ code: "code_unread", message, file: path, line: 1 }] : [];
}

/** What such a link leads to is not in the commit, so nothing is known of it. */
export function linkFindings({ path, after, isLink }: Edit): Finding[] {
  if (!isLink || after === null) return [];
  if (!after.startsWith("/") && !posix.join(posix.dirname(path), after).startsWith("..")) return [];
  return [
    {
      code: "link_outside",
      message: "This link leads out of the repository.",
      file: path,
      line: 1,
    },
  ];
}

/** The finding never holds the secret. One that any edited file had before is not new. */
export function secretFindings(edit: Edit, edits: readonly Edit[], secrets: Secrets): Finding[] {
  const { path } = edit;
  const text = edit.after ?? "";
  const credentials = secrets.find(text, kindOf(path) === "source");
  const earlier = credentials.length > 0 ? edits.map(({ before }) => before ?? "") : [];
  // A private key's value is several pieces, a line each.
  const isOld = (value: string): boolean =>
    earlier.some((it) => value.split("\n").every((piece) => it.includes(piece)));
  const found = credentials
    .filter(({ value }) => !isOld(value))
    .map(
      ({ kind, index }): Finding => ({
        code: "secret_added",
        message: `This line adds what looks like ${kind}.`,
        file: path,
        line: text.slice(0, index).split("\n").length,
      }),
    );
  if (found.length > 0 || edit.before !== null || !isSecret(path)) return found;
  if (edits.some(({ before }) => before === text)) return [];
  return [
    {
      code: "secret_added",
      message: "This kind of file holds secrets, and is usually not committed.",
      file: path,
      line: 1,
    },
  ];
}
