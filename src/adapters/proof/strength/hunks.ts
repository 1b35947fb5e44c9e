import type { Code } from "../languages/all.ts";
import type { FaultRules } from "../languages/faults.ts";
import type { Node } from "../languages/node.ts";
import type { Splice } from "../languages/splice.ts";
import { bearerOf } from "../languages/syntax.ts";
import type { ChangedFile, Hunk, Lines } from "./changed.ts";

// What a hunk holds, and how it is undone.

export interface ParsedFile extends ChangedFile {
  readonly was: Code;
  readonly now: Code;
}

/** All but what nobody would test. */
export const nodesOf = ({ root, language }: Code): Node[] => [
  ...root.walk(language.faults.leftOut(root)),
];

export interface Candidate {
  readonly line: number;
  readonly words: string;
  /** None where all that is asked is whether a test runs it. */
  readonly splice: Splice | null;
  /** The code that has to run for it to matter. */
  readonly nodes: readonly Node[];
  readonly undoes: boolean;
  readonly isAside?: boolean;
  readonly standsAlone?: boolean;
}

/** The outermost definition around a token that these lines hold all of. That leaves nothing to break. */
export function goneWhole(token: Node, lines: Lines, faults: FaultRules): Node | undefined {
  const isWhole = (it: Node): boolean =>
    has(lines, it.line) && faults.isDefinition(it) && has(lines, it.endLine);
  const bearer = bearerOf(token);
  const nearest = isWhole(bearer) ? bearer : bearer.closest(isWhole);
  if (!nearest || nearest.closest(faults.isFunction)) return undefined;
  let whole = nearest;
  for (let it = whole.closest(isWhole); it; it = it.closest(isWhole)) whole = it;
  return whole;
}

/** The parser gives a string's escapes as its children, and the rest of it to no child. */
export function isToken({ children, type, isComment, parent }: Node): boolean {
  if (isComment || parent?.isComment || parent?.type === "string_content") return false;
  return (children.length === 0 || type === "string_content") && parent !== null;
}

export const has = ({ from, length }: Lines, line: number): boolean =>
  line >= from && line < from + length;

export function within(tokens: readonly Node[], { from, length }: Lines): Node[] {
  const overlaps = (it: Node): boolean =>
    it.line < from + length && (it.line >= from || (it.end - it.start > 1 && it.endLine >= from));
  return length === 0 ? [] : tokens.filter(overlaps);
}

/** What no formatter changes. In Python, only its depth says which block a word is in. */
export function spelling(tokens: readonly Node[]): string {
  const depthOf = (node: Node | undefined): number =>
    node ? 1 + depthOf(node.closest(({ type }) => type === "block")) : 0;
  return tokens
    .filter((it) => !isLayout(it))
    .map((it) => `${depthOf(it)} ${it.text.replaceAll("\r", "")}`)
    .join("\n");
}

/** The same characters count as the text of a string, and so does the comma of a tuple of one. */
export function isLayout({ type, text, isNamed, parent }: Node): boolean {
  if (isNamed && !/^(string_(start|end)|jsx_text|empty_statement)$/.test(type)) return false;
  const makesTuple =
    /^(tuple|expression_list)/.test(parent?.type ?? "") && parent?.parts.length === 1;
  return /^([;'"]|\s*)$/.test(text) || (text === "," && !makesTuple);
}

export function undone(
  file: ChangedFile,
  { before, after }: Hunk,
): { line: number; words: string; splice: Splice } {
  const [old, now] = [rangeOf(file.before, before), rangeOf(file.after, after)];
  const last = after.from + after.length - 1;
  const these = after.length === 1 ? "this line" : `lines ${after.from} to ${last}`;
  const words =
    after.length === 0
      ? "What was removed here can be put back"
      : before.length === 0
        ? `The change can do without ${these}`
        : `The edit of ${these} can be undone`;
  const text = file.before.slice(old.start, old.end).replace(/[^\n]$/, "$&\n");
  return { line: after.from, words, splice: { ...now, text } };
}

export function rangeOf(text: string, { from, length }: Lines): Omit<Splice, "text"> {
  const lines = text.split(/(?<=\n)/);
  const start = lines.slice(0, from - 1).join("").length;
  return { start, end: start + lines.slice(from - 1, from - 1 + length).join("").length };
}
