import { isRecord } from "../../kernel/record.ts";
import { ruleOf } from "./free.ts";
import { type Config, schemasAlong, settingPaths } from "./schema.ts";
import { merge, nest, type Tree, valueAt } from "./tree.ts";

/** What these govern is not any one repository's, so they are never read from one. */
export const OWN_ONLY = ["keep_awake", "keep_logs", "linear", "notify", "operator", "slack"];

export interface Sorted {
  /** What takes effect with no approval. */
  readonly free: Tree;
  readonly widening: readonly [path: string[], value: unknown][];
}

/** Sorts a repository's settings. `own` is the config without them, and `wanted` with them. */
export function sortByReach(tree: Tree, configs: { own: Config; wanted: Config }): Sorted {
  let free: Tree = {};
  const widening: [string[], unknown][] = [];
  function visit(value: unknown, path: string[]): void {
    const own = valueAt(configs.own, path);
    const rule = schemasAlong(path).map(ruleOf).find(Boolean);
    if (rule?.(valueAt(configs.wanted, path), own)) free = merge(free, nest(path, value));
    else if (!isRecord(value) || (Object.keys(value).length === 0 && !own && isGuarded(path)))
      widening.push([path, value]);
    else for (const [key, inner] of Object.entries(value)) visit(inner, [...path, key]);
  }
  visit(merge({}, tree), []);
  return { free, widening };
}

/** An empty map says something only where nothing under it is free: `api: {}` chooses a driver. */
function isGuarded(path: readonly string[]): boolean {
  return path.length > 1 && !settingPaths(path).some((it) => schemasAlong(it).some(ruleOf));
}
