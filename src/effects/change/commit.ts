import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import type { EffectContext, PerformerOf } from "../../kernel/effect.ts";
import { DroverError } from "../../kernel/errors.ts";
import { DOCUMENTS } from "../../machines/change/survey.ts";
import type { commitChange, Shipped } from "../../steps/ship.ts";
import type { Workspace } from "../../steps/workspace.ts";
import type { World } from "../files/world.ts";
import { DROVER_IDENTITY, type Git, runRef } from "../git/git.ts";
import { runProgram, throwIfDiskFull } from "../process/command.ts";
import { childEnv } from "../process/environment.ts";
import { lastLines } from "../process/output.ts";
import type { Checkout } from "../workspace/checkout.ts";
import { openWorktree } from "../workspace/worktree.ts";
import { commitMessage } from "./message.ts";

/** Nobody is there to type a passphrase, so a signer that takes this long is waiting for one. */
const SIGN_TIMEOUT_MS = 20_000;

/** Git's marks of an operation that an agent left half done, and the command that drops each. */
const UNFINISHED = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
};

const trailerOf = ({ run, key }: EffectContext): string => `Drover-Run: ${run}/${key}`;

export function commitPerformer(world: World): PerformerOf<typeof commitChange> {
  return {
    async perform({ workspace, request, evidence, timeoutMs }, context) {
      const worktree = await openWorktree(world, workspace, context);
      const env = { ...childEnv(world.env), ...(await identity(worktree.git, context)) };
      const place = { cwd: worktree.path, env };
      await requireBranch(worktree, workspace, context.run);
      await requireSigner(worktree.git, context, {
        ...place,
        tree: workspace.snapshot.tree,
        timeoutMs: Math.min(timeoutMs, SIGN_TIMEOUT_MS),
      });
      await stage(worktree, workspace);
      context.faultPoint("ship.staged");

      const intake = workspace.snapshot.documents[DOCUMENTS.intake];
      const message = commitMessage({
        intake: intake ? await world.blobs.get(intake) : "",
        request: await world.blobs.get(request),
        evidence,
        trailer: trailerOf(context),
      });
      const file = await worktree.adminFile("drover-message");
      await writeFile(file, message);
      const quiet = ["-c", "gc.auto=0", "-c", "maintenance.auto=false"];
      const argv = ["git", ...quiet, "commit", "--quiet", "--cleanup=verbatim", "--file", file];
      const { ok, code, cut, how, output } = await runProgram(context, {
        ...place,
        argv,
        timeoutMs,
      });
      context.faultPoint("ship.committed");
      if (ok) return { shipped: await handOver(worktree.git, workspace, context.run) };

      throwIfDiskFull(output);
      // Git exits 1 when a hook refuses, and 128 when it fails itself.
      if (code === 1 && !cut) {
        const rejected = await world.blobs.put(
          `${output}\n\nThe commit message was:\n\n${message}`,
        );
        return { rejected, lastLines: lastLines(output) };
      }
      const advice = cut ? "A commit hook may be hanging." : lastLines(output);
      const cause = `\`git commit\` ${how}. ${advice}\nThe work is kept: put that right, then resume.`;
      throw new DroverError(cut ? "commit_timeout" : "commit_failed", cause);
    },

    async recover({ workspace }, context) {
      const { git } = await openWorktree(world, workspace, context);
      const tip = await git.ask(["cat-file", "commit", `refs/heads/${workspace.branch}`]);
      const isOurs =
        tip?.includes(`\nparent ${workspace.base.commit}\n`) && tip.includes(trailerOf(context));
      if (!isOurs) return { found: "absent" };
      return { found: "done", value: { shipped: await handOver(git, workspace, context.run) } };
    },
  };
}

async function identity(git: Git, context: EffectContext): Promise<NodeJS.ProcessEnv> {
  const known = await Promise.all(
    ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"].map((name) => git.ask(["var", name])),
  );
  if (!known.includes(null)) return {};
  const message = "Git has no user.name and user.email here, so the commit's author is Drover.";
  await context.note({ code: "no_git_identity", message });
  return DROVER_IDENTITY;
}

/** A branch that was shipped once may since have been taken up by a person. */
async function requireBranch(
  worktree: Checkout,
  { branch, base }: Workspace,
  run: string,
): Promise<void> {
  const { git } = worktree;
  const shipped = await git.commitOf(runRef(run, "shipped"));
  if (shipped === null) return;
  const ref = `refs/heads/${branch}`;
  const tip = await git.commitOf(ref);
  if (tip !== null && tip !== shipped && tip !== base.commit) {
    const message = `${branch} has commits that Drover did not make, and it will not overwrite them. Rename that branch with \`git branch -m\`, then resume.`;
    throw new DroverError("branch_moved", message);
  }
  const usedIn = await git.run(["for-each-ref", "--format=%(worktreepath)", ref]);
  if (usedIn !== "" && (await git.ask(["symbolic-ref", "--quiet", "HEAD"])) !== ref) {
    const message = `${branch} is checked out in ${usedIn}. Switch that checkout to another branch, then resume.`;
    throw new DroverError("branch_in_use", message);
  }
}

/** Tried by itself first, so that a stuck signer is never taken for a failing hook. */
async function requireSigner(
  git: Git,
  context: EffectContext,
  trial: { cwd: string; env: NodeJS.ProcessEnv; tree: string; timeoutMs: number },
): Promise<void> {
  if ((await git.ask(["config", "--type=bool", "commit.gpgsign"])) !== "true") return;
  context.say("Asking the commit signer");
  const argv = ["git", "commit-tree", "-S", "-m", "A trial of the signer", trial.tree];
  const { ok, cut, how, output } = await runProgram(context, { ...trial, argv });
  if (ok) return;
  const cause = cut ? `the signer ${how}; it may want a passphrase` : lastLines(output, 3);
  const message = `commit.gpgsign is on, and signing failed: ${cause}.\nThe work is kept: unlock your key, then resume.`;
  throw new DroverError(cut ? "signing_timeout" : "signing_failed", message);
}

/** Puts the branch at the base and the snapshot in the index, whatever the agent did to either. */
async function stage(worktree: Checkout, { branch, base, snapshot }: Workspace): Promise<void> {
  const { git } = worktree;
  await rm(await worktree.adminFile("index.lock"), { force: true });
  for (const [mark, command] of Object.entries(UNFINISHED)) {
    if (existsSync(await worktree.adminFile(mark))) await git.ask([command, "--quit"]);
  }
  await git.run(["update-ref", `refs/heads/${branch}`, base.commit]);
  await git.run(["symbolic-ref", "HEAD", `refs/heads/${branch}`]);
  await git.run(["read-tree", "--reset", snapshot.tree]);
}

/** The worktree steps off the branch, so that the user can check it out. */
async function handOver(git: Git, { branch }: Workspace, run: string): Promise<Shipped> {
  const commit = await git.run(["rev-parse", `refs/heads/${branch}`]);
  await git.run(["update-ref", runRef(run, "shipped"), commit]);
  await git.run(["update-ref", "--no-deref", "HEAD", commit]);
  return { commit, tree: await git.treeOf(commit) };
}
