import { rm } from "node:fs/promises";
import type { EffectContext } from "../../kernel/effect.ts";
import { isRecord } from "../../kernel/record.ts";
import type { Workspace } from "../../steps/workspace.ts";
import type { World } from "../files/world.ts";
import { captureTree, isShippable, privateIndex } from "../git/capture.ts";
import { DROVER_IDENTITY } from "../git/git.ts";
import { Checkout } from "../workspace/checkout.ts";
import { leftoversAmong } from "../workspace/leftovers.ts";
import { buildWorktree } from "../workspace/worktree.ts";
import type { SavedWorktree } from "./manifest.ts";

/** The worktree that an effect works in, if it has one. */
export function workspaceIn(spec: unknown): Workspace | null {
  const found = isRecord(spec) ? (spec.workspace ?? spec) : null;
  return isRecord(found) && "worktree" in found && "snapshot" in found
    ? (found as unknown as Workspace)
    : null;
}

/** Null if it is not there. It touches nothing that an agent at work could be using. */
export async function saveWorktree(
  world: World,
  run: string,
  workspace: Workspace,
  last: SavedWorktree | undefined,
): Promise<SavedWorktree | null> {
  const checkout = new Checkout(world, workspace, run, "worktree");
  if ((await checkout.readyFor()) === null) return null;
  const index = checkout.adminFile("drover-handover-index");
  const git = await privateIndex(checkout.git, index);
  const furniture = new Set(workspace.snapshot.furniture);
  // What an earlier snapshot holds stays in, even if git has since been told to ignore it.
  await git.run(["read-tree", "--reset", workspace.snapshot.tree]);
  const { tree } = await captureTree(
    git,
    (path) => !furniture.has(path) && isShippable(path),
    (paths) => leftoversAmong(git, paths, workspace),
    workspace.snapshot.tree,
  );
  await rm(index, { force: true });
  const told = await checkout.privateGit.head();
  const head = told?.commit ?? workspace.base.commit;
  const on = told?.branch ? `refs/heads/${told.branch}` : null;
  if (last?.tree === tree && last.head === head) return { ...last, on };
  await checkout.privateGit.share(head);
  const args = ["commit-tree", "--no-gpg-sign", "-p", head, "-m", "The worktree as it stood", tree];
  return { commit: await git.with(DROVER_IDENTITY).run(args), tree, head, on };
}

export async function restoreWorktree(
  world: World,
  workspace: Workspace,
  { commit, head, on }: SavedWorktree,
  context: EffectContext,
): Promise<void> {
  // The documents have come back as they stood too, and so are not taken from the snapshot.
  const snapshot = { ...workspace.snapshot, commit, documents: {} };
  const checkout = await buildWorktree(world, { ...workspace, snapshot }, context);
  await checkout.moveHead(head, on?.replace("refs/heads/", "") ?? null);
}
