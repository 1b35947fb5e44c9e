import { assertingIn } from "../asserting.ts";
import type { TestCase } from "../language.ts";
import type { Node } from "../node.ts";
import { assertions } from "./assertions.ts";

const MARKS_TEST = /^#\[(\w+::)*(test|rstest|test_case)\b/;

const EXPECTS = /\bshould_panic\b|=>/;

/** The grammar has an item's attributes beside it, and not in it. */
export function attributesOf(item: Node): Node[] {
  const siblings = item.parent?.children ?? [];
  const found: Node[] = [];
  for (let at = siblings.indexOf(item) - 1; at >= 0; at--) {
    const it = siblings[at];
    if (it?.type === "attribute_item") found.unshift(it);
    else if (!it?.isComment) break;
  }
  return found;
}

export function tests(root: Node): TestCase[] {
  const mayAssert = assertingIn(root, assertions);
  return [...root.walk(({ type }) => type === "block")]
    .filter(({ type }) => type === "function_item")
    .filter((node) => attributesOf(node).some(({ text }) => MARKS_TEST.test(text)))
    .map((node) => ({
      node,
      title: node.child("name")?.text ?? "",
      asserts: mayAssert(node) || attributesOf(node).some(({ text }) => EXPECTS.test(text)),
    }));
}
