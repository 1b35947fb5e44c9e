import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { EffectContext, PerformerOf } from "../../kernel/effect.ts";
import { DroverError } from "../../kernel/errors.ts";
import { some } from "../../kernel/text.ts";
import { DOCUMENTS } from "../../machines/change/survey.ts";
import type { commitChange, Shipped } from "../../steps/ship.ts";
import type { Workspace } from "../../steps/workspace.ts";
import type { World } from "../files/world.ts";
import { DROVER_IDENTITY, type Git, runRef } from "../git/git.ts";
import { runProgram, throwIfDiskFull } from "../process/command.ts";
import { forRepositoryCode } from "../process/environment.ts";
import { lastLines } from "../process/output.ts";
import { claimBranch } from "../workspace/branch.ts";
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
    async perform({ workspace: onBase, request, evidence, follows, timeoutMs }, context) {
      const workspace = onParent(onBase, follows);
      const worktree = await openWorktree(world, onBase, context);
      const env = {
        ...forRepositoryCode(world.env, workspace.furnishing.passEnv),
        ...(await identity(worktree.git, context)),
      };
      const place = { cwd: worktree.path, env };
      await claimBranch(worktree.git, onBase, context);
      await requireSigner(worktree.git, context, {
        ...place,
        tree: workspace.snapshot.tree,
        timeoutMs: Math.min(timeoutMs, SIGN_TIMEOUT_MS),
      });
      await stage(worktree, workspace);
      context.faultPoint("ship.staged");

      const intake = workspace.snapshot.documents[DOCUMENTS.intake];
      const text = commitMessage({
        intake: intake ? await world.blobs.get(intake) : "",
        request: await world.blobs.get(request),
        evidence,
        subject: follows?.subject ?? null,
        trailer: trailerOf(context),
      });
      const message = world.redact(text);
      const file = await worktree.adminFile("drover-message");
      await writeFile(file, message);
      const quiet = [
        "-c",
        "gc.auto=0",
        "-c",
        "maintenance.auto=false",
        ...(await hooksSetting(worktree, workspace)),
      ];
      const argv = ["git", ...quiet, "commit", "--quiet", "--cleanup=verbatim", "--file", file];
      const { ok, code, cut, how, output } = await runProgram(context, {
        ...place,
        argv,
        timeoutMs,
      });
      context.faultPoint("ship.committed");
      if (ok) return { shipped: await handOver(worktree.git, workspace, context, "HEAD") };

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

    async recover({ workspace: onBase, follows }, context) {
      const { git } = await openWorktree(world, onBase, context);
      const workspace = onParent(onBase, follows);
      for (const ref of [`refs/heads/${workspace.branch}`, runRef(context.run, "shipped")]) {
        const text = await git.ask(["cat-file", "commit", ref]);
        const isOurs =
          text?.includes(`\nparent ${workspace.base.commit}\n`) &&
          text.includes(trailerOf(context));
        if (isOurs)
          return {
            found: "done",
            value: { shipped: await handOver(git, workspace, context, ref) },
          };
      }
      return { found: "absent" };
    },
  };
}

/** For making the commit, the one that it follows stands in for the base. */
function onParent(workspace: Workspace, follows: { commit: string } | null): Workspace {
  return follows
    ? { ...workspace, base: { ...workspace.base, commit: follows.commit } }
    : workspace;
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

/** A tool such as husky keeps its hooks in an ignored folder, which a new worktree does not have. */
async function hooksSetting({ git, path }: Checkout, { repo }: Workspace): Promise<string[]> {
  const configured = await git.ask([
    "config",
    "--show-scope",
    "--type=path",
    "--get-all",
    "core.hooksPath",
  ]);
  const dir = configured
    ?.split("\n")
    .findLast((line) => !line.startsWith("command"))
    ?.split("\t")[1];
  const onlyTheirs = dir && !existsSync(resolve(path, dir)) && existsSync(resolve(repo.root, dir));
  return onlyTheirs ? ["-c", `core.hooksPath=${resolve(repo.root, dir)}`] : [];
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

/**
 * The worktree steps off the branch, so that the user can check it out. A commit that a hook has
 * rewritten is not yet proved, so it stays off the branch until it is published.
 */
async function handOver(
  git: Git,
  workspace: Workspace,
  context: EffectContext,
  ref: string,
): Promise<Shipped> {
  const { branch, base, snapshot } = workspace;
  const commit = await git.run(["rev-parse", ref]);
  const tree = await git.treeOf(commit);
  await git.run(["update-ref", runRef(context.run, "shipped"), commit]);
  await git.run(["update-ref", "--no-deref", "HEAD", commit]);
  if (tree !== snapshot.tree) {
    await git.ask(["update-ref", `refs/heads/${branch}`, base.commit, commit]);
    const paths = await git.list(["diff-tree", "-r", "--name-only", "-z", snapshot.tree, tree]);
    const message = `A commit hook changed ${some(paths)}. That is checked again, but the reviewer has not seen it.`;
    await context.note({ code: "hook_rewrote", message });
  }
  return { commit, tree };
}
