import type { Import } from "../language.ts";
import type { Node } from "../node.ts";

export function importsOf(root: Node): Import[] {
  return [...root.walk()]
    .filter(({ type }) => /^(future_)?import(_from)?_statement$/.test(type))
    .flatMap((node) => {
      const from = node.type.startsWith("future") ? "__future__" : node.child("module_name")?.text;
      return node.parts
        .filter(({ field }) => field !== "module_name")
        .map((it): Import => {
          const path = (it.child("name") ?? it).text;
          const name = it.child("alias")?.text ?? path;
          return { name, module: from ?? path, member: from === undefined ? "" : path, node };
        });
    });
}
