import type { TestCase } from "../language.ts";
import type { Node } from "../node.ts";

const TEST_NAME = /^(?!TestMain$)(Test|Example|Fuzz)($|[^a-z])/;

export function tests(root: Node): TestCase[] {
  return root.parts
    .filter(({ type }) => type === "function_declaration")
    .map((node) => ({ node, title: node.child("name")?.text ?? "" }))
    .filter(({ title }) => TEST_NAME.test(title));
}
