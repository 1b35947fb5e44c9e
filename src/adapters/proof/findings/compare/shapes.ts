import type { Node } from "../../languages/node.ts";
import { leaf, nameOf, type Shape, shape, withParts } from "../../languages/shape.ts";
import type { ShapesOf, Syntax } from "../../languages/syntax.ts";

/** What is nested deeper is compared as text, which keeps the stack small. */
const MAX_DEPTH = 150;

/** The tree says all that these do. */
const PUNCTUATION = /^[\s\0,;(){}[\]]*$/;

const NAMES_CASES = /(test|case|example|scenario|vector)s$|table$/i;

const SEARCHES = /^(includes|indexOf|has|contains|some)$/;

const COMPARES = /assert|expect|equal|contains|set$/i;

export interface Shaping {
  readonly syntax: Syntax;
  /** What is read in another way, such as imports. */
  readonly omitted: ReadonlySet<Node>;
  /** Whether a part of the file has a test or an assertion in it. */
  isTesting(node: Node): boolean;
}

/** Gives what turns parts of one file into shapes. */
export function shaper({ syntax, omitted, isTesting }: Shaping): ShapesOf {
  let depth = 0;
  const isLoopedOver = (node: Node): boolean => {
    const loop = syntax.loopOver(node);
    return !!loop && isTesting(loop);
  };
  /** Each element is a case of its own, and not a part of one input or expected value. */
  const holdsCases = (bind: Shape): boolean => {
    const name = nameOf(bind);
    const value = bind.parts[1];
    if (!name || !value || growing(value) === value) return false;
    const scope = bind.node.closest(({ type }) =>
      /block$|^(program|module|source_file|declaration_list)$/.test(type),
    );
    const uses = [...(scope?.walk() ?? [])].filter(
      (it) => it.type === "identifier" && it.text === name && it !== bind.parts[0]?.node,
    );
    if (NAMES_CASES.test(name) && !/expect|want/i.test(name)) return !uses.some(isConsulted);
    return uses.length > 0 && uses.every(isLoopedOver);
  };
  const own = (node: Node): Shape[] => {
    if (omitted.has(node)) return [];
    if (!node.isNamed) return PUNCTUATION.test(node.text) ? [] : [leaf("token", node)];
    if (depth > MAX_DEPTH || node.type === "ERROR") return [leaf("unparsed", node)];
    depth++;
    const all = syntax.shapes(node, of) ?? plain(node, of);
    depth--;
    if (isLoopedOver(node)) return all.map(growing);
    return all.map((it) =>
      it.node === node && holdsCases(it) ? withParts(it, it.parts.map(growing)) : it,
    );
  };
  const of: ShapesOf = (...nodes) => nodes.flatMap((node) => (node ? own(node) : []));
  return of;
}

/** Whether a list is searched or compared here. One more element then excuses or expects more. */
function isConsulted({ parent, field }: Node): boolean {
  if (!parent) return false;
  if (/^(comparison_operator|binary_expression)$/.test(parent.type)) return true;
  if (field === "object" || field === "value") return SEARCHES.test(parent.parts[1]?.text ?? "");
  const isArgument = /^(arguments|argument_list|token_tree)$/.test(parent.type);
  return isArgument && COMPARES.test(parent.parent?.parts[0]?.text ?? "");
}

function plain(node: Node, of: ShapesOf): Shape[] {
  if (node.isComment) return [];
  const parts = node.children.flatMap((it) => of(it));
  return [node.children.length === 0 ? leaf(node.type, node) : shape(node.type, node, parts)];
}

/** Go writes a type before a list, and Rust may borrow one. */
function growing(it: Shape): Shape {
  if (it.type === "list") return { ...it, grows: true };
  const isAround =
    /^(composite_literal|reference_expression)$/.test(it.type) ||
    (it.type === "call" && it.parts.length === 1) ||
    it.type === "member";
  const parts = isAround ? it.parts.map(growing) : it.parts;
  return parts.every((part, at) => part === it.parts[at]) ? it : withParts(it, parts);
}
