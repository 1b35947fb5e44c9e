import { existsSync } from "node:fs";
import { join } from "node:path";
import { DroverError } from "../../kernel/errors.ts";
import { some } from "../../kernel/text.ts";
import type { Site } from "../../steps/workspace.ts";
import { readText } from "../files/durable.ts";
import type { World } from "../files/world.ts";
import { captureTree, neverShipped, privateIndex } from "../git/capture.ts";
import { Git, runRef } from "../git/git.ts";
import { Checkout, type CheckoutContext } from "./checkout.ts";

/**
 * Removes a run's checkouts. Whatever the worktree holds that no ref does is saved first, and the
 * name of that ref returned. What cannot be saved makes it refuse.
 */
export async function removeCheckouts(
  world: World,
  site: Site,
  context: CheckoutContext,
): Promise<string | null> {
  const { run } = context;
  const worktree = new Checkout(world, site, run, "worktree");
  const saved = existsSync(worktree.path) ? await rescue(worktree, run) : null;
  for (const name of ["review", "proof", "worktree"] as const) {
    await new Checkout(world, site, run, name).remove(context);
  }

  const git = Git.at(site.repo.root, world.env, run);
  const tip = await git.commitOf(`refs/heads/${site.branch}`);
  const isEmpty = tip !== null && tip === (await git.commitOf(runRef(run, "base")));
  // Git refuses if the user has the branch checked out, and then it stays.
  if (isEmpty) await git.ask(["branch", "--delete", "--force", site.branch]);
  return saved;
}

async function rescue(worktree: Checkout, run: string): Promise<string | null> {
  const refuse = (why: string): DroverError =>
    new DroverError(
      "unsafe_to_clean",
      `${worktree.path} ${why}. Move out what you need, then delete it yourself.`,
    );
  const admin = await worktree.adminDir();
  if (admin === null) throw refuse("has lost its link to git, so its files cannot be saved");

  const git = await privateIndex(worktree.git, join(admin, "drover-rescue-index"));
  const staged = await git.ask(["write-tree"]);
  // An `.env` is saved too: the ref stays in this repository, and it may be the only copy.
  const { tree, leftOut } = await captureTree(git, (path) =>
    neverShipped(path)?.includes(".env") ? null : neverShipped(path) && "",
  );
  const submodules = await git.list(["status", "--porcelain=2", "--ignore-submodules=none", "-z"]);
  const nested = [
    ...leftOut,
    ...submodules
      .filter((line) => /^1 .. S/.test(line))
      .map((line) => line.split(" ").at(-1) ?? ""),
  ];
  if (nested.length > 0) throw refuse(`holds work in another repository (${some(nested)})`);

  const head = await git.commitOf("HEAD");
  const rebased = await Promise.all(
    ["rebase-merge", "rebase-apply"].map((dir) => readText(join(admin, dir, "orig-head"))),
  );
  const parents = [head, ...rebased].flatMap((commit) => commit?.trim() ?? []);
  const headTree = head && (await git.treeOf(head));
  const onRef = head && (await git.run(["for-each-ref", "--count=1", `--contains=${head}`]));
  const stagedOnly = staged !== null && staged !== tree && staged !== headTree;
  if (tree === headTree && onRef && !stagedOnly && parents.length === 1) return null;

  const ref = runRef(run, `rescued-${Date.now()}`);
  if (stagedOnly) {
    parents.push(await git.keep(ref, { tree: staged, parents, message: "What was staged" }));
  }
  await git.keep(ref, { tree, parents, message: "The worktree as it was before clean-up" });
  if ((await git.treeOf(ref)) !== tree) throw refuse(`could not be verified under ${ref}`);
  return ref;
}
