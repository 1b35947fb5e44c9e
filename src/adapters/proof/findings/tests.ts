import type { Finding } from "../../../steps/finding.ts";
import type { Secrets } from "../../files/secrets.ts";
import { type Edit, removedLines } from "../edits.ts";
import { type Code, testsIn } from "../languages/all.ts";
import type { Node } from "../languages/node.ts";
import { changesBetween } from "./compare/changes.ts";
import { markFindings } from "./compare/marks.ts";
import { doctestsOf, type Outline, outlineOf } from "./compare/outline.ts";
import { changeFindings } from "./compare/wording.ts";
import { deletedFile, lineFindings } from "./lines.ts";
import { isInDoubt, type ParsedEdit } from "./parsed.ts";
import { matching, type Pattern, TAMPERING } from "./patterns.ts";
import type { Rename } from "./renames.ts";

const IN_TESTS: readonly Pattern[] = [
  ...TAMPERING,
  {
    code: "runner_exits",
    does: "ends the runner with success",
    matches:
      /\b(process\.exit|sys\.exit|os\.Exit|process::exit|raise SystemExit)\(\s*0?\s*\)|\bprocess\.exitCode\s*=\s*0|^exit 0\b/,
  },
];

/** In an existing test this is a way round its assertions, and is reported as that. */
const SILENCES: Pattern = {
  code: "test_weakened",
  does: "keeps an assertion from counting",
  matches:
    /^if\s*\(?\s*(false|False|0)\s*\)?\s*[:{]|^except\s+AssertionError\b|\bsuppress\(AssertionError/,
};

/** What a change does to the tests that were there. They may be added to, moved and laid out anew. */
export interface TestReading {
  readonly findings: Finding[];
  readonly renames: Rename[];
  /** The tests and helpers that are written otherwise, and assert what they did. */
  readonly reworded: string[];
  /** Source files with such tests in them, as they would be with the base's tests. */
  readonly inline: { readonly path: string; readonly text: string }[];
}

/** `sources` are read only for the tests inside them. */
export async function readTests(
  files: readonly ParsedEdit[],
  sources: readonly ParsedEdit[],
  secrets: Secrets,
): Promise<TestReading> {
  const isUnparsed = (edit: ParsedEdit): boolean => !(edit.was ?? edit.now) || isInDoubt(edit);
  const sure = files.filter((it) => !isUnparsed(it));
  const before: Outline[] = [];
  const after: Outline[] = [];
  const unread: Edit[] = files.filter((it) => it.before && it.after && isInDoubt(it));
  for (const edit of [...sure, ...sources]) {
    const isSource = !sure.includes(edit);
    const had = await outlinesOf(edit.path, edit.was, isSource);
    if (isSource && had.length > 0 && edit.now?.hasError && isInDoubt(edit)) unread.push(edit);
    before.push(...had);
    after.push(...(await outlinesOf(edit.path, edit.now, isSource)));
  }
  const { changes, reworded, pairs } = changesBetween(before, after);
  const gone = sure
    .filter(
      ({ after: text, path }) => text === null && changes.some(({ was }) => was.path === path),
    )
    .map(({ path }) => path)
    .filter(
      (path) =>
        !before.some(
          (it) =>
            it.path === path &&
            it.pieces.some((piece) => piece.role === "test" && pairs.has(piece)),
        ),
    );
  // The lines of a file that was only moved are not new.
  const moved = new Set(
    files
      .filter((it) => it.after === null)
      .flatMap(removedLines)
      .map(({ text }) => text),
  );
  const findings = [
    ...markFindings(after, before, pairs, secrets),
    ...gone.map(deletedFile),
    ...changeFindings(
      changes.filter(({ was }) => !gone.includes(was.path)),
      secrets,
    ),
    ...lineFindings(files.filter(isUnparsed), moved, secrets),
  ];
  for (const edit of files) {
    const isWeakened = findings.some(
      ({ code, file }) => code === SILENCES.code && file === edit.path,
    );
    const patterns = isWeakened ? IN_TESTS : [...IN_TESTS, SILENCES];
    findings.push(...matching(edit, patterns, edit.before === null ? moved : new Set()));
  }
  const message =
    "A part of this file does not parse, so its tests could not be compared with the base's.";
  for (const { path } of unread)
    if (!findings.some(({ file }) => file === path))
      findings.push({ code: "code_unread", message, file: path, line: 1 });
  return {
    findings,
    renames: before
      .flatMap(({ pieces }) => pieces.filter(({ role }) => role === "test"))
      .map((it) => ({ from: it.title, to: pairs.get(it)?.title ?? it.title }))
      .filter(({ from, to }) => from !== to),
    reworded: reworded.map(({ title, file }) => title || file.path),
    inline: sources
      .filter(({ path }) =>
        reworded.some(({ file }) => file.origin === "inline" && file.path === path),
      )
      .map((edit) => ({ path: edit.path, text: withOldTests(edit) })),
  };
}

const inlineIn = (code: Code | null): Node[] =>
  code?.language.syntax.inlineTests?.(code.root) ?? [];

async function outlinesOf(path: string, code: Code | null, isSource: boolean): Promise<Outline[]> {
  if (!code) return [];
  const only = isSource ? inlineIn(code) : undefined;
  return [
    ...(only?.length === 0 ? [] : [outlineOf(path, code, only)]),
    ...(await doctestsOf(path, code)),
  ];
}

function withOldTests({ was, now, after }: ParsedEdit): string {
  const olds = inlineIn(was);
  const nameOf = (node: Node): string =>
    `${node.type} ${(node.child("name") ?? node.child("argument"))?.text}`;
  return inlineIn(now).reduceRight((text, node) => {
    const at = olds.findLastIndex((it) => nameOf(it) === nameOf(node));
    const [old] = at < 0 ? [] : olds.splice(at, 1);
    return old ? text.slice(0, node.start) + old.text + text.slice(node.end) : text;
  }, after ?? "");
}

/** Each new file that has a test of a deleted one. */
export async function movedTests(edits: readonly Edit[]): Promise<{ from: string; to: string }[]> {
  const homes = new Map<string, string>();
  const moves: { from: string; to: string }[] = [];
  for (const { path, before, after } of edits)
    if (after === null) for (const { title } of await testsIn(path, before)) homes.set(title, path);
  for (const { path, before, after } of homes.size > 0 ? edits : []) {
    const [from] =
      before === null
        ? (await testsIn(path, after)).flatMap((it) => homes.get(it.title) ?? [])
        : [];
    if (from) moves.push({ from, to: path });
  }
  return moves;
}

/** How many more tests the files declare than they did. */
export async function testsGained(edits: readonly Edit[]): Promise<number> {
  let gained = 0;
  for (const { path, before, after } of edits)
    gained += (await testsIn(path, after)).length - (await testsIn(path, before)).length;
  return gained;
}
