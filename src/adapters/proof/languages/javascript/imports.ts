import type { Import } from "../language.ts";
import type { Node } from "../node.ts";

/** What a file takes from other modules, by `import` or by a `require` that it gives a name to. */
export function importsOf(root: Node): Import[] {
  return [...root.walk()].flatMap((node) => {
    if (node.type === "import_statement") return imported(node);
    return /^(lexical|variable)_declaration$/.test(node.type) ? required(node) : [];
  });
}

const unquoted = (node: Node | undefined): string => node?.text.slice(1, -1) ?? "";

function imported(node: Node): Import[] {
  const module = unquoted([...node.walk()].findLast(({ field }) => field === "source"));
  const names = [...node.walk(({ parent }) => parent?.type === "import_specifier")].flatMap(
    (it) => {
      if (it.type === "identifier") return { name: it.text, member: "" };
      const member = it.type === "import_specifier" ? it.child("name")?.text : undefined;
      if (member === undefined) return [];
      return {
        name: it.child("alias")?.text ?? member,
        member: member === "default" ? "" : member,
      };
    },
  );
  const all = names.length > 0 ? names : [{ name: "", member: "" }];
  return all.map((it) => ({ ...it, module, node }));
}

/** Nothing, unless the declaration does no more than import. */
function required(node: Node): Import[] {
  const each = node.parts.map((declarator): Import[] => {
    const [target, value] = [declarator.child("name"), declarator.child("value")];
    const member = value?.child("property")?.text ?? "";
    const call = member ? value?.child("object") : value;
    const [path] = call?.child("arguments")?.parts ?? [];
    if (!target || call?.child("function")?.text !== "require" || path?.type !== "string")
      return [];
    const module = unquoted(path);
    if (target.type === "identifier") return [{ name: target.text, member, module, node }];
    const isPlain = (it: Node): boolean =>
      /^(shorthand\w+|identifier)$/.test((it.child("value") ?? it).type);
    if (member || target.type !== "object_pattern" || !target.parts.every(isPlain)) return [];
    return target.parts.map((it) => ({
      name: (it.child("value") ?? it).text,
      member: (it.child("key") ?? it).text,
      module,
      node,
    }));
  });
  return each.every(({ length }) => length > 0) ? each.flat() : [];
}
