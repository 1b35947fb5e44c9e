import type { Node } from "./node.ts";

/**
 * Code without its layout, comments and spelling, in terms that the languages share:
 *
 * - `block` has statements, `list` has elements, and `leave` is a `return`, `break` or `continue`.
 * - `bind` has a target and its value, and stands for any definition. `update` alters its first part.
 * - `call` has what is called and then the arguments. `member` has an object and a `word`.
 * - `function` has its `parameters` and then its `block`. `default` is a parameter and its value.
 * - `suite` has a `block` of tests, and does nothing else to them. If the text of a `suite` or a
 *   `class` is `self.`, that is how its methods reach what it defines.
 * - `name` is a variable, `literal` is a value, and `count` is a number of assertions to expect.
 *
 * Anything else has the type that its grammar gives it.
 */
export interface Shape {
  readonly type: string;
  readonly text: string;
  readonly parts: readonly Shape[];
  readonly node: Node;
  /** Two shapes have the same key if they say the same. */
  readonly key: string;
  /** A name that is declared here. */
  readonly declares?: boolean;
  /** A list of cases, which may be added to. */
  readonly grows?: boolean;
}

export function shape(type: string, node: Node, parts: readonly Shape[], text = ""): Shape {
  const key = `${type}${JSON.stringify(text)}(${parts.map((it) => it.key).join()})`;
  return { type, text, parts, node, key };
}

export const leaf = (type: string, node: Node, text = node.text): Shape =>
  shape(type, node, [], text);

export function withParts(it: Shape, parts: readonly Shape[]): Shape {
  return { ...it, ...shape(it.type, it.node, parts, it.text) };
}

/** Itself and all under it, in order. What is under a shape that `stops` accepts is left out. */
export function within(root: Shape, stops?: (it: Shape) => boolean): Shape[] {
  const all: Shape[] = [];
  const visit = (it: Shape): void => {
    all.push(it);
    if (!stops?.(it)) it.parts.forEach(visit);
  };
  visit(root);
  return all;
}

/** From the leaves up. `change` gives nothing for a shape that stays. */
export function rewritten(root: Shape, change: (it: Shape) => Shape | undefined): Shape {
  const parts = root.parts.map((it) => rewritten(it, change));
  const it = parts.every((part, at) => part === root.parts[at]) ? root : withParts(root, parts);
  return change(it) ?? it;
}

/** A pattern, with its names marked as declared. */
export function declared(it: Shape): Shape {
  if (it.type === "name") return { ...it, declares: true };
  if (/^(member|call|subscript)/.test(it.type)) return it;
  const isValue = (at: number): boolean => it.type === "default" && at > 0;
  return withParts(
    it,
    it.parts.map((part, at) => (isValue(at) ? part : declared(part))),
  );
}

/** Such as `expect.toBe` for `expect(a).toBe(1)`. Empty for what begins with no name. */
export function dotted(it: Shape | undefined): string {
  if (!it || it.type === "name") return it?.text ?? "";
  const [first, second] = it.parts;
  if (it.type === "member") return `${dotted(first)}.${second?.text}`;
  return /^(call|await|subscript|index|try_expression)/.test(it.type) ? dotted(first) : "";
}

/** Each use of a variable, and each of an attribute of `self`, which is also JavaScript's `this`. */
export function namesIn(...shapes: readonly Shape[]): string[] {
  return shapes
    .flatMap((it) => within(it))
    .filter(
      ({ type, parts }) => type === "name" || (type === "member" && parts[0]?.text === "self"),
    )
    .map(dotted);
}

export function declaredIn(root: Shape): Set<string> {
  return new Set(within(root).flatMap(({ declares, text }) => (declares ? text : [])));
}

/** The name that a statement defines, if it defines just one. */
export function nameOf({ type, parts: [target] }: Shape): string | undefined {
  return type === "bind" && target?.type === "name" ? target.text : undefined;
}

/** The statements of the last function in it, which for a test or a hook is its own. */
export function bodyOf(root: Shape): Shape | undefined {
  const isFunction = ({ type }: Shape): boolean => type === "function";
  return within(root, isFunction).findLast(isFunction)?.parts[1];
}

/** The content of a string, whichever quotes and line endings it was written with. */
export const unescaped = (text: string): string =>
  text
    .replaceAll("\r\n", "\n")
    .replace(/\\(.)/gs, (whole, char: string) => ("'\"`".includes(char) ? char : whole));

/** The names that it takes from around it. */
export function freeIn(root: Shape): string[] {
  const own = declaredIn(root);
  return [...new Set(namesIn(root))].filter((it) => !own.has(it));
}
