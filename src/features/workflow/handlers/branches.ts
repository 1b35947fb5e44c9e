import type { World } from "../../../adapters/files/world.ts";
import { runRef } from "../../../adapters/git/git.ts";
import { moveBranch } from "../../../adapters/workspace/branch.ts";
import { BRANCH_NAMES, Checkout, removeBeside } from "../../../adapters/workspace/checkout.ts";
import { snapshotRef } from "../../../adapters/workspace/snapshot.ts";
import { buildWorktree, openWorktree } from "../../../adapters/workspace/worktree.ts";
import type { HandlerOf } from "../../../kernel/effect.ts";
import { isRecord } from "../../../kernel/record.ts";
import { clip } from "../../../kernel/text.ts";
import { asText } from "../../../steps/condition.ts";
import type {
  closeBranch,
  Item,
  landBranch,
  openBranch,
  splitItems,
} from "../machine/contracts.ts";
import { takeCheckpoint } from "./checkpoint.ts";

const MAX_ITEMS = 1000;

export function splitHandler({ blobs }: World): HandlerOf<typeof splitItems> {
  return {
    async perform({ value }) {
      let list = value && "blob" in value ? await blobs.get(value.blob) : value?.json;
      try {
        // A command's output is text, and may well be the JSON of a list.
        if (typeof list === "string") list = JSON.parse(list);
      } catch {
        return "is not a list";
      }
      if (!Array.isArray(list)) return list === undefined ? "is not set" : "is not a list";
      if (list.length > MAX_ITEMS) return `has ${list.length} items, and the limit is ${MAX_ITEMS}`;
      const items: Item[] = [];
      for (const [index, item] of list.entries()) {
        const name = isRecord(item) ? (item.name ?? item.label) : item;
        items.push({
          label: clip(asText(name ?? index), 60),
          blob: await blobs.put(JSON.stringify(item)),
        });
      }
      return items;
    },
  };
}

export function openHandler(world: World): HandlerOf<typeof openBranch> {
  return {
    async perform(workspace, context) {
      const { git } = await buildWorktree(world, workspace, context);
      await git.run([
        "update-ref",
        snapshotRef(context.run, workspace.offshoot),
        workspace.snapshot.commit,
      ]);
      return null;
    },
  };
}

export function closeHandler(world: World): HandlerOf<typeof closeBranch> {
  return {
    async perform(workspace, context) {
      const { diff, snapshot } = workspace;
      const checkout = new Checkout(world, workspace, context.run, "worktree");
      await checkout.remove(context);
      if (!diff) return null;
      const patch = await checkout.repoGit.run([
        "diff-tree",
        "-r",
        "--patch",
        "--find-renames",
        diff.since,
        snapshot.commit,
      ]);
      if (patch.length <= diff.chars) return patch ? world.blobs.put(patch) : null;
      return world.blobs.put(
        `${patch.slice(0, diff.chars)}\n[The rest of its edits are left out.]`,
      );
    },
  };
}

/** Commits that the workflow's own steps made are kept, with the rest of its work on top. */
export function landHandler(world: World): HandlerOf<typeof landBranch> {
  return {
    async perform(workspace, context) {
      const worktree = await openWorktree(world, workspace, context);
      const { git } = worktree;
      const saved = await takeCheckpoint(worktree, workspace, context);
      const { commit: last, tree, head = workspace.base.commit } = saved;
      const shipped = runRef(context.run, "shipped");
      let commit = head === workspace.base.commit ? last : head;
      if ((await git.treeOf(commit)) !== tree) {
        commit = await git.keep(shipped, {
          tree,
          parents: [head],
          message: "What the workflow left uncommitted",
        });
      }
      await moveBranch(worktree, workspace, commit, context);
      await worktree.moveHead(commit, null);
      // Those of branches that lost a race, or that the end of the run cut short.
      await removeBeside(world, workspace, context, BRANCH_NAMES);
      return { commit, snapshot: saved };
    },
  };
}
