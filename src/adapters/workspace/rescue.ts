import { existsSync, lstatSync } from "node:fs";
import { cp, mkdir, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { DroverError } from "../../kernel/errors.ts";
import { some } from "../../kernel/text.ts";
import {
  captureTree,
  ignored,
  isCache,
  isSecret,
  privateIndex,
  untracked,
} from "../git/capture.ts";
import { type Git, runRef } from "../git/git.ts";
import type { Checkout } from "./checkout.ts";
import { LARGE_BYTES, sizeOf } from "./leftovers.ts";
import { unsavedSubmodules } from "./submodules.ts";

// What a checkout holds that nothing else does, and how that is saved before it is removed.

/** An ignored folder with more files than this would bloat the user's repository. */
const MAX_IGNORED_FILES = 200;

/** Tools mark a folder as theirs to make again with one of these files. */
const CACHE_MARKS = ["CACHEDIR.TAG", "pyvenv.cfg"];
const BUILD_CACHES =
  /(^|\/)\.(next|nuxt|svelte-kit|turbo|parcel-cache|gradle|tox|nox|nyc_output)\/$/;

/** A checkout's untracked files, less caches and what set-up left as it was. */
export interface Untracked {
  /** Files that go into the ref. */
  readonly forGit: ReadonlySet<string>;
  /** What must not enter git: secrets, and what is too large. A folder ends with a slash. */
  readonly forDisk: readonly string[];
}

export async function sortUntracked(
  checkout: Checkout,
  furniture: readonly string[],
): Promise<Untracked> {
  const { git, path: top } = checkout;
  const literal = git.with({ GIT_LITERAL_PATHSPECS: "1" });
  // A file that is unpacked or moved here keeps its old mtime, but not its ctime.
  const changedAt = (path: string): number =>
    lstatSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0;
  const readyAt = lstatSync(checkout.readyFile, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const [forGit, forDisk] = [new Set<string>(), [] as string[]];
  const found = (await untracked(git)).filter((path) => !path.endsWith("/"));
  for (const entry of [...found, ...(await ignored(git))].filter((it) => !isRemade(top, it))) {
    const all = entry.endsWith("/")
      ? await literal.list(["ls-files", "--others", "-z", "--", entry])
      : [entry];
    const files = all.filter((path) => !isRemade(top, path));
    const isFurniture = furniture.includes(entry);
    if (isFurniture && files.every((path) => changedAt(join(top, path)) <= readyAt)) continue;
    const bytes = files.reduce((sum, path) => sum + sizeOf(top, path), 0);
    const isUnfit = files.some((path) => isSecret(path) || path.endsWith("/"));
    if (isFurniture || isUnfit || files.length > MAX_IGNORED_FILES || bytes > LARGE_BYTES)
      forDisk.push(entry);
    else for (const path of files) forGit.add(path);
  }
  return { forGit, forDisk };
}

function isRemade(top: string, path: string): boolean {
  const parts = path.split("/").slice(0, -1);
  const folders = parts.map((_, index) => `${parts.slice(0, index + 1).join("/")}/`);
  const isMarked = (dir: string): boolean =>
    BUILD_CACHES.test(dir) || CACHE_MARKS.some((mark) => existsSync(join(top, dir, mark)));
  return isCache(path) || folders.some(isMarked);
}

export async function moveOut(
  { path: top }: Checkout,
  paths: readonly string[],
  to: string,
): Promise<void> {
  for (const path of paths) {
    const [source, target] = [join(top, path), join(to, path)];
    await mkdir(dirname(target), { recursive: true, mode: 0o700 });
    // The two may be on different disks.
    await rename(source, target).catch(() =>
      cp(source, target, { recursive: true, verbatimSymlinks: true }),
    );
  }
}

export function unsafeToClean({ path }: Checkout, why: string): DroverError {
  return new DroverError(
    "unsafe_to_clean",
    `${path} ${why}. Move out what you need, then delete it yourself.`,
  );
}

/** Saves its files, and all that was committed, staged or stashed in it. Null if refs hold it all already. */
export async function saveToRef(
  checkout: Checkout,
  { forGit }: Untracked,
  run: string,
): Promise<string | null> {
  const { privateGit } = checkout;
  const git = await privateIndex(checkout.git, checkout.adminFile("drover-rescue-index"));
  if (forGit.size > 0)
    await git.run(["update-index", "--add", "--replace", "-z", "--stdin"], [...forGit].join("\0"));
  const { tree, nested } = await captureTree(git, () => false);
  const inner = [...nested, ...(await unsavedSubmodules(checkout, "--all"))];
  if (inner.length > 0)
    throw unsafeToClean(checkout, `holds work in another repository (${some(inner)})`);

  const head = await checkout.head();
  const headTree = head && (await git.treeOf(head));
  const staged = await privateGit.staged(await checkout.confinedGit());
  const stagedOnly = staged && ![tree, headTree].includes(staged.tree) ? [staged.commit] : [];
  const others: string[] = [];
  for (const commit of [...(await privateGit.otherCommits()), ...stagedOnly]) {
    await privateGit.share(commit);
    if (commit !== head && !(await isOnRef(git, commit))) others.push(commit);
  }
  if (head && tree === headTree && others.length === 0 && (await isOnRef(git, head))) return null;

  const ref = runRef(run, `rescued-${Date.now()}`);
  const parents = [...(head ? [head] : []), ...others];
  await git.keep(ref, { tree, parents, message: "The worktree as it was before clean-up" });
  if ((await git.treeOf(ref)) !== tree)
    throw unsafeToClean(checkout, `could not be verified under ${ref}`);
  return ref;
}

async function isOnRef(git: Git, commit: string): Promise<boolean> {
  return (await git.run(["for-each-ref", "--count=1", `--contains=${commit}`])) !== "";
}
