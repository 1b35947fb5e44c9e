import { type Document, isAlias, isMap, isScalar, isSeq, LineCounter, parseDocument } from "yaml";

/** YAML or JSON with its lines kept. Every scalar is text, so `no`, `null` and `1` can be names. */
export interface Item {
  readonly line: number;
  readonly text?: string;
  readonly list?: readonly Item[];
  /** In order, with any key that is repeated. An entry's line is its key's. */
  readonly entries?: readonly (readonly [string, Item])[];
}

export type Complain = (line: number, message: string) => void;

const MAX_ITEMS = 50_000;
const MAX_DEPTH = 12;

/** Null if the text is not YAML, which `complain` has then heard. */
export function readTree(source: string, complain: Complain): Item | null {
  const lineCounter = new LineCounter();
  const options = { lineCounter, schema: "failsafe", uniqueKeys: false, prettyErrors: false };
  let document: Document;
  try {
    document = parseDocument(source, options);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    complain(1, "it is nested too deeply");
    return null;
  }
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
  if (document.errors.length > 0) {
    const tabs = document.errors.filter(({ code }) => code === "TAB_AS_INDENT");
    for (const { pos, message } of (tabs.length > 0 ? tabs : document.errors).slice(0, 5))
      complain(lineAt(pos[0]), `not valid YAML or JSON: ${message}`);
    return null;
  }

  let room = MAX_ITEMS;
  const read = (node: unknown, line: number, depth: number): Item => {
    if (--room < 0 || depth > MAX_DEPTH) return { line };
    if (isAlias(node)) return read(node.resolve(document), line, depth + 1);
    const at = (it: unknown): number =>
      isScalar(it) || isMap(it) || isSeq(it) ? lineAt(it.range?.[0]) : line;
    if (isSeq(node)) return { line, list: node.items.map((it) => read(it, at(it), depth + 1)) };
    if (!isMap(node)) return { line, text: isScalar(node) ? String(node.value ?? "").trim() : "" };
    const entries = node.items.map(
      ({ key, value }) =>
        [read(key, line, depth + 1).text ?? "", read(value, at(key), depth + 1)] as const,
    );
    return { line, entries };
  };
  const tree = read(document.contents, 1, 0);
  if (room < 0) complain(1, "it is too large");
  return room < 0 ? null : tree;
}

/** A map's values by key, without the empty ones. Keys that are not `known` are complained of. */
export function settingsOf<Key extends string>(
  item: Item,
  known: readonly Key[],
  complain: Complain,
): Partial<Record<Key, Item>> {
  const found: Partial<Record<Key, Item>> = {};
  for (const [written, value] of item.entries ?? []) {
    const key = known.find((it) => it === written.toLowerCase());
    if (!key)
      complain(value.line, `unknown key "${written}". The keys here are ${known.join(", ")}`);
    else if (found[key]) complain(value.line, `"${written}" is given twice`);
    else if (!/^(|~|null)$/.test(value.text ?? "-")) found[key] = value;
  }
  return found;
}

/** The members of a map by their keys, or of a list by their `name`s. */
export function named(item: Item, complain: Complain): (readonly [string, Item])[] {
  if (!item.list) return [...(item.entries ?? [])];
  return item.list.flatMap(({ line, entries = [] }) => {
    const name = entries.find(([key]) => key === "name")?.[1].text;
    if (entries.length === 1 && entries[0]) return [entries[0]];
    if (name)
      return [[name, { line, entries: entries.filter(([key]) => key !== "name") }] as const];
    complain(line, "each item of this list needs a `name`, and its type or its fields");
    return [];
  });
}
