import type { Edit } from "../edits.ts";
import { configKind, isCode, kindOf } from "../findings/kinds.ts";

const MORE_CODE =
  /\.(h|hh|hpp|cxx|m|scala|clj|lua|pl|pm|dart|zig|hs|ml|erl|fs|r|jl|bash|zsh|sql|mm|cu|pyx|groovy|vb|cljs|cljc|elm|gleam|nim|cr|sol|astro|ps1|fish|awk|tcl|el|rkt|f90)$/i;

/** Nobody tests these. */
export const NOT_THE_PRODUCT =
  /^(docs?|examples?|samples?|bench(es|marks?)?)\/|(^|\/)(vendor|third_party|node_modules|dist)\/|\.(min\.js|d\.[cm]?ts|(config|stories)\.[cm]?[jt]sx?)$|^setup\.py$/;

const GENERATED = /@generated|generated\b.*\bdo not edit/i;

export function isSource(path: string, text: string): boolean {
  return isCode(path) || MORE_CODE.test(path) || text.startsWith("#!");
}

/** Whether it is code that somebody wrote for the product, and that is still there. */
export function isProductCode({ path, before, after, isLink }: Edit): boolean {
  if (after === null || isLink || NOT_THE_PRODUCT.test(path) || configKind(path)) return false;
  const isGenerated = [before ?? after, after].every((it) => GENERATED.test(it.slice(0, 500)));
  return isSource(path, after) && !isGenerated && kindOf(path) !== "fixture";
}
