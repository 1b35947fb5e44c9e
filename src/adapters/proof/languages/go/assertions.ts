import { ASSERTING_NAME, type Assertions, holdsAlways } from "../asserting.ts";
import type { Node } from "../node.ts";

/** The comment that says what an example must print. */
export const OUTPUT = /^\/[/*]\s*(unordered )?output:/i;

/** What a test can do with its `t` that fails nothing. */
const PLAIN =
  /^(Run|Parallel|Helper|Logf?|Skip(f|Now)?|Cleanup|TempDir|Setenv|Name|Context|Add|Fuzz)$/;

/** Whether a function around it has a parameter of this name from the `testing` package. */
function isContext(name: Node): boolean {
  const declares = (it: Node): boolean =>
    it.child("name")?.text === name.text && /\btesting\./.test(it.child("type")?.text ?? "");
  return !!name.closest((it) => it.child("parameters")?.parts.some(declares) ?? false);
}

export const assertions: Assertions = {
  isAssertion(node) {
    if (node.isComment) return OUTPUT.test(node.text);
    if (node.type === "call_expression") {
      const callee = node.child("function");
      const name = (callee?.child("field") ?? callee)?.text ?? "";
      return ASSERTING_NAME.test(name) || /^(panic|Fatal\w*|Panic\w*)$/.test(name);
    }
    if (node.type !== "identifier" || node.field === "name") return false;
    return !PLAIN.test(node.parent?.child("field")?.text ?? "") && isContext(node);
  },
  isAlwaysTrue(node) {
    const callee = node.type === "call_expression" ? node.child("function") : undefined;
    if (!/^(assert|require)$/.test(callee?.child("operand")?.text ?? "")) return false;
    const given = node.child("arguments")?.parts.slice(1) ?? [];
    return holdsAlways(
      callee?.child("field")?.text ?? "",
      given.map(({ text }) => text),
    );
  },
  helpers: (root) =>
    root.parts.flatMap((node): [string, Node][] => {
      const name = node.child("name");
      return name ? [[name.text, node]] : [];
    }),
};
