import type { Assertions } from "./asserting.ts";
import type { Node } from "./node.ts";
import type { Shape } from "./shape.ts";

/** One name that a file takes from another module. */
export interface Import {
  /** What the file calls it. Empty if the module is only loaded, and `*` for all that it has. */
  readonly name: string;
  readonly module: string;
  /** What the module calls it. Empty for the module itself. */
  readonly member: string;
  /** The statement. */
  readonly node: Node;
}

/** What always skips a test or expects it to fail, or what leaves out all the other tests. */
export interface Mark {
  readonly kind: "skip" | "focus";
  readonly node: Node;
}

/** An example in documentation that a runner runs. */
export interface Doctest {
  /** What it documents. */
  readonly title: string;
  readonly line: number;
  /** The example as code, with one line for each of the file's. */
  readonly lines: readonly string[];
}

export type ShapesOf = (...nodes: readonly (Node | undefined)[]) => Shape[];

/** What it takes to compare two versions of one language's tests. */
export interface Syntax {
  readonly assertions: Assertions;
  imports(root: Node): Import[];
  /** One spelling for a module, whichever file imports it. Empty for a test runner's own. */
  moduleOf(module: string, importer: string): string;
  /** That spelling for the module in a file. Absent where a file is not a module by itself. */
  moduleAt?(path: string): string;
  marks(root: Node): Mark[];
  /** None for what changes no test's meaning. Undefined for a node that is only its children. */
  shapes(node: Node, of: ShapesOf): Shape[] | undefined;
  /** The loop, or the test, that runs once for each element of this value. */
  loopOver(node: Node): Node | null | undefined;
  /** Whether the runner runs this statement's function before the tests beside it. */
  isSetUp(statement: Node): boolean;
  /** The parts of a source file that are tests, or exist only for them. */
  inlineTests?(root: Node): Node[];
  doctests?(root: Node): Doctest[];
}

/** What an attribute or a decorator is put on, for a node that is in one. Any other node is its own. */
export function bearerOf(node: Node): Node {
  const isMark = ({ type }: Node): boolean => type === "attribute_item" || type === "decorator";
  const mark = isMark(node) ? node : node.closest(isMark);
  const isBearer = (it: Node): boolean => it.start > node.start && !it.isComment && !isMark(it);
  return mark?.parent?.children.find(isBearer) ?? node;
}

/** Under a condition a skip may never happen, and the results will tell if it does. */
export function isConditional(node: Node): boolean {
  const isCondition = (it: Node): boolean =>
    it.type === "except_clause"
      ? /Import|ModuleNotFound/.test(it.parts[0]?.text ?? "")
      : /^(if_statement|elif_clause|\w+_case)$/.test(it.type) &&
        !/^\(?(true|True|1)\)?$/.test(it.child("condition")?.text ?? "");
  return node.closest(isCondition) !== undefined;
}
