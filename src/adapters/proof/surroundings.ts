import { posix } from "node:path";
import type { ShellCommand } from "../../steps/workspace.ts";
import type { Git } from "../git/git.ts";
import { type Edit, removedLines } from "./edits.ts";
import { instructs, isCode, kindOf } from "./findings/kinds.ts";
import { reachOf } from "./findings/reach.ts";
import type { Surroundings } from "./findings/read.ts";
import { linkedInstructions } from "./instructions.ts";
import { readCode } from "./languages/all.ts";
import { NOT_THE_PRODUCT } from "./strength/product.ts";

const DATA =
  /\.(jsonl?|ya?ml|[ct]sv|txt|xml|out|output|std(out|err)|ref|ok|png)$|(^|\/)\.env(\.\w+)?$/;

/** A page may hold examples that a test runs. One that only grows may be a list that a test keeps whole. */
const PAGE = /\.(mdx?|rst|html)$/;

const OF_ASSERTIONS = /^((node:)?assert|chai)\b/;

const LISTS_DEPENDENCIES = /(^|\/)(package|requirements|constraints|CMakeLists)[^/]*$|lock[^/]*$/;

const MAX_AID_CHARS = 300_000;

const MANIFEST = /\/(package\.json|pyproject\.toml|Cargo\.toml)$/;

/** What the rest of the base says of a change's files, which their names and texts do not. */
export async function surroundingsOf(
  git: Git,
  base: string,
  edits: readonly Edit[],
  commands: readonly ShellCommand[],
): Promise<Required<Surroundings>> {
  const folders = [...new Set(edits.flatMap(({ path }) => foldersAbove(path)))];
  const reach = await reachOf(commands, readerAt(git, base), folders);
  const namedBy = async (...search: string[]): Promise<string[]> => {
    const found = await git.ask(["grep", "-lIz", ...search, base]);
    return (found ?? "").split("\0").map((hit) => hit.slice(base.length + 1));
  };
  const judges = (it: string): boolean => kindOf(it) !== "source" || reach.files.has(it);
  const readers = async (...search: string[]): Promise<string[]> =>
    (await namedBy(...search)).filter((it) => isCode(it) || reach.files.has(it));
  const isOfTests = async (path: string): Promise<boolean> => {
    const name = posix.basename(path);
    const folder = posix.basename(posix.dirname(path)).replace(/[^\w-]/g, ".");
    let found = await readers("-F", "-e", name);
    if (found.length === 0 && path.includes("/"))
      found = await readers("-E", "-e", `["'/ ]${folder}(["']|/[*$%{"'])`);
    const isRun = reach.chains.flat().some((command) => command.includes(name));
    return (isRun || found.length > 0) && found.every(judges);
  };

  const data = new Set<string>();
  const source = edits.filter(({ path }) => kindOf(path) === "source");
  const cut = source.filter((it) => removedLines(it).length > 0);
  const candidates = [
    ...source.filter(({ path, before }) => before !== null && DATA.test(path)),
    ...cut.filter(({ path }) => PAGE.test(path) && !instructs(path)),
  ].filter(({ path }) => !LISTS_DEPENDENCIES.test(path));
  for (const { path } of candidates) if (await isOfTests(path)) data.add(path);

  const aids = new Set<string>();
  for (const edit of cut) {
    const others = source.filter((it) => it !== edit && isCode(it.path));
    const isTakenUp = ({ after }: Edit): boolean =>
      new RegExp(importOf(edit), "m").test(after ?? "");
    const role = others.length === 0 || others.some(isTakenUp) ? null : await roleOf(edit);
    if (!role) continue;
    const importers = (await readers("-E", "-e", importOf(edit))).filter((it) => it !== edit.path);
    if (importers.length === 0 || !importers.every(judges)) continue;
    const meetsOthers = async (): Promise<boolean> =>
      (await readers("-E", ...others.flatMap((it) => ["-e", importOf(it)]))).some((it) =>
        [...importers, edit.path].includes(it),
      );
    if (role === "expects" || (await meetsOthers())) aids.add(edit.path);
  }
  const linked = await linkedInstructions(git, base);
  return { ...reach, data, aids, linked, newPackages: await newPackages(git, base, edits) };
}

/** An extended regular expression for a line that imports it. */
function importOf({ path }: Edit): string {
  const stem = posix.parse(path).name.replace(/[^\w-]/g, ".");
  return `["'/]${stem}(\\.[a-z]+)?["']|(from|import) (.*[ .])?${stem}([ ,]|$)`;
}

/**
 * What a module may be to tests. It `expects` if it holds only values, or only functions that assert.
 * It `serves` if it could be put back by itself, as a fake, a factory or an example can.
 */
async function roleOf({ path, before }: Edit): Promise<"expects" | "serves" | null> {
  if (!before || before.length > MAX_AID_CHARS || !/\.([cm]?[jt]s|py)$/.test(path)) return null;
  const code = await readCode(path, before);
  if (!code || /^export .*from ["']|exports\b.*\brequire\(/m.test(before)) return null;
  const { faults, syntax } = code.language;
  // A module that builds on others may be the front of the product, and may not work as it was.
  const imports = syntax.imports(code.root);
  if (!imports.every(({ module }) => OF_ASSERTIONS.test(module)))
    return NOT_THE_PRODUCT.test(path) ? "serves" : null;
  const onlyExpects = [...code.root.walk()]
    .filter((it) => faults.isFunction(it) && !it.closest(faults.isFunction))
    .every((it) => imports.length > 0 && [...it.walk()].some(syntax.assertions.isAssertion));
  return onlyExpects ? "expects" : "serves";
}

export function readerAt(git: Git, commit: string): (path: string) => Promise<string | null> {
  return (path) => git.ask(["cat-file", "blob", `${commit}:${path}`]);
}

function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === "." ? [] : [folder, ...foldersAbove(folder)];
}

/** Code that moves into a package comes under its settings, so then it does not count as new. */
async function newPackages(git: Git, base: string, edits: readonly Edit[]): Promise<string[]> {
  if (edits.some(({ path, after }) => after === null && isCode(path))) return [];
  const folders: string[] = [];
  for (const { path, before } of edits) {
    if (before !== null || !MANIFEST.test(path)) continue;
    const folder = posix.dirname(path);
    if ((await git.ask(["cat-file", "-t", `${base}:${folder}`])) === null) folders.push(folder);
  }
  return folders;
}
