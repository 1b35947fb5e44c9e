import { posix } from "node:path";
import type { ShellCommand } from "../../steps/workspace.ts";
import type { Git } from "../git/git.ts";
import { type Edit, removedLines } from "./edits.ts";
import { instructs, isCode, kindOf } from "./findings/kinds.ts";
import { reachOf } from "./findings/reach.ts";
import type { Surroundings } from "./findings/read.ts";
import { linkedInstructions } from "./instructions.ts";
import { readCode } from "./languages/all.ts";
import { mentionsOf, type Shape } from "./mentions.ts";
import { NOT_THE_PRODUCT } from "./strength/product.ts";

const DATA =
  /\.(jsonl?|ya?ml|[ct]sv|txt|xml|out|output|std(out|err)|ref|ok|png)$|(^|\/)\.env(\.\w+)?$/;

/** A page may hold examples that a test runs. One that only grows may be a list that a test keeps whole. */
const PAGE = /\.(mdx?|rst|html)$/;

const OF_ASSERTIONS = /^((node:)?assert|chai)\b/;

const LISTS_DEPENDENCIES = /(^|\/)(package|requirements|constraints|CMakeLists)[^/]*$|lock[^/]*$/;

const MAX_AID_CHARS = 300_000;

const MANIFEST = /\/(package\.json|pyproject\.toml|Cargo\.toml)$/;

interface Search {
  /** Whether a file is a test, or part of the check. */
  judges(path: string): boolean;
  /** As `mentionsOf`, in the base's code. */
  readers(words: readonly string[], shape: Shape): ReturnType<typeof mentionsOf>;
}

/** What the rest of the base says of a change's files, which their names and texts do not. */
export async function surroundingsOf(
  git: Git,
  base: string,
  edits: readonly Edit[],
  commands: readonly ShellCommand[],
): Promise<Required<Surroundings>> {
  const folders = [...new Set(edits.flatMap(({ path }) => foldersAbove(path)))];
  const reach = await reachOf(commands, readerAt(git, base), folders);
  const source = edits.filter(({ path }) => kindOf(path) === "source");
  const cut = source.filter((it) => removedLines(it).length > 0);
  const search: Search = {
    judges: (it) => kindOf(it) !== "source" || reach.files.has(it),
    async readers(words, shape) {
      const mentions = await mentionsOf(git, base, words, shape);
      return (word) => mentions(word).filter((it) => isCode(it) || reach.files.has(it));
    },
  };
  const candidates = [
    ...source.filter(({ path, before }) => before !== null && DATA.test(path)),
    ...cut.filter(({ path }) => PAGE.test(path) && !instructs(path)),
  ].flatMap(({ path }) => (LISTS_DEPENDENCIES.test(path) ? [] : path));
  const data = await dataAmong(candidates, reach.chains.flat(), search);
  const aids = await aidsAmong(cut, source, search);
  const linked = await linkedInstructions(git, base);
  return { ...reach, data, aids, linked, newPackages: await newPackages(git, base, edits) };
}

/** Those that only tests or the check's own commands read. */
async function dataAmong(
  paths: readonly string[],
  commands: readonly string[],
  { judges, readers }: Search,
): Promise<Set<string>> {
  const nameOf = (path: string): string => posix.basename(path).replace(/[$()*+.?[\\^{|]/g, "\\$&");
  const folderOf = (path: string): string => loosely(posix.basename(posix.dirname(path)));
  const byName = await readers(paths.map(nameOf), (it) => it);
  const unnamed = paths.filter((it) => it.includes("/") && byName(nameOf(it)).length === 0);
  const byFolder = await readers(unnamed.map(folderOf), (it) => `["'/ ]${it}(["']|/[*$%{"'])`);
  return new Set(
    paths.filter((path) => {
      const found = unnamed.includes(path) ? byFolder(folderOf(path)) : byName(nameOf(path));
      const isRun = commands.some((command) => command.includes(posix.basename(path)));
      return (isRun || found.length > 0) && found.every(judges);
    }),
  );
}

/** Those of `cut` that only tests import, and that may give them inputs or expectations. */
async function aidsAmong(
  cut: readonly Edit[],
  source: readonly Edit[],
  { judges, readers }: Search,
): Promise<Set<string>> {
  const aids = new Set<string>();
  const code = source.filter(({ path }) => isCode(path));
  const modules = cut.filter(({ path }) => /\.([cm]?[jt]s|py)$/.test(path));
  if (modules.length === 0 || code.length < 2) return aids;
  const readersOf = await readers(code.map(stemOf), importOf);
  const importers = new Map(code.map((it) => [it, readersOf(stemOf(it))]));
  for (const edit of modules) {
    const own = importers.get(edit)?.filter((it) => it !== edit.path) ?? [];
    if (own.length === 0 || !own.every(judges)) continue;
    const others = code.filter((it) => it !== edit);
    const imported = new RegExp(importOf(stemOf(edit)), "m");
    if (others.some(({ after }) => imported.test(after ?? ""))) continue;
    const role = await roleOf(edit);
    const meets = (other: Edit): boolean =>
      importers.get(other)?.some((it) => it === edit.path || own.includes(it)) ?? false;
    if (role === "expects" || (role === "serves" && others.some(meets))) aids.add(edit.path);
  }
  return aids;
}

const loosely = (name: string): string => name.replace(/[^\w-]/g, ".");

const stemOf = ({ path }: Edit): string => loosely(posix.parse(path).name);

/** An expression for a line that imports a module of this name. */
const importOf = (stem: string): string =>
  `["'/]${stem}(\\.[a-z]+)?["']|(from|import) (.*[ .])?${stem}([ ,]|$)`;

/**
 * What a module may be to tests. It `expects` if it holds only values, or only functions that assert.
 * It `serves` if it could be put back by itself, as a fake, a factory or an example can.
 */
async function roleOf({ path, before }: Edit): Promise<"expects" | "serves" | null> {
  if (!before || before.length > MAX_AID_CHARS) return null;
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
