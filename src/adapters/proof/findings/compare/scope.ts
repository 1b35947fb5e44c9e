import type { Import } from "../../languages/syntax.ts";
import { holds, isBeside, type Outline, type Piece } from "./outline.ts";

/** The statement that gives a name its value, for the code of `user`. */
export function definitionOf(name: string, user: Piece): Piece | undefined {
  // A plain statement runs in its turn. The rest run once the whole file has been read.
  const isInTurn = user.role === "support" && !user.shape.key.includes('function"');
  return named(user.file, name)
    .filter((it) => isBeside(user, it) && !(isInTurn && it.node.start >= user.node.start))
    .sort((a, b) => a.around.length - b.around.length)
    .at(-1);
}

export function named({ pieces }: Outline, name: string): Piece[] {
  return pieces.filter((it) => it.name === name);
}

/** Those of the innermost function or module that has any. A fallback gives a name two. */
export function importsOf(name: string, { file, node }: Piece): Import[] {
  const visible = file.imports.flatMap((it) => {
    if (it.name !== name || pathOf(it, file) === "") return [];
    const scope = it.node.closest(({ type }) => /function|^mod_item$/.test(type));
    return !scope || holds(scope, node) || holds(node, scope)
      ? { it, depth: scope?.start ?? -1 }
      : [];
  });
  const deepest = Math.max(...visible.map(({ depth }) => depth));
  return visible.flatMap(({ it, depth }) => (depth === deepest ? it : []));
}

/** What an import leads to, however it is written. Empty for what a runner also offers as a global. */
export function pathOf({ name, module, member }: Import, { syntax, path }: Outline): string {
  const from = syntax.moduleOf(module, path);
  if (from === "") return member === name || module === "" ? "" : member;
  return member === "" ? from : `${from}.${member}`;
}
