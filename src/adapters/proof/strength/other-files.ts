import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../../../kernel/record.ts";
import type { Edit } from "../edits.ts";
import { configKind, instructs, kindOf } from "../findings/kinds.ts";
import { parseJson } from "../findings/manifests.ts";
import { isProductCode, isSource, NOT_THE_PRODUCT } from "./product.ts";

// The files of a change that are part of the product, but have no code of their own to break:
// data and templates, deleted or generated code, and what it imports from an unusual place.

/** Past this, the rest are taken to be the product without asking. */
const MAX_SEARCHES = 100;

const FOR_PEOPLE_OR_TOOLS =
  /(^|\/)(\.|(README|CHANGE(LOG|S)|HISTORY|NEWS|LICEN[CS]E|NOTICE|CONTRIBUTING|AUTHORS)\b)|(^|\/)([\w.-]*[.-]lock(b|\.\w+)?|npm-shrinkwrap\.json|go\.(mod|sum|work)|(Cargo|pyproject)\.toml|(requirements|constraints)[^/]*\.txt|py\.typed)$|\.(d\.[cm]?ts|pyi|(config|stories)\.[cm]?[jt]sx?)$/;

const PAGE = /\.(mdx?|rst|adoc)$/;

const OF_THE_PRODUCT =
  /(^|\/)(src|lib|app|templates|views|locales|i18n|migrations|config|public|static)\//;

/** They say which file a package's users get. */
const ENTRY_POINTS = ["main", "module", "exports", "imports", "bin", "type"];

/** `isNamed` says whether the product's code has a match for an extended regular expression. */
export async function otherFiles<E extends Edit>(
  edits: readonly E[],
  isNamed: (pattern: string) => Promise<boolean>,
): Promise<E[]> {
  const found: E[] = [];
  let searches = 0;
  for (const edit of edits) {
    const sign = signOf(edit);
    const isProduct =
      typeof sign === "string" ? ++searches > MAX_SEARCHES || (await isNamed(sign)) : sign;
    if (isProduct) found.push(edit);
  }
  return found;
}

/** Whether it is such a file, or else what the product's code would have in it if it were. */
function signOf(edit: Edit): boolean | string {
  const { path, before, after } = edit;
  if (isProductCode(edit) || FOR_PEOPLE_OR_TOOLS.test(path)) return false;
  if (configKind(path) || instructs(path) || kindOf(path) === "test") return false;
  const isApart = NOT_THE_PRODUCT.test(path) || kindOf(path) === "fixture";
  if (posix.basename(path) === "package.json") return !isApart && movesEntry(edit);
  const quoted = (it: string): string => it.replace(/[^\w/-]/g, ".");
  const { dir, base, name } = posix.parse(path);
  const folder = quoted(posix.basename(dir));
  if (isApart) return `${folder}[/.]${quoted(name)}(\\.[a-z]+)?(["'\`]| import)`;
  if (isSource(path, after ?? before ?? "")) return true;
  if (OF_THE_PRODUCT.test(path) && !PAGE.test(path)) return true;
  const ofFile = `${quoted(base)}["'\`]|go:embed .*${quoted(base)}`;
  if (!dir || /^(src|lib|app)$/.test(folder)) return ofFile;
  return `${ofFile}|["'\`/]${folder}/([$%{*"'\`])|[/(,] ?["']${folder}["']|go:embed .*${folder}`;
}

function movesEntry({ before, after }: Edit): boolean {
  if (before === null || after === null) return false;
  const [was, now] = [parseJson(before), parseJson(after)];
  const keeps = (old: unknown, current: unknown): boolean =>
    isRecord(old) && isRecord(current)
      ? Object.keys(old).every((key) => keeps(old[key], current[key]))
      : isDeepStrictEqual(old, current);
  // A first `exports` hides all that it does not list.
  const matters = (key: string): boolean => key in was || key === "exports";
  return ENTRY_POINTS.some((key) => matters(key) && !keeps(was[key], now[key]));
}
