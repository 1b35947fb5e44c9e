import { assertingIn } from "../asserting.ts";
import type { TestCase } from "../language.ts";
import type { Node } from "../node.ts";
import { assertions } from "./assertions.ts";

const TEST_NAME = /^(?!TestMain$)(Test|Example|Fuzz)($|[^a-z])/;

export function tests(root: Node): TestCase[] {
  const mayAssert = assertingIn(root, assertions);
  return root.parts
    .filter(({ type }) => type === "function_declaration")
    .map((node) => ({ node, title: node.child("name")?.text ?? "" }))
    .filter(({ title }) => TEST_NAME.test(title))
    .map((test) => ({ ...test, asserts: mayAssert(test.node) }));
}
