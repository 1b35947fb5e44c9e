import { ASSERTING_NAME, type Assertions, HELPER_MODULE, holdsAlways } from "../asserting.ts";
import type { Node } from "../node.ts";
import { importsOf } from "./imports.ts";

/** Any other macro may assert. */
const PLAIN = /^(e?print(ln)?|format|write(ln)?|vec|dbg|matches|concat|stringify|include_\w+|env)$/;

export const assertions: Assertions = {
  isAssertion(node) {
    if (node.type === "try_expression") return true;
    if (node.type === "macro_invocation") return !PLAIN.test(node.child("macro")?.text ?? "");
    if (node.field === "return_type") return node.text.includes("Result");
    if (node.field === "path") return HELPER_MODULE.test(node.text);
    if (!node.type.endsWith("identifier")) return false;
    const isCalled = node.field === "function" || node.parent?.field === "function";
    return /^unwrap(_err)?$/.test(node.text) || (isCalled && ASSERTING_NAME.test(node.text));
  },
  isAlwaysTrue(node) {
    if (node.type !== "macro_invocation") return false;
    const given = node.parts.at(-1)?.text.slice(1, -1) ?? "";
    return holdsAlways(
      node.child("macro")?.text ?? "",
      given.split(",").map((it) => it.trim()),
    );
  },
  helpers: (root) => [
    ...importsOf(root)
      .filter(({ module }) => HELPER_MODULE.test(module))
      .map(({ name }): [string, true] => [name, true]),
    ...[...root.walk()]
      .filter(({ type }) => type === "function_item")
      .map((node): [string, Node] => [node.child("name")?.text ?? "", node]),
  ],
};
