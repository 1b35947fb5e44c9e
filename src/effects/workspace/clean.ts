import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { DroverError } from "../../kernel/errors.ts";
import { some } from "../../kernel/text.ts";
import type { Site, Snapshot } from "../../steps/workspace.ts";
import { readText } from "../files/durable.ts";
import type { World } from "../files/world.ts";
import {
  captureTree,
  ignored,
  isCache,
  isSecret,
  privateIndex,
  unsavedSubmodules,
} from "../git/capture.ts";
import { Git, runRef } from "../git/git.ts";
import {
  BRANCH_NAMES,
  Checkout,
  type CheckoutContext,
  namesBeside,
  removeBeside,
} from "./checkout.ts";

/** An ignored folder with more files than this is taken for build output, and is not saved. */
const MAX_IGNORED_FILES = 200;

/** Where a run would take up its work again. A sub-workflow does so in its parent's worktree. */
export interface Foothold {
  readonly run: string;
  readonly worktree: string;
  readonly snapshot: Snapshot;
}

/**
 * Holds what clean-up saved on top of a snapshot, for a rebuild from that snapshot to start from.
 * Parallel branches begin at the same snapshot, so the folder is part of the name.
 */
export const rescuedRef = ({ run, worktree, snapshot }: Foothold): string =>
  runRef(run, `after-${snapshot.commit.slice(0, 12)}-in-${basename(worktree)}`);

/**
 * Removes a run's checkouts. Whatever the worktree or a branch's holds that no ref does is saved
 * first, and the names of those refs returned. What cannot be saved makes it refuse.
 */
export async function removeCheckouts(
  world: World,
  { site, snapshot }: { site: Site; snapshot: Snapshot | null },
  footholds: readonly Foothold[],
  context: CheckoutContext,
): Promise<string[]> {
  const { run } = context;
  const worktree = new Checkout(world, site, run, "worktree");
  const git = Git.at(site.repo.root, world.env, run);
  const saved: string[] = [];
  const save = async (checkout: Checkout): Promise<void> => {
    const ref = await rescue(checkout, { site, snapshot, run });
    if (ref) saved.push(ref);
    for (const foothold of footholds.filter((it) => it.worktree === checkout.path)) {
      const start = ref ?? (await committedSince(checkout, foothold.snapshot));
      // With nothing new, what an earlier clean-up left there is out of date.
      const name = rescuedRef(foothold);
      await git.run(["update-ref", ...(start ? [name, start] : ["-d", name])]);
    }
  };
  if (existsSync(worktree.path)) await save(worktree);
  for (const name of await namesBeside(site, BRANCH_NAMES)) {
    const branch = new Checkout(world, site, run, name);
    // One that was left half made holds no work.
    if (await branch.readyFor()) await save(branch);
  }
  await removeBeside(world, site, context, /^(?!broken)/);
  await worktree.remove(context);

  const tip = await git.commitOf(`refs/heads/${site.branch}`);
  const isEmpty = tip !== null && tip === (await git.commitOf(runRef(run, "base")));
  // Git refuses if the user has the branch checked out, and then it stays.
  if (isEmpty) await git.ask(["branch", "--delete", "--force", site.branch]);
  return saved;
}

/** Work that was committed after the snapshot needs no saving, but a rebuild must begin from it. */
async function committedSince({ git }: Checkout, snapshot: Snapshot): Promise<string | null> {
  const head = await git.commitOf("HEAD");
  return head && (await git.treeOf(head)) !== snapshot.tree ? head : null;
}

async function rescue(
  worktree: Checkout,
  { site, snapshot, run }: { site: Site; snapshot: Snapshot | null; run: string },
): Promise<string | null> {
  const refuse = (why: string): DroverError =>
    new DroverError(
      "unsafe_to_clean",
      `${worktree.path} ${why}. Move out what you need, then delete it yourself.`,
    );
  const admin = await worktree.adminDir();
  if (admin === null) throw refuse("has lost its link to git, so its files cannot be saved");

  const git = await privateIndex(worktree.git, join(admin, "drover-rescue-index"));
  const staged = await git.ask(["write-tree"]);
  const furniture = snapshot?.furniture ?? [];
  await addIgnoredWork(git, site, furniture);
  // Secrets are saved too: the ref stays in this repository, and this may be the only copy.
  const { tree, nested } = await captureTree(
    git,
    (path) => !isCache(path) && !furniture.includes(path),
  );
  const inner = [...nested, ...(await unsavedSubmodules(worktree.git))];
  if (inner.length > 0) throw refuse(`holds work in another repository (${some(inner)})`);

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
  if (stagedOnly)
    parents.push(await git.keep(ref, { tree: staged, parents, message: "What was staged" }));
  await git.keep(ref, { tree, parents, message: "The worktree as it was before clean-up" });
  if ((await git.treeOf(ref)) !== tree) throw refuse(`could not be verified under ${ref}`);
  return ref;
}

/** Ignored files are work too, unless set-up or the check made them or they are the user's copies. */
async function addIgnoredWork(
  git: Git,
  { repo }: Site,
  furniture: readonly string[],
): Promise<void> {
  const literal = git.with({ GIT_LITERAL_PATHSPECS: "1" });
  for (const entry of await ignored(git)) {
    const [here, theirs] = isSecret(entry)
      ? await Promise.all([git.cwd, repo.root].map((dir) => readText(join(dir, entry))))
      : [];
    if (isSecret(entry) ? here === theirs : furniture.includes(entry)) continue;
    const files = await literal.list(["ls-files", "--others", "-z", "--", entry]);
    if (files.length <= MAX_IGNORED_FILES)
      await git.run(["update-index", "--add", "-z", "--stdin"], files.join("\0"));
  }
}
