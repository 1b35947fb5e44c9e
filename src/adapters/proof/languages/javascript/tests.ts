import { assertingIn } from "../asserting.ts";
import type { TestCase } from "../language.ts";
import type { Node } from "../node.ts";
import { assertions } from "./assertions.ts";

const DECLARES = /^(it|test|specify|Deno\.test)(\.(only|skip|concurrent|serial|each|for)\b|$)/;

const isTest = (node: Node): boolean =>
  node.type === "call_expression" &&
  node.field !== "function" &&
  DECLARES.test(node.child("function")?.text ?? "");

export function tests(root: Node): TestCase[] {
  const mayAssert = assertingIn(root, assertions);
  return [...root.walk(({ parent }) => parent !== null && isTest(parent))]
    .filter(isTest)
    .map((node) => ({
      node,
      title: node.child("arguments")?.parts[0]?.text.slice(1, -1) ?? "",
      asserts: mayAssert(node),
    }));
}
