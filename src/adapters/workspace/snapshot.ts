import { lstatSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { EffectContext } from "../../kernel/effect.ts";
import { some } from "../../kernel/text.ts";
import type { Snapshot, Workspace } from "../../steps/workspace.ts";
import {
  type Captured,
  captureTree,
  ignored,
  isCache,
  isSecret,
  isShippable,
  outermost,
} from "../git/capture.ts";
import { type Git, runRef, SNAPSHOT_SUBJECT } from "../git/git.ts";
import type { Checkout } from "./checkout.ts";
import { attachmentsAmong, leftoversAmong } from "./leftovers.ts";

export const SNAPSHOT_INDEX = "drover-index";

const MAX_LEFT_OUT = 50;

export function snapshotRef(run: string, offshoot: string | undefined): string {
  return runRef(run, offshoot ?? "snapshot");
}

/**
 * Saves the worktree's files under the run's snapshot ref, without touching its HEAD or index.
 * Edits outside `mayChange` are saved under a ref of their own and then undone.
 */
export async function takeSnapshot(
  checkout: Checkout,
  workspace: Workspace,
  context: EffectContext,
  mayChange: readonly string[] | null = null,
): Promise<Snapshot> {
  const { base, snapshot: last, offshoot } = workspace;
  await removePlaceholders(checkout);
  const index = checkout.adminFile(SNAPSHOT_INDEX);
  await rm(`${index}.lock`, { force: true });
  const git = checkout.git.until(context.signal).with({ GIT_INDEX_FILE: index });
  const furniture = new Set(last.furniture);
  const capture = async (moved: readonly string[]): Promise<Captured> => {
    // From the base each time, so that a file which has since been ignored drops out.
    await git.run(["read-tree", "--reset", base.commit]);
    return captureTree(
      git,
      (path) => !furniture.has(path) && (isShippable(path) || moved.includes(path)),
      (paths) => leftoversAmong(git, paths, workspace),
      await git.treeOf(base.commit),
    );
  };
  const usual = await capture([]);
  const moved = await movedEnvFiles(git, base.commit, usual);
  const captured = moved.length > 0 ? await capture(moved) : usual;

  const strays = (paths: readonly string[]): string[] =>
    [...new Set(paths.filter((path) => !furniture.has(path)).map(outermost))]
      .filter((path) => !furniture.has(path))
      .sort()
      .slice(0, MAX_LEFT_OUT);
  const kinds = [
    {
      paths: strays(captured.leftovers),
      code: "leftovers",
      why: `because they look like accidents, by their names or sizes${workspace.attachments ? ", or are copies of attachments" : ""}`,
    },
    {
      paths: strays([...captured.skipped, ...captured.nested]),
      code: "files_left_out",
      why: "although nothing ignores them",
    },
    { paths: strays(await ignored(git)), code: "files_ignored", why: "because git ignores them" },
  ] as const;
  for (const { paths, code, why } of kinds) {
    const fresh = paths.filter((path) => !last.leftOut.includes(path));
    if (fresh.length > 0)
      await context.note({ code, message: `Kept out of the change, ${why}: ${some(fresh)}.` });
  }
  const leftOut = kinds.flatMap(({ paths }) => paths);
  const clean = await undoAttachedCopies(git, context, workspace, captured.tree);
  const tree = mayChange
    ? await undoStrayEdits(git, context, { last, tree: clean, mayChange })
    : clean;
  if (tree === last.tree) return { ...last, leftOut };

  const what = { tree, parents: [last.commit], message: SNAPSHOT_SUBJECT + context.key };
  const commit = await git.keep(snapshotRef(context.run, offshoot), what);
  context.faultPoint("snapshot.written");
  return { ...last, commit, tree, leftOut };
}

/** Keeps a snapshot of files that are about to be replaced. `which` says what edits they are. */
export async function setAside(
  git: Git,
  { commit, tree }: Snapshot,
  which: string,
  context: EffectContext,
): Promise<void> {
  const ref = runRef(context.run, `set-aside-${tree.slice(0, 8)}`);
  await git.run(["update-ref", ref, commit]);
  const message = `The worktree had edits ${which}. They are saved as ${ref}.`;
  await context.note({ code: "edits_set_aside", message });
}

/** The untracked `.env` files that are committed ones in a new place. Leaving one out would delete it. */
async function movedEnvFiles(
  git: Git,
  base: string,
  { tree, skipped }: Captured,
): Promise<string[]> {
  const candidates = skipped.filter((path) => isSecret(path) && !isCache(path));
  if (candidates.length === 0) return [];
  const deleted = ["diff-tree", "-r", "--diff-filter=D", base, tree, "--", ":(glob)**/.env*"];
  const gone = (await git.run(deleted)).split("\n").flatMap((line) => line.split(" ")[2] ?? []);
  const moved = [];
  for (const path of gone.length > 0 ? candidates : [])
    if (gone.includes((await git.ask(["hash-object", "--", path])) ?? "")) moved.push(path);
  return moved;
}

async function undoStrayEdits(
  git: Git,
  context: EffectContext,
  edits: { last: Snapshot; tree: string; mayChange: readonly string[] },
): Promise<string> {
  const { last, tree, mayChange } = edits;
  if (tree === last.tree) return tree;
  const changed = await git.changedPaths(last.tree, tree);
  const strays = changed.filter((path) => !mayChange.some((dir) => path.startsWith(`${dir}/`)));
  if (strays.length === 0) return tree;

  const ref = runRef(context.run, `set-aside-${tree.slice(0, 8)}`);
  await git.keep(ref, { tree, parents: [last.commit], message: `Set aside at ${context.key}` });
  const message = `${some(strays)} changed during a step that may not edit code. That was undone, and saved as ${ref}.`;
  await context.note({ code: "edits_set_aside", message });
  return restored(git, last.tree, strays);
}

/** Undoes each copy of an attachment that was written over a tracked file. The person's own uncommitted edits stay. */
async function undoAttachedCopies(
  git: Git,
  context: EffectContext,
  workspace: Workspace,
  tree: string,
): Promise<string> {
  const { attachments, base, snapshot: last } = workspace;
  if (!attachments || tree === last.tree) return tree;
  const changed = await git.changedPaths(last.tree, tree);
  const copies = await attachmentsAmong(git, changed, workspace);
  const dirty = base.dirty ? await git.changedPaths(`${base.dirty}^`, base.dirty) : [];
  const undone = copies.filter((path) => !dirty.includes(path));
  if (undone.length === 0) return tree;
  const message = `An attachment was copied over ${some(undone)}. That was undone, because attachments are never committed.`;
  await context.note({ code: "leftovers", message });
  return restored(git, last.tree, undone);
}

/** Puts some files back as they are in `source`, and gives the tree that results. */
async function restored(git: Git, source: string, paths: readonly string[]): Promise<string> {
  const restore = ["restore", `--source=${source}`, "--staged", "--worktree"];
  await git
    .with({ GIT_LITERAL_PATHSPECS: "1" })
    .run([...restore, "--pathspec-from-file=-", "--pathspec-file-nul"], paths.join("\0"));
  return git.run(["write-tree"]);
}

/**
 * Claude Code's sandbox masks dotfiles with empty read-only stand-ins, and can leave them behind, above
 * all when it is killed. Nothing else makes files of that shape.
 */
async function removePlaceholders({ git, path: top }: Checkout): Promise<void> {
  const namesIn = (dir: string): Promise<string[]> => readdir(join(top, dir)).catch(() => []);
  const standIns = [
    ...(await namesIn(".")).filter((name) => name.startsWith(".")),
    ...(await namesIn(".claude")).map((name) => `.claude/${name}`),
  ].filter((path) => {
    const stats = lstatSync(join(top, path), { throwIfNoEntry: false });
    return stats?.isFile() && stats.size === 0 && (stats.mode & 0o777) === 0o444;
  });
  if (standIns.length === 0) return;
  // A stand-in may have a name that git ignores, so nothing is excluded.
  const where = standIns.map((path) => `:(literal)${path}`);
  for (const path of await git.list(["ls-files", "--others", "-z", "--", ...where]))
    await rm(join(top, path));
}
