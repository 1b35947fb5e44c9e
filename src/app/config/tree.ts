import { isRecord, own } from "../../kernel/record.ts";

/** Config as it is written, before it is checked. */
export type Tree = Readonly<Record<string, unknown>>;

/** Maps merge by key. Lists and values replace. An empty value leaves what is under it. */
export function merge(under: Tree, over: Tree): Tree {
  const merged = Object.entries(over)
    .filter(([, value]) => value !== null && value !== undefined && value !== "")
    .map(([key, value]) => {
      const below = under[key];
      return [key, isRecord(value) ? merge(isRecord(below) ? below : {}, value) : value];
    });
  return { ...under, ...Object.fromEntries(merged) };
}

export function nest(path: readonly string[], value: unknown): Tree {
  return path.reduceRight((inner, key) => ({ [key]: inner }), value) as Tree;
}

export function valueAt(tree: unknown, path: readonly string[]): unknown {
  return path.reduce((value, key) => (isRecord(value) ? own(value, key) : undefined), tree);
}

export function leaves(tree: Tree, under: readonly string[] = []): [string[], unknown][] {
  return Object.entries(tree).flatMap(([key, value]): [string[], unknown][] =>
    isRecord(value) ? leaves(value, [...under, key]) : [[[...under, key], value]],
  );
}
