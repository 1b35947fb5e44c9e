import { assertingIn } from "../asserting.ts";
import type { TestCase } from "../language.ts";
import type { Node } from "../node.ts";
import { assertions } from "./assertions.ts";

const isFunction = (node: Node | null): boolean => node?.type === "function_definition";

export function tests(root: Node): TestCase[] {
  const mayAssert = assertingIn(root, assertions);
  return [...root.walk(({ parent }) => isFunction(parent))]
    .filter(isFunction)
    .map((node) => ({ node, title: node.child("name")?.text ?? "" }))
    .filter(({ title }) => title.startsWith("test"))
    .map((test) => ({ ...test, asserts: mayAssert(test.node) }));
}
