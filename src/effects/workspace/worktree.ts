import { existsSync } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { EffectContext, PerformerOf } from "../../kernel/effect.ts";
import { DroverError } from "../../kernel/errors.ts";
import { shortSha } from "../../kernel/text.ts";
import type { Base, createWorktree, Site, Workspace } from "../../steps/workspace.ts";
import type { World } from "../files/world.ts";
import { neverShipped, privateIndex, untracked } from "../git/capture.ts";
import { DROVER_IDENTITY, runRef } from "../git/git.ts";
import { Checkout, setupFailed } from "./checkout.ts";
import { SNAPSHOT_INDEX, takeSnapshot } from "./snapshot.ts";

const MAX_FURNITURE = 200;

/** No agent has been in the worktree yet, so after a crash it is simply made again. */
export function worktreePerformer(world: World): PerformerOf<typeof createWorktree> {
  return {
    async perform({ site, base }, context) {
      const checkout = new Checkout(world, site, context.run, "worktree");
      await checkOutBranch(checkout, { ...site, base }, context);
      if (base.dirty) await applyDirty(checkout, base.dirty, base);
      await privateIndex(checkout.git, await checkout.adminFile(SNAPSHOT_INDEX));

      const before = new Set(await untracked(checkout.git));
      const failure = await checkout.furnish(context);
      if (failure) throw setupFailed(failure, context.run);
      const made = (await untracked(checkout.git)).filter((path) => !before.has(path));
      const furniture = made.filter((path) => neverShipped(path) === null);
      if (furniture.length > MAX_FURNITURE) {
        const message = `Set-up made ${furniture.length} files that git does not ignore, such as ${furniture[0]}. Ignore them in .git/info/exclude and resume, so that they are not shipped.`;
        throw new DroverError("setup_litters", message);
      }

      const { commit, tree } = base;
      const leftOut = [...new Set(made.flatMap((path) => neverShipped(path) ?? []))];
      const empty = { commit, tree, documents: {}, furniture, leftOut };
      const snapshot = await takeSnapshot(checkout, { ...site, base, snapshot: empty }, context);
      await prepareDocuments(world, { ...site, base, snapshot }, "missing");
      await checkout.markReady("work");
      return snapshot;
    },
  };
}

/** The run's worktree, rebuilt from its last snapshot if it has gone. */
export async function openWorktree(
  world: World,
  workspace: Workspace,
  context: EffectContext,
): Promise<Checkout> {
  const checkout = new Checkout(world, workspace, context.run, "worktree");
  if ((await checkout.readyFor()) !== null) {
    await prepareDocuments(world, workspace, "missing");
    return checkout;
  }

  const { snapshot } = workspace;
  const rebuilt = `was rebuilt from its last snapshot, ${shortSha(snapshot.commit)}`;
  let message = `The worktree was gone, and ${rebuilt}. Any edits made after that snapshot are lost, and the step under way makes them again.`;
  if (existsSync(checkout.path) && (await checkout.adminDir()) === null) {
    const aside = `${checkout.path}-broken-${Date.now()}`;
    await rename(checkout.path, aside);
    message = `The worktree had lost its link to git, and ${rebuilt}. Its files, with any later edits, are now in ${aside}.`;
  }
  await context.note({ code: "worktree_rebuilt", message });
  await checkOutBranch(checkout, workspace, context);
  await checkout.git.run(["read-tree", "--reset", "-u", snapshot.commit]);
  await privateIndex(checkout.git, await checkout.adminFile(SNAPSHOT_INDEX));
  await checkout.git.run(["reset", "--quiet"]);
  const failure = await checkout.furnish(context);
  if (failure) throw setupFailed(failure, context.run);
  // A task that was ticked after the snapshot is no longer done.
  await prepareDocuments(world, workspace, "all");
  await checkout.markReady("work");
  return checkout;
}

/** Once a commit is shipped the branch is the user's, and a worktree stays off it. */
async function checkOutBranch(
  checkout: Checkout,
  { branch, base }: Site & { base: Base },
  context: EffectContext,
): Promise<void> {
  const { git } = checkout;
  await checkout.create(base.commit, context);
  if (await git.commitOf(runRef(context.run, "shipped"))) return;
  const ref = `refs/heads/${branch}`;
  const tip = await git.commitOf(ref);
  if (tip && tip !== base.commit) {
    await git.run(["update-ref", runRef(context.run, `branch-${shortSha(tip)}`), tip]);
  }
  await git.run(["update-ref", ref, base.commit]);
  await git.run(["symbolic-ref", "HEAD", ref]);
}

async function applyDirty({ git }: Checkout, dirty: string, base: Base): Promise<void> {
  if ((await git.with(DROVER_IDENTITY).ask(["cherry-pick", "--no-commit", dirty])) === null) {
    const message = `Your uncommitted edits conflict with ${base.name}. Cancel this run, and start again without --base or without --include-dirty.`;
    throw new DroverError("dirty_conflicts", message);
  }
  await git.run(["reset", "--quiet"]);
}

/** The journal holds the documents. The folder is a copy that an agent may have damaged. */
async function prepareDocuments(
  world: World,
  { documentsDir, snapshot }: Workspace,
  restore: "missing" | "all",
): Promise<void> {
  if (!existsSync(join(documentsDir, ".gitignore"))) {
    await mkdir(documentsDir, { recursive: true });
    await writeFile(join(documentsDir, ".gitignore"), "*\n");
  }
  for (const [name, hash] of Object.entries(snapshot.documents)) {
    const path = join(documentsDir, name);
    if (restore === "all" || !existsSync(path)) await writeFile(path, await world.blobs.get(hash));
  }
}
