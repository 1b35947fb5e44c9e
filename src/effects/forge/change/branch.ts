import type { EffectContext } from "../../../kernel/effect.ts";
import type { Workspace } from "../../../steps/workspace.ts";
import { isAncestor } from "../../git/ancestry.ts";
import { type Git, runRef } from "../../git/git.ts";
import { claimBranch } from "../../workspace/branch.ts";

/** Puts the run's own branch at a commit, unless that would lose a person's. `git` is in the worktree. */
export async function moveBranch(
  git: Git,
  { branch, base }: Workspace,
  commit: string,
  context: EffectContext,
): Promise<void> {
  const ref = `refs/heads/${branch}`;
  const tip = await git.commitOf(ref);
  if (tip !== commit) {
    const loses = tip !== null && !(await isAncestor(git, tip, commit));
    await claimBranch(
      git,
      { branch, base: loses || !tip ? base : { ...base, commit: tip } },
      context,
    );
  }
  // Together, because the second is how Drover knows the first for its own.
  const updates = [ref, runRef(context.run, "shipped")].map((it) => `update ${it} ${commit}\n`);
  await git.run(["update-ref", "--stdin"], updates.join(""));
}
