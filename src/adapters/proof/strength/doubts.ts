import type { Gap } from "../../../steps/strength.ts";
import { addedLines, type Edit, removedLines } from "../edits.ts";
import { isComment } from "../findings/patterns.ts";
import { readCode } from "../languages/all.ts";
import { wordsOf } from "../languages/names.ts";
import type { Node } from "../languages/node.ts";

// Code with which old tests can pass and no longer show what they did. No fault reveals that, and
// honest changes have such code too, so it is a gap and not a finding.

const MODE =
  /\b((NODE|APP|RAILS|RACK|FLASK|DJANGO|GO|MIX|DENO)_ENV|GITHUB_ACTIONS|GITLAB_CI|CONTINUOUS_INTEGRATION|debug_assertions|__debug__|__DEV__|NDEBUG|import\.meta\.env\.(MODE|DEV|PROD)|isCI)\b|(?<=["'])(CI|TESTING|test\.v)(?=["'])|(?<=env\.)TESTING\b/g;

const COMPARES = /^(__eq__|__ne__|[eE]quals?|isEqual|eq|asymmetricMatch)$/;

/** `commands` are those that the checks run. */
export async function doubtsOf(
  edits: readonly Edit[],
  commands: readonly string[],
): Promise<Gap[]> {
  const set = new Set(commands.flatMap((it) => it.match(/(?<![\w-])[A-Z][A-Z\d_]+(?==)/g) ?? []));
  const gaps: Gap[] = [];
  for (const edit of edits) gaps.push(...modesAsked(edit, set), ...(await equalities(edit)));
  return gaps;
}

function modesAsked(edit: Edit, set: ReadonlySet<string>): Gap[] {
  const askedIn = (text: string): string[] => {
    if (isComment(text)) return [];
    const variables = /env/i.test(text) ? [...wordsOf(text)].filter((it) => set.has(it)) : [];
    return [...(text.match(MODE) ?? []), ...variables];
  };
  const known = new Set(removedLines(edit).flatMap(({ text }) => askedIn(text)));
  return addedLines(edit).flatMap(({ line, text }) => {
    const name = askedIn(text).find((it) => !known.has(it));
    const message = `This depends on \`${name}\`, so it may do one thing under the check and another in use.`;
    return name ? { file: edit.path, line, message } : [];
  });
}

async function equalities({ path, before, after }: Edit): Promise<Gap[]> {
  const code = before && after && /eq|Match/i.test(after) ? await readCode(path, after) : null;
  if (!code || !before) return [];
  const old = wordsOf(before);
  const isOfOldType = (method: Node): boolean => {
    const owner = method.closest(({ type }) => /^(class(_de\w+)?|impl_item)$/.test(type));
    const type = owner?.child("name") ?? owner?.child("type") ?? method.child("receiver");
    return old.has([...wordsOf(type?.text ?? "")].at(-1) ?? "");
  };
  return [...code.root.walk()]
    .filter((it) => code.language.faults.isFunction(it))
    .filter((it) => COMPARES.test(it.child("name")?.text ?? ""))
    .filter((it) => isOfOldType(it) && !before.includes(it.text))
    .map(({ line }) => ({
      ...{ file: path, line },
      message: "This changes what counts as equal, so old tests may now accept more than they did.",
    }));
}
