import type { Code } from "../languages/all.ts";
import { wordsOf } from "../languages/names.ts";
import type { Node } from "../languages/node.ts";
import type { ChangedFile } from "./changed.ts";
import type { ParsedFile } from "./hunks.ts";

// Edits with no code in them to break, which can still change what the product does: where a name
// comes from, what a module offers or loads, and the order of an enum.

/** What a file says of one name. */
interface Wire {
  readonly name: string;
  readonly target: string;
  readonly node: Node;
  /** An import that is dropped is only tidying. An export or a loaded module is not. */
  readonly is: "used" | "offered" | "loaded";
}

export interface Rewired {
  /** In the old file: what is gone, or now leads elsewhere. */
  readonly lost: readonly Node[];
  /** In the new file: what loads a module only for its effects. */
  readonly loaded: readonly Node[];
}

export function rewired(file: ParsedFile, all: readonly ChangedFile[]): Rewired {
  const { was, now } = file;
  const [old, current] = [wiresOf(was, file.movedFrom ?? file.path), wiresOf(now, file.path)];
  const keyOf = ({ is, name }: Wire): string => `${is} ${name}`;
  const targets = new Map<string, string[]>();
  for (const it of current) targets.set(keyOf(it), [...(targets.get(keyOf(it)) ?? []), it.target]);
  const lost = old.filter((wire) => {
    const leadsTo = targets.get(keyOf(wire));
    if (leadsTo?.includes(wire.target) || (!leadsTo && wire.is === "used")) return false;
    return !leadsTo || !all.some((other) => other.path !== file.path && hasLeft(wire, other));
  });
  const known = new Set(old.map(keyOf));
  const loaded = current.filter((it) => it.is === "loaded" && !known.has(keyOf(it)));
  return { lost: lost.map(({ node }) => node), loaded: loaded.map(({ node }) => node) };
}

/** An import has to follow a name that the change takes out of its file, or a file that it moves. */
function hasLeft({ name, target }: Wire, { path, movedFrom, before, after }: ChangedFile): boolean {
  const place = (movedFrom ?? path).replace(/(\/(index|__init__|mod))?\.\w+$|\/[^/]+\.go$/, "");
  if (!wordsOf(target).has(place.split("/").at(-1) ?? "")) return false;
  return movedFrom !== undefined || (wordsOf(before).has(name) && !wordsOf(after).has(name));
}

function wiresOf({ root, language: { syntax } }: Code, path: string): Wire[] {
  const imports = syntax.imports(root).flatMap(({ name, module, member, node }): Wire[] => {
    if (node.text.startsWith("import type ")) return [];
    const target = `${syntax.moduleOf(module, path)} ${member}`;
    if (/^_?$/.test(name)) return [{ name: target, target, node, is: "loaded" }];
    const isOffered = path.endsWith("__init__.py") || node.text.startsWith("pub use");
    return [{ name, target, node, is: isOffered ? "offered" : "used" }];
  });
  const offered = (node: Node, name: string, target = ""): Wire => ({
    ...{ name, target, node, is: "offered" },
  });
  const others = root.parts.flatMap((statement): Wire[] => {
    const { type, text } = statement;
    const having = (wanted: RegExp): Node[] =>
      [...statement.walk()].filter((it) => wanted.test(it.type));
    if (type === "enum_item") return orderOf(statement, having(/^enum_variant$/));
    if (text.startsWith("__all__"))
      return having(/^string_content$/).map((it) => offered(it, it.text));
    if (/^module\.exports = \{[\w\s,]*\}/.test(text))
      return having(/^shorthand_property_identifier$/).map((it) => offered(it, it.text));
    if (type !== "export_statement" || !/^export [*{]/.test(text)) return [];
    const source = statement.child("source")?.text.slice(1, -1);
    const from = source ? syntax.moduleOf(source, path) : "";
    if (text.startsWith("export *")) return [offered(statement, `* ${from}`)];
    return having(/^export_specifier$/).map((it) =>
      offered(it, it.parts.at(-1)?.text ?? "", `${from} ${it.parts[0]?.text}`),
    );
  });
  return [...imports, ...others];
}

/** Rust numbers and compares an enum's variants by their order. One that gains a variant counts as another enum. */
function orderOf(node: Node, variants: readonly Node[]): Wire[] {
  return variants.map((it, index) => ({
    name: `${node.child("name")?.text} of ${variants.length}: ${it.child("name")?.text}`,
    ...{ target: it.child("value")?.text ?? String(index), node: it, is: "used" },
  }));
}
