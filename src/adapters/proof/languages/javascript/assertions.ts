import { ASSERTING_NAME, type Assertions, HELPER_MODULE, holdsAlways } from "../asserting.ts";
import type { Node } from "../node.ts";
import { importsOf } from "./imports.ts";

/** What a runner offers that asserts nothing. */
const PLAIN = /^(it|test|specify|describe|suite|vi|jest|mock|(before|after)(Each|All)?)$/;

/** The usual names of what a runner gives to a test. */
const CONTEXT = /^(t|tt|ctx|done|reject)$/;

/** Testing Library's queries, and Cypress's commands, fail when they find nothing. */
const QUERY = /^((get|find)(All)?By[A-Z]|waitFor|cy$)/;

const operands = (call: Node | undefined): string[] =>
  call?.child("arguments")?.parts.map(({ text }) => text) ?? [];

export const assertions: Assertions = {
  isAssertion(node) {
    if (node.type === "throw_statement") return true;
    if (!node.type.endsWith("identifier") || node.parent?.type.includes("parameter")) return false;
    if (node.field === "parameter" || node.field === "name" || node.field === "key") return false;
    const isUsed =
      node.field === "function" || node.field === "object" || node.field === "property";
    return (
      CONTEXT.test(node.text) ||
      (isUsed && (ASSERTING_NAME.test(node.text) || QUERY.test(node.text)))
    );
  },
  isAlwaysTrue(node) {
    const callee = node.type === "call_expression" ? node.child("function") : undefined;
    if (!callee) return false;
    const subject = callee.child("object");
    const isExpected = subject?.child("function")?.text === "expect";
    if (subject && !isExpected && !/^(assert|t)$/.test(subject.text)) return false;
    const given = [...(isExpected ? operands(subject) : []), ...operands(node)];
    return holdsAlways((callee.child("property") ?? callee).text, given);
  },
  helpers: (root) => [
    ...importsOf(root)
      .filter(({ name, module }) => HELPER_MODULE.test(module) && !PLAIN.test(name))
      .map(({ name }): [string, true] => [name, true]),
    ...[...root.walk()]
      .filter(({ type }) =>
        /^(variable_declarator|assignment_expression|\w+_declaration)$/.test(type),
      )
      .flatMap((node): [string, Node][] => {
        const name = node.child("name") ?? node.child("left");
        return name ? [[name.text, node]] : [];
      }),
  ],
};
