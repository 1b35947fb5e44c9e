import type { Import } from "../language.ts";
import type { Node } from "../node.ts";

export function importsOf(root: Node): Import[] {
  return [...root.walk()]
    .filter(({ type }) => type === "use_declaration")
    .flatMap((node) =>
      pathsOf(node.child("argument"), []).map(({ path, alias }) => {
        const member = path.at(-1) ?? "";
        return { name: alias ?? member, module: path.slice(0, -1).join("::"), member, node };
      }),
    );
}

function pathsOf(node: Node | undefined, under: string[]): { path: string[]; alias?: string }[] {
  if (!node) return [];
  const within = (it: Node | undefined): string[] => [...under, ...(it?.text.split("::") ?? [])];
  if (node.type === "use_list") return node.parts.flatMap((it) => pathsOf(it, under));
  if (node.type === "scoped_use_list")
    return pathsOf(node.child("list"), within(node.child("path")));
  const alias = node.child("alias")?.text;
  if (alias) return [{ path: within(node.child("path")), alias }];
  return [{ path: node.type === "self" ? under : within(node) }];
}
