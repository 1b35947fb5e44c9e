import { ASSERTING_NAME, type Assertions, HELPER_MODULE, holdsAlways } from "../asserting.ts";
import type { Node } from "../node.ts";
import { importsOf } from "./imports.ts";

const EXPECTS = /^(raises|warns|deprecated_call|RaisesGroup|\w*match_lines\w*|testmod)$/;

const RUNNERS = /^(pytest|unittest)\b/;

function isTrue(it: Node | undefined): boolean {
  if (!it) return false;
  const { type, parts } = it;
  const operator = it.children.find(({ isNamed }) => !isNamed)?.type;
  if (type === "parenthesized_expression") return isTrue(parts[0]);
  if (type === "tuple" || type === "list") return parts.some((part) => part.type !== "list_splat");
  if (type === "lambda" || type === "generator_expression") return true;
  if (type === "boolean_operator")
    return operator === "or" ? parts.some(isTrue) : parts.every(isTrue);
  if (type === "not_operator") return parts[0]?.type === "false";
  const operands = parts.map(({ text }) => text);
  if (type !== "comparison_operator") return holdsAlways("assert", [it.text]);
  return (
    parts.length === 2 && (operator === "==" || operator === "is") && holdsAlways("equal", operands)
  );
}

/** A fixture, or a method that the class inherits, is not in the file to be read. */
function callsUnknown(call: Node, callee: Node): boolean {
  const given = call.closest(({ type }) => type === "function_definition")?.child("parameters");
  const names = given?.parts.map((it) => (it.child("name") ?? it.parts[0] ?? it).text) ?? [];
  const object = callee.child("object")?.text ?? "";
  const isHandedTest = call.child("arguments")?.parts.some(({ text }) => text === "self");
  return names.includes(callee.text) || /^(self|super\(\))$/.test(object) || !!isHandedTest;
}

export const assertions: Assertions = {
  isAssertion(node) {
    if (node.type === "assert_statement" || node.type === "raise_statement") return true;
    const callee = node.type === "call" ? node.child("function") : undefined;
    if (!callee) return false;
    const name = (callee.child("attribute") ?? callee).text;
    return ASSERTING_NAME.test(name) || EXPECTS.test(name) || callsUnknown(node, callee);
  },
  isAlwaysTrue(node) {
    if (node.type === "assert_statement") return isTrue(node.parts[0]);
    const name =
      node.type === "call" ? node.child("function")?.child("attribute")?.text : undefined;
    if (!name?.startsWith("assert")) return false;
    const given = node.child("arguments")?.parts ?? [];
    return name === "assertTrue"
      ? isTrue(given[0])
      : holdsAlways(
          name,
          given.map(({ text }) => text),
        );
  },
  helpers: (root) => [
    ...importsOf(root)
      .filter(
        ({ module, member }) => HELPER_MODULE.test(`${module} ${member}`) && !RUNNERS.test(module),
      )
      .map(({ name }): [string, true] => [name.split(".")[0] ?? name, true]),
    ...[...root.walk()]
      .filter(({ type }) => type === "function_definition" || type === "class_definition")
      .map((node): [string, Node] => [node.child("name")?.text ?? "", node]),
  ],
};
