import type { EffectContext, HandlerOf } from "../../kernel/effect.ts";
import type { refoot } from "../../steps/starting-point.ts";
import type { Workspace } from "../../steps/workspace.ts";
import type { World } from "../files/world.ts";
import { Git } from "../git/git.ts";
import { setAside, takeSnapshot } from "./snapshot.ts";
import { freshStartingBase, startingBase } from "./starting-base.ts";
import { openWorktree } from "./worktree.ts";

/** It decides from commits alone, so after a crash it is simply done again. */
export function refootHandler(world: World): HandlerOf<typeof refoot> {
  return {
    async perform({ workspace, ...start }, context) {
      const { repo, base: old } = workspace;
      // Uncommitted edits were made on one commit, so their change stays on that.
      const built = old.dirty
        ? await startingBase(Git.of(repo, world.env, context.run), old, start.footing, context)
        : await freshStartingBase(world, repo, start, context);
      if ("base" in built && built.base.commit !== old.commit)
        await vacate(world, workspace, context);
      return built;
    },
  };
}

/** The worktree is about to be made anew, so whatever only it holds goes under a ref. */
async function vacate(world: World, workspace: Workspace, context: EffectContext): Promise<void> {
  const worktree = await openWorktree(world, workspace, context);
  const { git } = worktree;
  const { base, branch } = workspace;
  const saved = await takeSnapshot(worktree, workspace, context);
  if (saved.tree !== base.tree && !(base.dirty && saved.tree === workspace.snapshot.tree))
    await setAside(git, saved, "from before the change's turn came", context);
  // It is deleted only if it is still at the old base.
  await git.ask(["update-ref", "-d", `refs/heads/${branch}`, base.commit]);
}
