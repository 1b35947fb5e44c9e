import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import type { Site, Snapshot } from "../../steps/workspace.ts";
import { writeDurably } from "../files/durable.ts";
import type { World } from "../files/world.ts";
import { Git, runRef } from "../git/git.ts";
import {
  BRANCH_NAMES,
  Checkout,
  type CheckoutContext,
  namesBeside,
  removeBeside,
} from "./checkout.ts";
import { moveOut, saveToRef, sortUntracked, unsafeToClean } from "./rescue.ts";

/** These hold edits that never became part of the change, so no merge makes them spare. */
const UNMERGED_WORK = /\/(rescued|set-aside)-[^/]+$/;

interface Work {
  readonly site: Site;
  readonly snapshot: Snapshot | null;
}

/** Files that git cannot be given, and the folder that they are moved to. */
export interface KeptFiles {
  readonly folder: string;
  readonly paths: readonly string[];
}

/** Where a run would take up its work again. A sub-workflow does so in its parent's worktree. */
export interface RestartPoint {
  readonly run: string;
  readonly worktree: string;
  readonly snapshot: Snapshot;
}

/**
 * Holds what clean-up saved on top of a snapshot, for a rebuild from that snapshot to start from.
 * Parallel branches begin at the same snapshot, so the folder is part of the name.
 */
export const rescuedRef = ({ run, worktree, snapshot }: RestartPoint): string =>
  runRef(run, `after-${snapshot.commit.slice(0, 12)}-in-${basename(worktree)}`);

/** A file that tells a rebuild that the worktree was cleaned away, and so that nothing was lost. */
export const cleanedMark = (
  world: World,
  { run, worktree }: Omit<RestartPoint, "snapshot">,
): string => join(world.runDir(run), `cleaned-${basename(worktree)}`);

/** The worktree and those of parallel branches. Any other checkout is a copy. */
async function withWork(world: World, site: Site, run: string): Promise<Checkout[]> {
  const worktree = new Checkout(world, site, run, "worktree");
  const found = existsSync(worktree.path) ? [worktree] : [];
  if (found.length > 0 && !(await worktree.isIntact()))
    throw unsafeToClean(worktree, "has lost its link to git, so its files cannot be saved");
  for (const name of await namesBeside(site, BRANCH_NAMES)) {
    const branch = new Checkout(world, site, run, name);
    // One that was left half made holds no work.
    if (await branch.readyFor()) found.push(branch);
  }
  return found;
}

/** A run can be cleaned, resumed and cleaned again, and nothing that was kept is overwritten. */
function keptFolder(world: World, run: string, { path }: Checkout): string {
  for (let serial = 1; ; serial++) {
    const folder = join(world.runDir(run), "kept", `${basename(path)}-${serial}`);
    if (!existsSync(folder)) return folder;
  }
}

/** What `removeCheckouts` would move out. */
export async function filesToKeep(
  world: World,
  { site, snapshot }: Work,
  run: string,
): Promise<KeptFiles[]> {
  const kept: KeptFiles[] = [];
  for (const checkout of await withWork(world, site, run)) {
    const { forDisk: paths } = await sortUntracked(checkout, snapshot?.furniture ?? []);
    if (paths.length > 0) kept.push({ folder: keptFolder(world, run, checkout), paths });
  }
  return kept;
}

/**
 * Removes a run's checkouts. Whatever the worktree or a branch's holds that no ref does is saved
 * first, to a ref or to a folder. What cannot be saved makes it refuse.
 */
export async function removeCheckouts(
  world: World,
  { site, snapshot }: Work,
  footholds: readonly RestartPoint[],
  context: CheckoutContext,
): Promise<{ saved: string[]; kept: KeptFiles[] }> {
  const { run } = context;
  const git = Git.of(site.repo, world.env, run);
  const saved: string[] = [];
  const moves: [Checkout, KeptFiles][] = [];
  for (const checkout of await withWork(world, site, run)) {
    const untracked = await sortUntracked(checkout, snapshot?.furniture ?? []);
    const ref = await saveToRef(checkout, untracked, run);
    if (ref) saved.push(ref);
    const paths = untracked.forDisk;
    if (paths.length > 0)
      moves.push([checkout, { folder: keptFolder(world, run, checkout), paths }]);
    for (const foothold of footholds.filter((it) => it.worktree === checkout.path)) {
      const start = ref ?? (await committedSince(checkout, foothold.snapshot));
      // With nothing new, what an earlier clean-up left there is out of date.
      const name = rescuedRef(foothold);
      await git.run(["update-ref", ...(start ? [name, start] : ["-d", name])]);
      await writeDurably(cleanedMark(world, foothold), "");
    }
  }
  for (const [checkout, { paths, folder }] of moves) await moveOut(checkout, paths, folder);
  await removeBeside(world, site, context, /^(?!broken)/);
  await new Checkout(world, site, run, "worktree").remove(context);

  await deleteBranchAt(git, site.branch, await git.commitOf(runRef(run, "base")));
  return { saved, kept: moves.map(([, kept]) => kept) };
}

/** Work that was committed after the snapshot needs no saving, but a rebuild must begin from it. */
async function committedSince(checkout: Checkout, snapshot: Snapshot): Promise<string | null> {
  const head = await checkout.head();
  return head && (await checkout.git.treeOf(head)) !== snapshot.tree ? head : null;
}

/** Git refuses if the user has the branch checked out, and then it stays. */
async function deleteBranchAt(git: Git, branch: string, commit: string | null): Promise<boolean> {
  if (commit === null || (await git.commitOf(`refs/heads/${branch}`)) !== commit) return false;
  return (await git.ask(["branch", "--delete", "--force", branch])) !== null;
}

/**
 * For a change whose `commit` has been merged: deletes its refs, and its branch if that has nothing
 * later. Gives their names.
 */
export async function dropRefs(
  git: Git,
  { run, branch, commit }: { run: string; branch: string; commit: string },
  dryRun: boolean,
): Promise<string[]> {
  const listed = await git.run(["for-each-ref", "--format=%(refname)", runRef(run, "")]);
  const refs = listed.split("\n").filter((ref) => ref !== "" && !UNMERGED_WORK.test(ref));
  const own = `refs/heads/${branch}`;
  if (dryRun) return (await git.commitOf(own)) === commit ? [own, ...refs] : refs;
  const isDeleted = await deleteBranchAt(git, branch, commit);
  await git.run(["update-ref", "--stdin"], refs.map((ref) => `delete ${ref}\n`).join(""));
  return isDeleted ? [own, ...refs] : refs;
}
