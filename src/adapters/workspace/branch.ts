import type { EffectContext } from "../../kernel/effect.ts";
import { DroverError } from "../../kernel/errors.ts";
import { shortSha } from "../../kernel/text.ts";
import type { Base } from "../../steps/workspace.ts";
import { isAncestor } from "../git/ancestry.ts";
import { type Git, runRef } from "../git/git.ts";
import type { Checkout } from "./checkout.ts";

// A run's branch is in the user's repository, where they may check it out or commit to it at any
// time. The branch of that name in the worktree's private git is only a namesake.

interface Line {
  readonly branch: string;
  readonly base: Base;
}

/** Makes the branch at the base, unless it is there already. */
export async function startBranch(git: Git, { branch, base }: Line): Promise<void> {
  const ref = `refs/heads/${branch}`;
  const create = ["update-ref", ref, base.commit, ""];
  // The second try is for git's own words on why it cannot.
  if ((await git.ask(create)) === null && (await git.commitOf(ref)) === null) await git.run(create);
}

/**
 * Throws unless Drover may move the branch. It may replace its own commit, one that `next` builds
 * on, and one that the worktree stands on, whose files are in the snapshot.
 */
export async function claimBranch(
  worktree: Checkout,
  { branch, base, next }: Line & { readonly next?: string },
  context: EffectContext,
): Promise<void> {
  const { git } = worktree;
  const ref = `refs/heads/${branch}`;
  const format = "--format=%(objectname) %(worktreepath)";
  const [, tip, checkout] =
    /^(\w+) (.*)$/s.exec(await git.run(["for-each-ref", format, ref])) ?? [];
  if (!tip) return;
  const isUnder = async (commit: string | null | undefined): Promise<boolean> =>
    Boolean(commit && (await isAncestor(git, tip, commit)));
  const isOurs =
    tip === base.commit ||
    tip === (await git.commitOf(runRef(context.run, "shipped"))) ||
    (await isUnder(next)) ||
    (await isUnder(await worktree.head()));
  if (!isOurs) {
    const message = `${branch} has commits that were not made in this run's worktree, and Drover will not overwrite them. Rename that branch with \`git branch -m\`, then resume.`;
    throw new DroverError("branch_moved", message);
  }
  if (checkout) {
    const message = `${branch} is checked out in ${checkout}. Switch that checkout to another branch, then resume.`;
    throw new DroverError("branch_in_use", message);
  }
}

/** Drover's commit replaces those that were made in the worktree, so they go under a ref. */
export async function keepWorktreeCommits(
  worktree: Checkout,
  known: readonly string[],
  context: EffectContext,
): Promise<void> {
  const head = (await worktree.privateGit.head())?.commit;
  if (!head || known.includes(head)) return;
  if (head === (await worktree.git.commitOf(runRef(context.run, "shipped")))) return;
  await worktree.privateGit.share(head);
  const kept = runRef(context.run, `folded-${shortSha(head)}`);
  await worktree.git.run(["update-ref", kept, head]);
  const message = `Commits that were made in the worktree are folded into Drover's. They are kept as ${kept}.`;
  await context.note({ code: "commits_folded", message });
}

/** Both refs move together, because the second is how Drover knows the first for its own. */
export async function setBranch(
  git: Git,
  run: string,
  { branch, tip, shipped = tip }: { branch: string; tip: string; shipped?: string },
): Promise<void> {
  const updates = `update refs/heads/${branch} ${tip}\nupdate ${runRef(run, "shipped")} ${shipped}\n`;
  await git.run(["update-ref", "--stdin"], updates);
}

/** Puts the branch at a commit, unless that would lose a person's. */
export async function moveBranch(
  worktree: Checkout,
  line: Line,
  commit: string,
  context: EffectContext,
): Promise<void> {
  const { git } = worktree;
  if ((await git.commitOf(`refs/heads/${line.branch}`)) !== commit)
    await claimBranch(worktree, { ...line, next: commit }, context);
  await setBranch(git, context.run, { branch: line.branch, tip: commit });
}
