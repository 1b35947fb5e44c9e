import type { Git } from "../git/git.ts";
import type { Edit, StoredEdit } from "./edits.ts";
import { kindOf } from "./findings/kinds.ts";
import { parsed, parsedSource } from "./findings/parsed.ts";
import type { Code } from "./languages/all.ts";
import { definedBy, definitionsIn, wordsOf } from "./languages/names.ts";
import type { Node } from "./languages/node.ts";
import { replace, spliced } from "./languages/splice.ts";
import type { Import } from "./languages/syntax.ts";
import { isProductCode } from "./strength/product.ts";

// A test has to follow a definition that is moved or renamed. The base's tests are made to follow it
// too, so that only what else was done to them is judged, and so that they can run on the new code.

/** The edits, with the base's side of each test following what has moved. */
export async function followMoves(
  git: Git,
  edits: readonly StoredEdit[],
  aids: ReadonlySet<string>,
): Promise<StoredEdit[]> {
  const all: StoredEdit[] = [];
  for (const edit of edits) {
    const before = await followed(edit, edits, aids);
    if (before === null) {
      all.push(edit);
      continue;
    }
    const id = await git.run(["hash-object", "-w", "--stdin"], before);
    const entry = edit.entries.before.replace(/\w+$/, id);
    all.push({ ...edit, before, entries: { ...edit.entries, before: entry } });
  }
  return all;
}

/** The base's text of a test with the new places and names in it. Null if it has nothing to follow. */
export async function followed(
  test: Edit,
  edits: readonly Edit[],
  aids: ReadonlySet<string>,
): Promise<string | null> {
  if (kindOf(test.path) !== "test" || !test.before || !test.after) return null;
  const { was, now } = await parsed(test);
  if (!was || !now || was.hasError || now.hasError) return null;
  const { imports, moduleOf, moduleAt } = was.language.syntax;
  const sources = edits.filter(({ path }) => kindOf(path) === "source");
  const editOf = ({ module }: Import): Edit | undefined =>
    sources.find(({ path }) => moduleAt?.(path) === moduleOf(module, test.path));
  const [old, current] = [imports(was.root), imports(now.root)];
  const words = wordsOf(test.before);

  const successors = new Map<Import, Import>();
  for (const lost of old.filter((it) => !current.some((other) => isSame(it, other)))) {
    for (const gained of current.filter(({ name }) => name === lost.name || !words.has(name))) {
      const [from, to] = [editOf(lost), editOf(gained)];
      if (!from || !to || !isProductCode(to)) continue;
      const isWhole = from.after === null && to.before === null && from.before === to.after;
      // What else is in a fake or a factory may be what the tests expect.
      const hasMoved = isWhole
        ? lost.member === gained.member
        : !aids.has(from.path) && (await isSameDefinition(from, lost.member, to, gained.member));
      if (hasMoved) successors.set(lost, gained);
    }
  }
  if (successors.size === 0) return null;

  // The statements that held them give way to those that now bring the same things, and no others in use.
  const stale = new Set([...successors.keys()].map(({ node }) => node));
  const wanted = old
    .filter(({ node }) => stale.has(node))
    .map((it) => successors.get(it) ?? current.find((other) => isSame(it, other)));
  const fresh = new Set(wanted.flatMap((it) => it?.node ?? []));
  const extra = current.filter((it) => fresh.has(it.node) && !wanted.includes(it));
  if (wanted.includes(undefined) || extra.some(({ name }) => words.has(name))) return null;
  if ([...stale].some(({ parent }) => parent !== was.root)) return null;

  const names = new Map([...successors].map(([lost, gained]) => [lost.name, gained.name]));
  const statements = [...fresh].map(({ text }) => text).join("\n");
  return spliced(test.before, [
    ...[...stale].map((node, index) => replace(node, index === 0 ? statements : "")),
    ...[...was.root.walk((it) => stale.has(it))].flatMap((it) => {
      const name = it.type === "identifier" && names.get(it.text);
      return name ? replace(it, name) : [];
    }),
  ]);
}

const isSame = (a: Import, b: Import): boolean =>
  a.name === b.name && a.module === b.module && a.member === b.member;

/** Whether a definition has left one file and is new in another or the same, with nothing but its name altered. */
async function isSameDefinition(
  from: Edit,
  name: string,
  to: Edit,
  newName: string,
): Promise<boolean> {
  const [source, target] = [await parsedSource(from), await parsedSource(to)];
  const find = (code: Code | null, wanted: string): Node[] =>
    code ? definitionsIn(code).filter((it) => definedBy(it) === wanted) : [];
  if (!name || find(source.now, name).length + find(target.was, newName).length > 0) return false;
  const texts = (nodes: readonly Node[]): string => nodes.map(({ text }) => text).join("\n");
  const old = texts(find(source.was, name));
  const renamed = old.replace(/[\w$]+/g, (word) => (word === name ? newName : word));
  return old !== "" && renamed === texts(find(target.now, newName));
}
