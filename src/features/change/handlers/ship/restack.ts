import type { World } from "../../../../adapters/files/world.ts";
import { connect } from "../../../../adapters/forges/connect.ts";
import type { Forge } from "../../../../adapters/forges/forge.ts";
import { isAncestor } from "../../../../adapters/git/ancestry.ts";
import { DROVER_IDENTITY, type Git } from "../../../../adapters/git/git.ts";
import { type Range, replay } from "../../../../adapters/git/replay.ts";
import {
  type Finished,
  runProgram,
  throwIfDiskFull,
} from "../../../../adapters/process/command.ts";
import { lastLines } from "../../../../adapters/process/output.ts";
import { Checkout, SPARSE } from "../../../../adapters/workspace/checkout.ts";
import { moveWorktree } from "../../../../adapters/workspace/move.ts";
import { freshStartingBase } from "../../../../adapters/workspace/starting-base.ts";
import { openWorktree } from "../../../../adapters/workspace/worktree.ts";
import type { EffectContext } from "../../../../kernel/effect.ts";
import { DroverError, reasonOf } from "../../../../kernel/errors.ts";
import { remedy } from "../../../../kernel/remedy.ts";
import type { restack } from "../../../../steps/ship.ts";
import type { Base, Workspace } from "../../../../steps/workspace.ts";

type Spec = ReturnType<typeof restack.spec>;

/** It works from the commits that it is given, so after a crash it is simply done again. */
export async function restackChange(
  world: World,
  spec: Spec,
  context: EffectContext,
): Promise<ReturnType<typeof restack.result>> {
  const { workspace, commit, onto, seenAt, start } = spec;
  const forge = await connect(world, { repo: workspace.repo, forge: spec.forge }, context);
  const worktree = await openWorktree(world, workspace, context);
  const { git } = worktree;
  const built = start && (await freshStartingBase(world, workspace.repo, start, context));
  if (built && "conflict" in built) return { refused: reasonOf(built.conflict) };
  const tip =
    built?.base.commit ?? (await (seenAt === null ? forge.baseTip(onto) : forge.tip(onto)));
  const from = seenAt ?? workspace.base.commit;
  if (tip === null || !(await isAncestor(git, from, commit))) {
    const message = `${onto} is gone, or has been rewritten under work that Drover has not pushed. That work is kept on ${workspace.branch}: bring the two together with git, and adopt the result.`;
    return { refused: { code: "branch_diverged", message } };
  }

  // What the branch already shares with the change stays. All the rest is carried over.
  const shared = seenAt && (await git.ask(["merge-base", tip, commit]));
  const isLater = shared && (await isAncestor(git, from, shared));
  const range = { from: isLater ? shared : from, commit, tip };
  const rebased = await rebase(world, spec, range, context);
  const clash = typeof rebased === "string" ? null : await markConflicts(git, range, rebased);
  if (clash && !spec.markConflicts) return { conflict: clash.files };
  const head = typeof rebased === "string" ? rebased : tip;
  const [headTree, tipTree] = [await git.treeOf(head), await git.treeOf(tip)];
  if (!clash && seenAt === null && headTree === tipTree) {
    const message = `${onto} already holds all of this change.`;
    const remedies = [remedy("Close it", "reject_change", { id: context.run })];
    return { refused: { code: "already_in_base", message, remedies } };
  }

  const base =
    built?.base ??
    (seenAt === null
      ? baseAt(spec, { commit: tip, tree: tipTree })
      : await baseUnder(forge, git, workspace, tip));
  if (spec.pull && base.branch && base.branch !== workspace.base.branch) {
    const pull = await forge.pull(spec.pull);
    if (pull.state === "open" && pull.base !== base.branch)
      await forge.retarget(pull.number, base.branch);
  }
  const to = { head, tree: clash?.tree ?? headTree };
  const move = { from: commit, to, base, takesBranch: !clash || seenAt !== null };
  const snapshot = await moveWorktree(worktree, workspace, move, context);
  return { base, snapshot, head: { commit: head, tree: headTree }, conflicts: clash?.files ?? [] };
}

/** Gives the new head, or else the files that conflict. It happens in a checkout of its own. */
async function rebase(
  world: World,
  spec: Spec,
  { from, commit, tip }: Range,
  context: EffectContext,
): Promise<string | string[]> {
  if (from === commit) return tip;
  const { workspace, timeoutMs } = spec;
  const checkout = new Checkout(world, workspace, context.run, "rebase");
  try {
    await checkout.createEmpty(commit, context);
    const { git, path: cwd } = checkout;
    const known = await git.ask(["var", "GIT_COMMITTER_IDENT"]);
    const env = { ...git.env, ...(!known && DROVER_IDENTITY) };
    const plain = [
      "core.hooksPath=/dev/null",
      "core.fsmonitor=false",
      "rebase.autoStash=false",
      "rebase.updateRefs=false",
      "rerere.enabled=false",
      "gc.auto=0",
    ];
    const run = (...args: string[]): Promise<Finished> => {
      const argv = ["git", ...SPARSE, ...plain.flatMap((it) => ["-c", it]), ...args];
      return runProgram(context, { argv, cwd, env, timeoutMs });
    };
    let finished = await run("rebase", "--quiet", "--onto", tip, from);
    // A rebase leaves merge commits out, and with them any edit that a person made in one.
    if (finished.ok && (await git.run(["rev-list", "--merges", `${from}..${commit}`]))) {
      const { tree, conflicts } = await replay(git, { from, commit, tip });
      if (conflicts.length > 0) return [...conflicts];
      await git.run(["read-tree", "--reset", tree]);
      if (tree !== (await git.treeOf("HEAD")))
        finished = await run("commit", "--quiet", "-m", "Keep the edits made in merge commits");
    }
    const { ok, output, how } = finished;
    if (ok) return await git.run(["rev-parse", "HEAD"]);
    throwIfDiskFull(output);
    const files = await git.list(["diff", "--name-only", "--diff-filter=U", "-z"]);
    if (files.length > 0) return files;
    const message = `\`git rebase\` ${how}. ${lastLines(output)}\nThe work is kept: put that right, then resume.`;
    throw new DroverError("rebase_failed", message);
  } finally {
    await checkout.remove(context);
  }
}

async function markConflicts(
  git: Git,
  range: Range,
  met: readonly string[],
): Promise<{ tree: string; files: string[] }> {
  const { tree, conflicts } = await replay(git, range);
  return { tree, files: [...new Set([...conflicts, ...met])] };
}

function baseAt({ forge, onto }: Spec, tip: Pick<Base, "commit" | "tree">): Base {
  return {
    name: forge.kind === "local" ? onto : `${forge.remote}/${onto}`,
    branch: onto,
    ...tip,
    dirty: null,
  };
}

/** Whoever pushed may have brought in a newer base, and that is no part of the change. */
async function baseUnder(forge: Forge, git: Git, { base }: Workspace, tip: string): Promise<Base> {
  const target = base.branch && (await forge.baseTip(base.branch));
  const commit = target && (await git.ask(["merge-base", target, tip]));
  const isNewer = commit && (await isAncestor(git, base.commit, commit));
  return isNewer ? { ...base, commit, tree: await git.treeOf(commit) } : base;
}
