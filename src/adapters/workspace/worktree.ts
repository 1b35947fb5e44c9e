import { existsSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { EffectContext, HandlerOf } from "../../kernel/effect.ts";
import { DroverError } from "../../kernel/errors.ts";
import { shortSha, some } from "../../kernel/text.ts";
import type { Base, createWorktree, Site, Workspace } from "../../steps/workspace.ts";
import type { World } from "../files/world.ts";
import { ignored, isShippable, outermost, privateIndex, untracked } from "../git/capture.ts";
import { editedFiles } from "../git/edited.ts";
import { DROVER_IDENTITY, runRef } from "../git/git.ts";
import { platform } from "../platform/current.ts";
import { startBranch } from "./branch.ts";
import { Checkout } from "./checkout.ts";
import { cleanedMark, rescuedRef } from "./clean.ts";
import { undoUnrecordedMove } from "./move.ts";
import { requireSetUp } from "./setup.ts";
import { SNAPSHOT_INDEX, takeSnapshot } from "./snapshot.ts";

const MAX_FURNITURE = 200;

/** No agent has been in the worktree yet, so after a crash it is simply made again. */
export function worktreeHandler(world: World): HandlerOf<typeof createWorktree> {
  return {
    async perform({ site, base }, context) {
      const checkout = new Checkout(world, site, context.run, "worktree");
      await checkOutBase(checkout, base, context);
      if (base.dirty) await applyDirty(checkout, base.dirty, base);
      await privateIndex(checkout.git, checkout.adminFile(SNAPSHOT_INDEX));

      const furniture = await setUpFirst(world, checkout, context);
      const { commit, tree } = base;
      const empty = { commit, tree, documents: {}, furniture, leftOut: [] };
      // Where the disk ignores case, a checkout alone can differ from its commit.
      const isAsCommitted = !base.dirty && !isFurnished(site) && !platform.ignoresCase;
      const snapshot = isAsCommitted
        ? empty
        : await takeSnapshot(checkout, { ...site, base, snapshot: empty }, context);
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
    await undoUnrecordedMove(checkout, workspace, context);
    await prepareDocuments(world, workspace, "missing");
    return checkout;
  }

  const { snapshot } = workspace;
  // If the repository itself has moved, this says so before anything is touched.
  const ref = rescuedRef({ ...workspace, run: context.run });
  const rescued = await checkout.repoGit.commitOf(ref);
  const rebuilt = `was rebuilt from its last snapshot, ${shortSha(snapshot.commit)}`;
  const mark = cleanedMark(world, { ...workspace, run: context.run });
  let message =
    rescued || existsSync(mark)
      ? `The worktree had been cleaned away, and ${rescued ? `was rebuilt from what clean-up saved as ${ref}` : rebuilt}.`
      : `The worktree was gone, and ${rebuilt}. Any edits made after that snapshot are lost, and the step under way makes them again.`;
  if (existsSync(checkout.path) && !(await checkout.isIntact())) {
    const aside = `${checkout.path}-broken-${Date.now()}`;
    await rename(checkout.path, aside);
    message = `The worktree had lost its link to git, and ${rebuilt}. Its files, with any later edits, are now in ${aside}.`;
  }
  await context.note({ code: "worktree_rebuilt", message });
  await rm(mark, { force: true });
  return buildWorktree(
    world,
    { ...workspace, snapshot: { ...snapshot, commit: rescued ?? snapshot.commit } },
    context,
  );
}

/** Makes a worktree that holds the workspace's snapshot, on the commits that its steps have made. */
export async function buildWorktree(
  world: World,
  workspace: Workspace & { readonly snapshot: { readonly head?: string } },
  context: EffectContext,
): Promise<Checkout> {
  const { snapshot } = workspace;
  const checkout = new Checkout(world, workspace, context.run, "worktree");
  const branch = await checkOutBase(checkout, workspace.base, context);
  await checkout.git.until(context.signal).run(["read-tree", "--reset", "-u", snapshot.commit]);
  await privateIndex(checkout.git, checkout.adminFile(SNAPSHOT_INDEX));
  await checkout.moveHead(snapshot.head ?? workspace.base.commit, branch);
  await requireSetUp(world, checkout, context);
  // A task that was ticked after the snapshot is no longer done.
  await prepareDocuments(world, workspace, "all");
  await checkout.markReady("work");
  return checkout;
}

const isFurnished = ({ furnishing }: Site): boolean =>
  furnishing.setup.length + furnishing.copy.length > 0;

/** Furnishes a new worktree, and gives what that left in it. */
async function setUpFirst(
  world: World,
  checkout: Checkout,
  context: EffectContext,
): Promise<string[]> {
  const { git, site } = checkout;
  if (!isFurnished(site)) {
    await checkout.learnSecrets();
    return [];
  }
  const edited = async (): Promise<string[]> =>
    site.furnishing.setup.length > 0 ? editedFiles(git) : [];
  const before = new Set([...(await untracked(git)), ...(await edited())]);
  await requireSetUp(world, checkout, context);
  const made = (await untracked(git)).filter((path) => !before.has(path));
  const plain = made.filter(isShippable);
  if (plain.length > MAX_FURNITURE) {
    const message = `Set-up made ${plain.length} files that git does not ignore, such as ${plain[0]}. Ignore them in .git/info/exclude and resume, so that they are not shipped.`;
    throw new DroverError("setup_litters", message);
  }
  if (plain.length > 0) {
    const message = `Set-up made ${some(plain)}, which the change will not hold even if they are edited.`;
    await context.note({ code: "setup_files_left_out", message });
  }
  const rewritten = (await edited()).filter((path) => !before.has(path));
  if (rewritten.length > 0) {
    const message = `Set-up rewrote ${some(rewritten)}, so the change will hold those edits.`;
    await context.note({ code: "setup_edits", message });
  }
  return [...new Set([...made.map(outermost), ...(await ignored(git))])].slice(
    0,
    2 * MAX_FURNITURE,
  );
}

/** Gives the branch that it is on. Once a commit is shipped that is the user's, and it stays off it. */
async function checkOutBase(
  checkout: Checkout,
  base: Base,
  context: EffectContext,
): Promise<string | null> {
  const { git, privateGit, site } = checkout;
  await checkout.create(base.commit, context);
  if (site.offshoot || (await git.commitOf(runRef(context.run, "shipped")))) return null;
  const { branch } = site;
  await startBranch(git, { branch, base });
  await privateGit.moveHead({ commit: base.commit, branch }, checkout.adminFile("index"));
  return branch;
}

async function applyDirty({ git }: Checkout, dirty: string, base: Base): Promise<void> {
  if ((await git.with(DROVER_IDENTITY).ask(["cherry-pick", "--no-commit", dirty])) === null) {
    const message = `Your uncommitted edits conflict with ${base.name}. Cancel this run, and start again without that base or without those edits.`;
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
