import { Receipt, type World } from "../../../adapters/files/world.ts";
import { type Git, runRef } from "../../../adapters/git/git.ts";
import { SNAPSHOT_INDEX, snapshotRef } from "../../../adapters/workspace/snapshot.ts";
import { openWorktree } from "../../../adapters/workspace/worktree.ts";
import type { HandlerOf } from "../../../kernel/effect.ts";
import type { Checkpoint, mergeBranches } from "../machine/contracts.ts";
import { keepHead, takeCheckpoint } from "./checkpoint.ts";

const MESSAGE = "Merge a parallel branch";

export function mergeHandler(world: World): HandlerOf<typeof mergeBranches> {
  return {
    async perform({ workspace, branches }, context) {
      const worktree = await openWorktree(world, workspace, context);
      const { git } = worktree;
      // A merge that a crash cut short has begun to change the files, so its start is written down.
      const receipt = new Receipt<Checkpoint>(world, context);
      const start = (await receipt.read()) ?? (await takeCheckpoint(worktree, workspace, context));
      await receipt.write(start);

      let snapshot = start;
      const conflicts: { commit: string; paths: string[] }[] = [];
      for (const { commit, head } of branches) {
        const { clean, tree, paths } = await mergeTrees(git, snapshot.commit, commit);
        if (!clean) {
          conflicts.push({ commit, paths });
          continue;
        }
        if (tree !== snapshot.tree) {
          const what = { tree, parents: [snapshot.commit, commit], message: MESSAGE };
          const merged = await git.keep(snapshotRef(context.run, workspace.offshoot), what);
          snapshot = { ...snapshot, tree, commit: merged };
        }
        if (head && head !== start.head) {
          const ours = snapshot.head ?? workspace.base.commit;
          snapshot = { ...snapshot, head: await mergeHeads(git, context.run, [ours, head], tree) };
        }
      }
      const index = git.with({ GIT_INDEX_FILE: worktree.adminFile(SNAPSHOT_INDEX) });
      await index.run(["read-tree", "--reset", "-u", snapshot.tree]);
      if (snapshot.head && snapshot.head !== start.head) {
        await keepHead(git, context.run, snapshot.head);
        await worktree.moveHead(snapshot.head, (await worktree.privateGit.head())?.branch ?? null);
      }
      return { snapshot, conflicts };
    },
  };
}

/** Joins the commits that steps made. Where those alone conflict, the merged `files` settle it. */
async function mergeHeads(
  git: Git,
  run: string,
  [ours, theirs]: readonly [string, string],
  files: string,
): Promise<string> {
  const shared = await git.ask(["merge-base", ours, theirs]);
  if (shared === ours || shared === theirs) return shared === ours ? theirs : ours;
  const merged = shared === null ? null : await mergeTrees(git, ours, theirs);
  const what = {
    tree: merged?.clean ? merged.tree : files,
    parents: [ours, theirs],
    message: MESSAGE,
  };
  return git.keep(runRef(run, "merged"), what);
}

async function mergeTrees(
  git: Git,
  ours: string,
  theirs: string,
): Promise<{ clean: boolean; tree: string; paths: string[] }> {
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs];
  const { ok, stdout } = await git.attempt(args);
  // It exits 1 for a conflict as for an error, and prints a tree only for the first.
  const [tree = await git.run(args), ...paths] = stdout.split("\0").filter(Boolean);
  return { clean: ok, tree, paths: paths.slice(0, 20) };
}
