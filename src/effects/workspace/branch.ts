import type { EffectContext } from "../../kernel/effect.ts";
import { DroverError } from "../../kernel/errors.ts";
import { shortSha } from "../../kernel/text.ts";
import type { Base } from "../../steps/workspace.ts";
import { type Git, runRef } from "../git/git.ts";

// A run's branch is in the user's repository, where they may check it out or commit to it at any
// time. `git` is in the run's worktree throughout.

interface Line {
  readonly branch: string;
  readonly base: Base;
}

/** Puts a new worktree on its branch, unless that has moved on or is in use elsewhere. */
export async function attachIfFree(git: Git, { branch, base }: Line): Promise<void> {
  const ref = `refs/heads/${branch}`;
  const tip = await git.commitOf(ref);
  if (tip !== null && (tip !== base.commit || (await usedElsewhere(git, ref)))) return;
  await git.run(["update-ref", ref, base.commit]);
  await git.run(["symbolic-ref", "HEAD", ref]);
}

/**
 * Throws unless Drover may move the branch. It may replace its own commit, one that `next` builds
 * on, and commits that were made in its worktree, whose files are in the snapshot. Those are kept
 * under a ref.
 */
export async function claimBranch(
  git: Git,
  { branch, base, next }: Line & { readonly next?: string },
  context: EffectContext,
): Promise<void> {
  const ref = `refs/heads/${branch}`;
  const tip = await git.commitOf(ref);
  const builtOn = tip && next ? await git.ask(["merge-base", tip, next]) : null;
  const shipped = await git.commitOf(runRef(context.run, "shipped"));
  const isOurs = [null, base.commit, shipped, builtOn].includes(tip);
  const elsewhere = await usedElsewhere(git, ref);
  if (tip && !isOurs && (elsewhere || !(await wasMadeHere(git, ref, tip)))) {
    const message = `${branch} has commits that were not made in this run's worktree, and Drover will not overwrite them. Rename that branch with \`git branch -m\`, then resume.`;
    throw new DroverError("branch_moved", message);
  }
  if (elsewhere) {
    const message = `${branch} is checked out in ${elsewhere}. Switch that checkout to another branch, then resume.`;
    throw new DroverError("branch_in_use", message);
  }
  if (!tip || isOurs) return;
  const kept = runRef(context.run, `folded-${shortSha(tip)}`);
  await git.run(["update-ref", kept, tip]);
  const message = `Commits that were made in the worktree are folded into Drover's. They are kept as ${kept}.`;
  await context.note({ code: "commits_folded", message });
}

async function usedElsewhere(git: Git, ref: string): Promise<string | null> {
  if (await isOn(git, ref)) return null;
  return (await git.run(["for-each-ref", "--format=%(worktreepath)", ref])) || null;
}

async function wasMadeHere(git: Git, ref: string, tip: string): Promise<boolean> {
  const visited = await git.ask(["log", "--walk-reflogs", "--format=%H", "HEAD"]);
  return visited?.includes(tip) || isOn(git, ref);
}

async function isOn(git: Git, ref: string): Promise<boolean> {
  return (await git.ask(["symbolic-ref", "--quiet", "HEAD"])) === ref;
}
