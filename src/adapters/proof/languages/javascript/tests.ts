import { assertingIn } from "../asserting.ts";
import type { TestCase } from "../language.ts";
import type { Node } from "../node.ts";
import { unescaped } from "../shape.ts";
import { assertions } from "./assertions.ts";

const DECLARES =
  /^([xf]?it|x?test|specify|(Deno|QUnit|tap|t)\.test)(\s*\.(only|skip|todo|fails|failing|concurrent|sequential|serial|each|for|skipIf|runIf)\b|\[["']|$)/;

export const isTest = (node: Node): boolean =>
  node.type === "call_expression" &&
  node.field !== "function" &&
  DECLARES.test(node.child("function")?.text ?? "");

function titleOf(test: Node): string {
  const [first] = test.child("arguments")?.parts ?? [];
  if (!first || /function|object/.test(first.type)) return "";
  return /^(template_)?string$/.test(first.type) ? unescaped(first.text.slice(1, -1)) : first.text;
}

export function tests(root: Node): TestCase[] {
  const mayAssert = assertingIn(root, assertions);
  return [...root.walk(({ parent }) => parent !== null && isTest(parent))]
    .filter(isTest)
    .map((node) => ({
      node,
      title: titleOf(node),
      asserts: mayAssert(node),
    }));
}
