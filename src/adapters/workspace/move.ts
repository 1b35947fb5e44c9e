import { rm } from "node:fs/promises";
import type { EffectContext } from "../../kernel/effect.ts";
import type { Base, Snapshot, Workspace } from "../../steps/workspace.ts";
import { readText, writeDurably } from "../files/durable.ts";
import { runRef } from "../git/git.ts";
import { moveBranch } from "./branch.ts";
import type { Checkout } from "./checkout.ts";
import { setAside, snapshotRef, takeSnapshot } from "./snapshot.ts";

// A worktree is moved onto other commits before the journal hears of it. If a crash or a command comes
// between, the move is undone, or the next snapshot would take the new base's files for the run's own.

const MOVE_FILE = "drover-move";

interface Place {
  /** The commit that HEAD is on. */
  readonly head: string;
  /** The files, which may differ from that commit's by conflict markers. */
  readonly tree: string;
}

export interface Move {
  /** The commit that the run's branch is on. */
  readonly from: string;
  readonly to: Place;
  readonly base: Base;
  /** With conflicts still to resolve, the branch may stay where it is. */
  readonly takesBranch: boolean;
}

interface Begun extends Pick<Move, "from" | "to"> {
  /** What the journal said of the workspace then. */
  readonly recorded: string;
}

const recordOf = ({ base, snapshot }: Pick<Workspace, "base" | "snapshot">): string =>
  `${base.commit} ${snapshot.commit}`;

export async function moveWorktree(
  worktree: Checkout,
  workspace: Workspace,
  { from, to, base, takesBranch }: Move,
  context: EffectContext,
): Promise<Snapshot> {
  const file = worktree.adminFile(MOVE_FILE);
  const known = await Promise.all([from, "HEAD"].map((it) => worktree.git.treeOf(it)));
  const saved = await saveEdits(worktree, workspace, known, context);
  const begun: Begun = { from, to, recorded: recordOf(workspace) };
  await writeDurably(file, JSON.stringify(begun));
  if (takesBranch) await moveBranch(worktree, workspace, to.head, context);
  await replaceFiles(worktree, base, to, context);
  const snapshot = await takeSnapshot(worktree, { ...workspace, base, snapshot: saved }, context);
  // The journal will say the same as before, so there is nothing to tell apart or to undo.
  if (recordOf({ base, snapshot }) === begun.recorded) await rm(file);
  return snapshot;
}

/** Puts the worktree and its branch back as the journal has them, if they were moved and it never heard. */
export async function undoUnrecordedMove(
  worktree: Checkout,
  workspace: Workspace,
  context: EffectContext,
): Promise<void> {
  const file = worktree.adminFile(MOVE_FILE);
  const text = await readText(file);
  if (text === null) return;
  const { from, to, recorded } = JSON.parse(text) as Begun;
  if (recorded === recordOf(workspace)) {
    const { git } = worktree;
    const { base, snapshot, branch, offshoot } = workspace;
    const known = [snapshot.tree, to.tree, await git.treeOf(from)];
    await saveEdits(worktree, workspace, known, context);
    if ((await git.commitOf(`refs/heads/${branch}`)) === to.head)
      await moveBranch(worktree, workspace, from, context);
    await replaceFiles(worktree, base, { head: from, tree: snapshot.tree }, context);
    await git.run(["update-ref", snapshotRef(context.run, offshoot), snapshot.commit]);
  }
  await rm(file, { force: true });
}

async function replaceFiles(
  worktree: Checkout,
  base: Base,
  { head, tree }: Place,
  context: EffectContext,
): Promise<void> {
  await worktree.git.run(["update-ref", runRef(context.run, "base"), base.commit]);
  await worktree.git.until(context.signal).run(["read-tree", "--reset", "-u", tree]);
  await worktree.moveHead(head, null);
}

/** The files are about to be replaced, so unless they are one of the `known` trees they go under a ref. */
async function saveEdits(
  worktree: Checkout,
  workspace: Workspace,
  known: readonly string[],
  context: EffectContext,
): Promise<Snapshot> {
  const saved = await takeSnapshot(worktree, workspace, context);
  if (!known.includes(saved.tree))
    await setAside(worktree.git, saved, "that were not committed", context);
  // Only a file that git tracks is removed when the tree is replaced. A killed git leaves its lock.
  await rm(worktree.adminFile("index.lock"), { force: true });
  await worktree.git.run(["read-tree", "--reset", saved.tree]);
  return saved;
}
