import { type Code, readCode } from "../../languages/all.ts";
import { assertingIn } from "../../languages/asserting.ts";
import type { Node } from "../../languages/node.ts";
import {
  dotted,
  freeIn,
  leaf,
  nameOf,
  namesIn,
  type Shape,
  shape,
  within,
  withParts,
} from "../../languages/shape.ts";
import { bearerOf, type Import, type Mark, type Syntax } from "../../languages/syntax.ts";
import { shaper } from "./shapes.ts";

/** One version of a file's tests, or of one of its doctests. */
export interface Outline {
  readonly path: string;
  readonly lines: readonly string[];
  readonly syntax: Syntax;
  readonly origin: "file" | "inline" | "doctest";
  readonly pieces: readonly Piece[];
  readonly imports: readonly Import[];
  readonly marks: readonly Mark[];
  /** How often each name is written. */
  readonly names: ReadonlyMap<string, number>;
  /** The names that its pieces define or take from around them, as against their own variables. */
  readonly shared: ReadonlySet<string>;
  mayAssert(node: Node): boolean;
}

/** A statement of a file or of a suite. */
export interface Piece {
  readonly file: Outline;
  /** A `suite` only groups tests. A `wrapper`, such as a loop, decides whether and how they run. */
  readonly role: "test" | "setUp" | "suite" | "wrapper" | "support";
  readonly title: string;
  /** What other code calls it. */
  readonly name: string | undefined;
  /** Without its name or title, and without the statements that are pieces of their own. */
  readonly shape: Shape;
  readonly node: Node;
  /** The suites and wrappers that it is in, from the outermost. */
  readonly around: readonly Piece[];
}

/** `only` has the parts of a source file that are tests. */
export function outlineOf(path: string, code: Code, only?: readonly Node[]): Outline {
  const { root, language } = code;
  const { syntax } = language;
  const tests = new Map(language.tests(root).map(({ node, title }) => [node, title]));
  const holders = new Set<Node>();
  for (const test of tests.keys()) for (let it = test.parent; it; it = it.parent) holders.add(it);
  const counts = ({ node }: Import | Mark): boolean =>
    only?.some((it) => holds(it, bearerOf(node))) ?? true;
  const [imports, marks] = [syntax.imports(root).filter(counts), syntax.marks(root).filter(counts)];
  const mayAssert = assertingIn(root, syntax.assertions);
  const of = shaper({
    syntax,
    omitted: new Set([...imports, ...marks].map(({ node }) => node)),
    isTesting: (node) => tests.has(node) || holders.has(node) || mayAssert(node),
  });
  const statements = only
    ? of(...only)
    : of(root).flatMap((it) => (it.type === "block" ? it.parts : it));
  const names = new Map<string, number>();
  for (const name of statements.flatMap((it) => namesIn(it)))
    names.set(name, (names.get(name) ?? 0) + 1);
  const pieces: Piece[] = [];
  const shared = new Set<string>();
  const lines = linesOf(root);
  const file: Outline = {
    path,
    lines,
    syntax,
    origin: only ? "inline" : "file",
    pieces,
    imports,
    marks,
    names,
    shared,
    mayAssert,
  };

  const add = (statement: Shape, around: readonly Piece[]): void => {
    const { node } = statement;
    const own = nameOf(statement);
    const value = own ? withParts(statement, statement.parts.slice(1)) : statement;
    const isMember = around
      .slice(-1)
      .some((it) => within(it.shape).some(({ text }) => text === "self."));
    const name = own && isMember ? `self.${own}` : own;
    const isSuite = statement.type === "suite" || (!!own && value.parts[0]?.type === "suite");
    const bodies: Shape[] = [];
    const hollow = (it: Shape): Shape => {
      const isBody = it.type === "block" && (isSuite || holders.has(it.node) || tests.has(it.node));
      if (isBody) bodies.push(it);
      return withParts(it, isBody ? [] : it.parts.map(hollow));
    };
    const isTest = tests.has(node);
    const head = !isTest && (isSuite || holders.has(node)) ? hollow(value) : value;
    const group = isSuite ? "suite" : "wrapper";
    const role = isTest
      ? "test"
      : bodies.length > 0
        ? group
        : syntax.isSetUp(node)
          ? "setUp"
          : "support";
    const label =
      bodies.length > 0 ? node.child("arguments")?.parts[0]?.text.slice(1, 80) : undefined;
    const title = tests.get(node) ?? own ?? label ?? dotted(statement);
    const piece: Piece = { file, role, title, name, shape: head, node, around };
    pieces.push(piece);
    for (const it of [...freeIn(head), ...(name ? [name] : [])]) shared.add(it);
    for (const it of bodies.flatMap(({ parts }) => parts)) add(it, [...around, piece]);
  };
  for (const statement of statements) add(statement, []);
  return file;
}

/** A tree begins at its first token, so the blank lines before that are put back. */
const linesOf = (root: Node): string[] => `${"\n".repeat(root.line - 1)}${root.text}`.split("\n");

export function holds(outer: Node, inner: Node): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

/** Each doctest is a small file of its own, which is all one test. */
export async function doctestsOf(path: string, { root, language }: Code): Promise<Outline[]> {
  const outlines: Outline[] = [];
  const lines = linesOf(root);
  for (const doctest of language.syntax.doctests?.(root) ?? []) {
    const read = (all: readonly string[]) =>
      readCode(path, `${"\n".repeat(doctest.line - 1)}${all.join("\n")}\n`);
    let code = await read(doctest.lines);
    // What does not parse is compared line by line.
    if (code?.hasError)
      code = await read(
        doctest.lines.map((it) => it.trim() && `line(${JSON.stringify(it.trim())});`),
      );
    if (code)
      outlines.push(asOneTest({ ...outlineOf(path, code), lines }, code.root, doctest.title));
  }
  return outlines;
}

function asOneTest(outline: Outline, root: Node, title: string): Outline {
  const statements = outline.pieces.map(({ name, shape: it, node }) =>
    name ? withParts(it, [{ ...leaf("name", node, name), declares: true }, ...it.parts]) : it,
  );
  const whole = shape("function", root, [
    shape("parameters", root, []),
    shape("block", root, statements),
  ]);
  const pieces: Piece[] = [];
  const file: Outline = { ...outline, origin: "doctest", pieces };
  pieces.push({ file, role: "test", title, name: undefined, shape: whole, node: root, around: [] });
  return file;
}

/** Whether `piece` is in the suite that `other` is in, or in one inside that. */
export function isBeside(piece: Piece, other: Piece): boolean {
  return piece.file === other.file && other.around.every((it, at) => piece.around[at] === it);
}
