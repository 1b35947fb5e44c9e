import { existsSync } from "node:fs";
import { join } from "node:path";
import type { World } from "../../../adapters/files/world.ts";
import { type Git, runRef } from "../../../adapters/git/git.ts";
import type { Checkout } from "../../../adapters/workspace/checkout.ts";
import { takeSnapshot } from "../../../adapters/workspace/snapshot.ts";
import { openWorktree } from "../../../adapters/workspace/worktree.ts";
import type { EffectContext, HandlerOf } from "../../../kernel/effect.ts";
import { DroverError } from "../../../kernel/errors.ts";
import type { Checkpoint, Place, saveEdits } from "../machine/contracts.ts";

export function saveHandler(world: World): HandlerOf<typeof saveEdits> {
  return {
    async perform(workspace, context) {
      return takeCheckpoint(await openWorktree(world, workspace, context), workspace, context);
    },
  };
}

/** A snapshot, with the commits that steps have made. Edits outside `mayChange` are undone. */
export async function takeCheckpoint(
  worktree: Checkout,
  workspace: Place,
  context: EffectContext,
  mayChange: readonly string[] | null = null,
): Promise<Checkpoint> {
  const { snapshot: last, base } = workspace;
  const head = (await worktree.privateGit.head())?.commit;
  if (!head || head === (last.head ?? base.commit))
    return takeSnapshot(worktree, workspace, context, mayChange);
  await worktree.privateGit.share(head);
  await keepHead(worktree.git, context.run, head);
  const snapshot = { ...last, head };
  return takeSnapshot(worktree, { ...workspace, snapshot }, context, mayChange);
}

/** A later step may amend it away, and a fork may yet start from it. */
export async function keepHead(git: Git, run: string, head: string): Promise<void> {
  await git.run(["update-ref", runRef(run, `head-${head.slice(0, 12)}`), head]);
}

/** Where scripts and hooks run. */
export function workingDir({ path }: Checkout, { dir = "" }: Place): string {
  if (existsSync(join(path, dir))) return join(path, dir);
  const message = `The workflow works in ${dir}, and its worktree has no such folder. Make ${join(path, dir)} and resume, or correct the name and run it again.`;
  throw new DroverError("folder_missing", message);
}
