import { lstatSync, type Stats } from "node:fs";
import { readFile, rm, rmdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { readText, writeDurably } from "../files/durable.ts";
import { privateIndex } from "../git/capture.ts";
import { editedFiles } from "../git/edited.ts";
import type { Git } from "../git/git.ts";

// A fast-forward writes a checkout's files, then its index, then its branch. A record of it is kept
// meanwhile, so that one which is cut short can be undone.

/** Git takes the index's lock as soon as it starts, so a later lock is someone else's. */
const LOCK_WITHIN_MS = 30_000;

const PAGE_BYTES = 4096;

interface Landing {
  readonly checkout: string;
  readonly from: string;
  readonly to: string;
  /** The user's uncommitted work. Git touches none of it. */
  readonly theirs: readonly string[];
}

/** Fast-forwards the branch that `git`'s folder has checked out. `file` holds the record. */
export async function fastForward(
  git: Git,
  to: string,
  file: string,
): Promise<{ ok: boolean; stderr: string }> {
  const status = await git.list([
    "status",
    "--porcelain",
    "--no-renames",
    "-uall",
    "--ignored=matching",
    "-z",
  ]);
  const from = await git.run(["rev-parse", "HEAD"]);
  // Status says nothing of a file that is marked skip-worktree or assume-unchanged.
  const marked = (await git.list(["ls-files", "-v", "-z"])).filter((it) => /^[Sa-z]/.test(it));
  const theirs = [...status.map((it) => it.slice(3)), ...marked.map((it) => it.slice(2))];
  const landing: Landing = { checkout: git.cwd, from, to, theirs };
  await writeDurably(file, JSON.stringify(landing));
  // Git carries unrelated edits over, and refuses to touch a file that has any.
  const careful = ["--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-squash"];
  const merged = await git.attempt(["merge", "--quiet", ...careful, to]);
  // A filter can fail halfway. Someone else's lock stops git before it has written anything.
  if (!merged.ok && !merged.stderr.includes("index.lock")) await undo(git, landing);
  await rm(file);
  return merged;
}

/** Undoes the fast-forward that `file` records, if there is one and it never moved the branch. */
export async function undoInterrupted(repoGit: Git, file: string): Promise<void> {
  const text = await readText(file);
  if (text === null) return;
  const landing = JSON.parse(text) as Landing;
  if (lstatSync(join(landing.checkout, ".git"), { throwIfNoEntry: false })) {
    const git = repoGit.in(landing.checkout);
    await removeOwnLocks(git, lstatSync(file).mtimeMs);
    if ((await git.commitOf("HEAD")) === landing.from) await undo(git, landing);
  }
  await rm(file);
}

async function removeOwnLocks(git: Git, begunAt: number): Promise<void> {
  const branch = await git.ask(["symbolic-ref", "--quiet", "HEAD"]);
  for (const name of ["index", "HEAD", "ORIG_HEAD", ...(branch ? [branch] : [])]) {
    const lock = await git.run([
      "rev-parse",
      "--path-format=absolute",
      "--git-path",
      `${name}.lock`,
    ]);
    const madeAt = lstatSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (madeAt >= begunAt && madeAt < begunAt + LOCK_WITHIN_MS) await rm(lock);
  }
}

/** Puts back each file that is missing, or is all or the start of a version. Any other is the user's edit. */
async function undo(git: Git, { from, to, theirs }: Landing): Promise<void> {
  const [files, folders] = [new Set(theirs), theirs.filter((it) => it.endsWith("/"))];
  const isTheirs = (path: string): boolean =>
    files.has(path) || folders.some((it) => path.startsWith(it));
  const raw = await git.run(["diff-tree", "-r", "--no-renames", "-z", from, to]);
  const changes = [...raw.matchAll(/:(\d+) (\d+) (\w+) \w+ (\w)\0([^\0]+)\0/g)]
    .map(([, mode = "", now, blob = "", status, path = ""]) => ({
      mode,
      now,
      blob,
      path,
      isNew: status === "A",
    }))
    .filter(({ mode, now, path }) => ![mode, now].includes("160000") && !isTheirs(path));
  const [unlikeOld, unlikeNew] = [await filesUnlike(git, from), await filesUnlike(git, to)];
  const ours: typeof changes = [];
  for (const change of changes) {
    const { path, isNew } = change;
    const isWhole =
      (!isNew && !unlikeOld.has(path)) || (change.now !== "000000" && !unlikeNew.has(path));
    if (isWhole || (await isCutShort(git, path, [from, to]))) ours.push(change);
  }

  const entries = ours.map(({ mode, blob, path }) => `${mode} ${blob}\t${path}\0`);
  await git.run(["update-index", "--replace", "-z", "--index-info"], entries.join(""));
  for (const { path } of ours.filter(({ isNew }) => isNew)) await removeFile(git.cwd, path);
  const restored = ours
    .filter(({ isNew, path }) => !isNew && unlikeOld.has(path))
    .map(({ path }) => path);
  await git.run(["checkout-index", "--force", "--index", "-z", "--stdin"], restored.join("\0"));
  await git.attempt(["update-index", "-q", "--refresh"]);
}

/** Those of a commit's files that are not so in the checkout. */
async function filesUnlike(git: Git, commit: string): Promise<Set<string>> {
  const index = await git.run([
    "rev-parse",
    "--path-format=absolute",
    "--git-path",
    "drover-undo-index",
  ]);
  const aside = await privateIndex(git, index);
  await aside.run(["read-tree", "--reset", "-i", commit]);
  const unlike = new Set(await editedFiles(aside));
  await rm(index, { force: true });
  return unlike;
}

async function isCutShort(git: Git, path: string, commits: readonly string[]): Promise<boolean> {
  const file = join(git.cwd, path);
  if (!statOf(file)?.isFile()) return !statOf(file)?.isSymbolicLink();
  const start = await readFile(file, "utf8");
  for (const commit of commits) {
    const whole = await git.ask(["cat-file", "--filters", `${commit}:${path}`]);
    // Git writes whole pages, so that is where a write stops.
    if (
      whole?.startsWith(start.replace(/\uFFFD$/, "")) &&
      (statOf(file)?.size ?? 0) % PAGE_BYTES === 0
    )
      return true;
  }
  return false;
}

/** Undefined too where a file stands in place of one of its folders. */
function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

/** With the folders that this leaves empty, as git does. */
async function removeFile(top: string, path: string): Promise<void> {
  if (statOf(join(top, path))?.isDirectory() === false) await rm(join(top, path));
  for (let dir = dirname(path); dir !== "."; dir = dirname(dir))
    if (
      !(await rmdir(join(top, dir)).then(
        () => true,
        () => false,
      ))
    )
      return;
}
