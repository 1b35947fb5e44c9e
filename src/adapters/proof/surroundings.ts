import { posix } from "node:path";
import type { ShellCommand } from "../../steps/workspace.ts";
import type { Git } from "../git/git.ts";
import type { Edit } from "./edits.ts";
import { isCode, kindOf } from "./findings/kinds.ts";
import { reachOf } from "./findings/reach.ts";
import type { Surroundings } from "./findings/read.ts";
import { linkedInstructions } from "./instructions.ts";

const DATA = /\.(jsonl?|ya?ml|[ct]sv|txt|xml|out|output|std(out|err)|ref|ok|png)$/;

const LISTS_DEPENDENCIES = /(^|\/)(package|requirements|constraints|CMakeLists)[^/]*$|lock[^/]*$/;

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
  const isOfTests = async (path: string): Promise<boolean> => {
    const name = posix.basename(path);
    const folder = posix.basename(posix.dirname(path)).replace(/[^\w-]/g, ".");
    const readers = async (...search: string[]): Promise<string[]> =>
      (await namedBy(...search)).filter((it) => isCode(it) || reach.files.has(it));
    let found = await readers("-F", "-e", name);
    if (found.length === 0 && path.includes("/"))
      found = await readers("-E", "-e", `["'/ ]${folder}(["']|/[*$%{"'])`);
    const isRun = reach.chains.flat().some((command) => command.includes(name));
    const judges = (it: string): boolean => kindOf(it) !== "source" || reach.files.has(it);
    return (isRun || found.length > 0) && found.every(judges);
  };

  const data = new Set<string>();
  const candidates = edits.filter(
    ({ path, before }) =>
      before !== null &&
      kindOf(path) === "source" &&
      DATA.test(path) &&
      !LISTS_DEPENDENCIES.test(path),
  );
  for (const { path } of candidates) if (await isOfTests(path)) data.add(path);
  const linked = await linkedInstructions(git, base);
  return { ...reach, data, linked, newPackages: await newPackages(git, base, edits) };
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
