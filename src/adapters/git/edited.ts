import type { Git } from "./git.ts";

// A file that was committed with CRLF before `text` was set for it, or whole before it went into
// LFS, looks modified to git in every checkout. Nobody has edited a file whose bytes are the same.
//
// Git is kept from looking inside submodules, where it would run the filters of a config that
// confined code can write.

/** A file that git takes for modified, with what it was before. */
interface Modified {
  readonly path: string;
  readonly mode: string;
  readonly blob: string;
  readonly isSame: boolean;
}

/** The tracked files that differ from the index. */
export async function editedFiles(git: Git): Promise<string[]> {
  const modified = await modifiedFiles(git, ["diff"]);
  return modified.filter(({ isSame }) => !isSame).map(({ path }) => path);
}

/** Stages the edits to tracked files. False if git found none. */
export async function stageEdits(git: Git): Promise<boolean> {
  const modified = await modifiedFiles(git, ["diff-files"]);
  if (modified.length === 0) return false;
  const submodules = (await submodulesOf(git)).map(({ path }) => path);
  await git.run(["add", "--update", "--", ...submodules.map((it) => `:(literal,exclude)${it}`)]);
  const moved = modified.flatMap(({ path }) => (submodules.includes(path) ? path : []));
  if (moved.length > 0) await git.run(["update-index", "--remove", "--", ...moved]);
  const same = modified.filter(({ isSame }) => isSame);
  const entries = same.map(({ mode, blob, path }) => `${mode} ${blob}\t${path}\0`);
  if (same.length > 0) await git.run(["update-index", "-z", "--index-info"], entries.join(""));
  return true;
}

/** Those in the index. */
export async function submodulesOf(git: Git): Promise<{ commit: string; path: string }[]> {
  const staged = await git.run(["ls-files", "--stage", "-z"]);
  return [...staged.matchAll(/(?:^|\0)160000 (\w+) \d\t([^\0]+)/g)].map(
    ([, commit = "", path = ""]) => ({ commit, path }),
  );
}

async function modifiedFiles(git: Git, diff: readonly string[]): Promise<Modified[]> {
  const flags = ["--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=dirty", "-z"];
  const raw = await git.run([...diff, ...flags]);
  const entries = [...raw.matchAll(/:(\d+) (\d+) (\w+) \w+ \w+\0([^\0]+)\0/g)].map(
    ([, mode = "", now = "", blob = "", path = ""]) => ({ mode, now, blob, path }),
  );
  const files = entries.filter(({ mode, now }) => mode === now && mode.startsWith("100"));
  const paths = files.map(({ path }) => `${quoted(path)}\n`).join("");
  const hashes = paths && (await git.run(["hash-object", "--no-filters", "--stdin-paths"], paths));
  const same = new Set(
    hashes.split("\n").flatMap((hash, index) => (hash === files[index]?.blob ? files[index] : [])),
  );
  return entries.map((entry) => ({ ...entry, isSame: same.has(entry) }));
}

const quoted = (path: string): string =>
  `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
