import type { World } from "../../../adapters/files/world.ts";
import { captureTree, isShippable, privateIndex } from "../../../adapters/git/capture.ts";
import { snapshotRef } from "../../../adapters/workspace/snapshot.ts";
import { openWorktree } from "../../../adapters/workspace/worktree.ts";
import type { HandlerOf } from "../../../kernel/effect.ts";
import type { gatherEdits } from "../machine/contracts.ts";
import { matching } from "./paths.ts";
import { thaw } from "./project-type.ts";

/** A model's edits on disk were undone after its turn, so what is there now is a person's. */
export function gatherHandler(world: World): HandlerOf<typeof gatherEdits> {
  return {
    async perform({ workspace, type }, context) {
      const { snapshot, branch } = workspace;
      const isOutput = matching((await thaw(world, type)).output);
      const worktree = await openWorktree(world, workspace, context);
      const git = await privateIndex(worktree.git, worktree.adminFile("drover-gather-index"));
      await git.run(["read-tree", snapshot.commit]);
      const { tree } = await captureTree(git, (path) => isShippable(path) && !isOutput(path));
      if (tree === snapshot.tree) return { snapshot, stat: "no edits by hand" };

      // They may have made commits of their own.
      const parents = [...new Set([snapshot.commit, (await worktree.head()) ?? snapshot.commit])];
      const what = { tree, parents, message: "Take in the edits made by hand" };
      const commit = await git.keep(snapshotRef(context.run, undefined), what);
      await git.run(["update-ref", `refs/heads/${branch}`, commit]);
      await worktree.moveHead(commit, branch);
      const stat = await git.run(["diff-tree", "-r", "--shortstat", snapshot.commit, commit]);
      return { snapshot: { ...snapshot, commit, tree }, stat: stat.trim() };
    },
  };
}
