import { asText } from "../../dot/condition.ts";
import type { PerformerOf } from "../../kernel/effect.ts";
import { isRecord } from "../../kernel/record.ts";
import { clip } from "../../kernel/text.ts";
import type {
  closeBranch,
  Item,
  landBranch,
  mergeBranches,
  openBranch,
  splitItems,
} from "../../machines/workflow/contracts.ts";
import { Receipt, type World } from "../files/world.ts";
import { type Git, runRef } from "../git/git.ts";
import { claimBranch } from "../workspace/branch.ts";
import { Checkout, removeBeside } from "../workspace/checkout.ts";
import { SNAPSHOT_INDEX, snapshotRef, takeSnapshot } from "../workspace/snapshot.ts";
import { buildWorktree, openWorktree } from "../workspace/worktree.ts";

const MAX_ITEMS = 1000;

export function splitPerformer({ blobs }: World): PerformerOf<typeof splitItems> {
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

export function openPerformer(world: World): PerformerOf<typeof openBranch> {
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

export function closePerformer(world: World): PerformerOf<typeof closeBranch> {
  return {
    async perform(workspace, context) {
      await new Checkout(world, workspace, context.run, "worktree").remove(context);
      return null;
    },
  };
}

export function mergePerformer(world: World): PerformerOf<typeof mergeBranches> {
  return {
    async perform({ workspace, commits }, context) {
      const worktree = await openWorktree(world, workspace, context);
      const { git } = worktree;
      // A merge that a crash cut short has begun to change the files, so its start is written down.
      const receipt = new Receipt<typeof workspace.snapshot>(world, context);
      let snapshot = (await receipt.read()) ?? (await takeSnapshot(worktree, workspace, context));
      await receipt.write(snapshot);

      const conflicts: { commit: string; paths: string[] }[] = [];
      for (const commit of commits) {
        const { clean, tree, paths } = await mergeTrees(git, snapshot.commit, commit);
        if (!clean) conflicts.push({ commit, paths });
        else if (tree !== snapshot.tree) {
          const what = {
            tree,
            parents: [snapshot.commit, commit],
            message: "Merge a parallel branch",
          };
          snapshot = {
            ...snapshot,
            tree,
            commit: await git.keep(snapshotRef(context.run, workspace.offshoot), what),
          };
        }
      }
      const index = git.with({ GIT_INDEX_FILE: await worktree.adminFile(SNAPSHOT_INDEX) });
      await index.run(["read-tree", "--reset", "-u", snapshot.tree]);
      return { snapshot, conflicts };
    },
  };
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

/** Commits that the workflow's own steps made are kept, with the rest of its work on top. */
export function landPerformer(world: World): PerformerOf<typeof landBranch> {
  return {
    async perform(workspace, context) {
      const worktree = await openWorktree(world, workspace, context);
      const { git } = worktree;
      const { commit: last, tree } = await takeSnapshot(worktree, workspace, context);
      const head = (await git.commitOf("HEAD")) ?? workspace.base.commit;
      const shipped = runRef(context.run, "shipped");
      let commit = head === workspace.base.commit ? last : head;
      if ((await git.treeOf(commit)) !== tree) {
        commit = await git.keep(shipped, {
          tree,
          parents: [head],
          message: "What the workflow left uncommitted",
        });
      }
      const ref = `refs/heads/${workspace.branch}`;
      const tip = await git.commitOf(ref);
      const isBehind =
        tip !== null && (await git.ask(["merge-base", "--is-ancestor", tip, commit])) !== null;
      await git.run(["update-ref", shipped, isBehind ? tip : commit]);
      await claimBranch(git, workspace, context);
      await git.run(["update-ref", "--no-deref", "HEAD", commit]);
      await git.run(["update-ref", ref, commit]);
      await git.run(["update-ref", shipped, commit]);
      await git.ask(["reset", "--quiet"]);
      // Those of branches that lost a race, or that the end of the run cut short.
      await removeBeside(world, workspace, context, /branch-\d+$/);
      return commit;
    },
  };
}
