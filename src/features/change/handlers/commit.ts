import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { readText, writeDurably } from "../../../adapters/files/durable.ts";
import type { World } from "../../../adapters/files/world.ts";
import { checkoutOf, DROVER_IDENTITY, type Git, runRef } from "../../../adapters/git/git.ts";
import { runProgram, throwIfDiskFull } from "../../../adapters/process/command.ts";
import { lastLines } from "../../../adapters/process/output.ts";
import { whyItFailed } from "../../../adapters/proof/results/why-failed.ts";
import { claimBranch, keepWorktreeCommits, setBranch } from "../../../adapters/workspace/branch.ts";
import type { Checkout } from "../../../adapters/workspace/checkout.ts";
import { commitHooksDir, hasHooks, runWithHooks } from "../../../adapters/workspace/git-hooks.ts";
import { openWorktree } from "../../../adapters/workspace/worktree.ts";
import type { EffectContext, HandlerOf } from "../../../kernel/effect.ts";
import { DroverError } from "../../../kernel/errors.ts";
import { some } from "../../../kernel/text.ts";
import { readDecisions, saidByPerson } from "../../../steps/decisions.ts";
import { type commitChange, MESSAGE_FILE, type Shipped } from "../../../steps/ship.ts";
import { storedIntake } from "./documents.ts";
import { commitMessage, withTrailer } from "./message.ts";
import { readStyle } from "./subject.ts";

/** Nobody is there to type a passphrase, so a signer that takes this long is waiting for one. */
const SIGN_TIMEOUT_MS = 20_000;

type Spec = ReturnType<typeof commitChange.spec>;

/** A commit that is yet to be made in the user's repository. */
interface Draft {
  readonly tree: string;
  readonly message: string;
}

const trailerOf = ({ run, key }: EffectContext): string => `Drover-Run: ${run}/${key}`;

const parentOf = ({ follows, workspace }: Spec): string => follows?.commit ?? workspace.base.commit;

const messagePath = ({ workspace }: Spec): string => join(workspace.documentsDir, MESSAGE_FILE);

export function commitHandler(world: World): HandlerOf<typeof commitChange> {
  return {
    async perform(spec, context) {
      const { workspace } = spec;
      const worktree = await openWorktree(world, workspace, context);
      await claimBranch(worktree, workspace, context);
      await keepWorktreeCommits(worktree, [workspace.base.commit, parentOf(spec)], context);
      const env = await identity(worktree.git, context);
      const text = world.redact(await messageOf(world, worktree.git, spec));
      const message = withTrailer(text, trailerOf(context));
      const draft = { tree: workspace.snapshot.tree, message };
      const passed = await passHooks(world, worktree, { spec, draft, env }, context);
      context.faultPoint("ship.staged");
      if ("rejected" in passed) {
        const { isOfMessage, ...refusal } = passed;
        if (!isOfMessage) return refusal;
        await writeDurably(messagePath(spec), text);
        return { ...refusal, ofMessage: await world.blobs.put(text) };
      }

      const commit = await sign(worktree.git.with(env), passed, spec, context);
      // A commit that a hook has rewritten is not yet proved, so it stays off the branch until it is published.
      const tip = passed.tree === draft.tree ? commit : parentOf(spec);
      await setBranch(worktree.git, context.run, {
        branch: workspace.branch,
        tip,
        shipped: commit,
      });
      context.faultPoint("ship.committed");
      return await handOver(worktree, spec, { commit, tree: passed.tree }, context);
    },

    async recover(spec, context) {
      const worktree = await openWorktree(world, spec.workspace, context);
      const { git } = worktree;
      const commit = await git.commitOf(runRef(context.run, "shipped"));
      const text = commit && (await git.run(["cat-file", "commit", commit]));
      const isOurs =
        text?.includes(`\nparent ${parentOf(spec)}\n`) && text.includes(trailerOf(context));
      if (!commit || !isOurs) return { found: "absent" };
      const made = { commit, tree: await git.treeOf(commit) };
      return { found: "done", value: await handOver(worktree, spec, made, context) };
    },
  };
}

async function messageOf(world: World, git: Git, spec: Spec): Promise<string> {
  const { workspace, title, evidence, follows } = spec;
  const rewritten = spec.isRewritten && (await readText(messagePath(spec)));
  if (rewritten) return rewritten.replaceAll("\0", "");
  const { snapshot, base } = workspace;
  const style = await readStyle(git, base.commit);
  const needsPaths = style.form === "area" || style.needsScope;
  return commitMessage({
    ...{ style, title, subject: follows?.subject ?? null },
    // Once it is wrapped, a secret with a space in it would not be found.
    evidence: evidence.map((it) => world.redact(it)),
    intake: await storedIntake(world, snapshot),
    request: world.redact(await world.blobs.get(spec.request)),
    said: saidByPerson(await readDecisions(spec.decisions, world)),
    paths: needsPaths ? await git.changedPaths(parentOf(spec), snapshot.tree) : [],
  });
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

/** Commits in the private git, with the user's hooks, and gives the draft as they left it. */
async function passHooks(
  world: World,
  worktree: Checkout,
  { spec, draft, env }: { spec: Spec; draft: Draft; env: NodeJS.ProcessEnv },
  context: EffectContext,
): Promise<Draft | { rejected: string; lastLines: string; isOfMessage: boolean }> {
  const { privateGit } = worktree;
  const [dir] = await Promise.all([commitHooksDir(worktree), privateGit.resetConfig()]);
  const isEmpty = draft.tree === (await worktree.git.treeOf(parentOf(spec)));
  if (!isEmpty && !(await hasHooks(worktree.repoGit, dir))) return draft;
  // Whatever the agent did to its branch or its index is undone, as its config was.
  await worktree.moveHead(parentOf(spec), spec.workspace.branch);
  await worktree.stage(draft.tree);
  // Git writes this only once `pre-commit` has passed, so it tells which hook refused.
  const editing = join(privateGit.dir, "COMMIT_EDITMSG");
  await rm(editing, { force: true });

  const commit = ["commit", "--quiet", "--no-gpg-sign", "--cleanup=verbatim", "--file=-"];
  const argv = ["git", "-c", `core.hooksPath=${dir}`, ...commit];
  const launch = { dir, argv, env, stdin: draft.message, timeoutMs: spec.timeoutMs };
  const { ok, code, cut, how, output } = await runWithHooks(world, worktree, launch, context);
  if (ok) {
    const made = await privateGit.lastCommit();
    if (made.tree !== draft.tree) await worktree.head();
    // The commit there is not the one that is shipped, and must not be taken for a person's.
    await worktree.moveHead(parentOf(spec), spec.workspace.branch);
    return made;
  }
  // Git exits 1 when a hook refuses, and 128 when it fails itself.
  if (code === 1 && !cut) {
    const rejected = await world.blobs.put(output || "(It printed nothing.)");
    return { rejected, lastLines: whyItFailed(output), isOfMessage: existsSync(editing) };
  }
  const advice = cut ? "A commit hook may be hanging." : lastLines(output);
  const cause = `\`git commit\` ${how}. ${advice}\nThe work is kept: put that right, then resume.`;
  throw new DroverError(cut ? "commit_timeout" : "commit_failed", cause);
}

/** Makes the commit itself, signed if the user signs. None of the project's code runs here. */
async function sign(
  git: Git,
  { tree, message }: Draft,
  spec: Spec,
  context: EffectContext,
): Promise<string> {
  const args = ["commit-tree", "-p", parentOf(spec), tree];
  if ((await git.ask(["config", "--type=bool", "commit.gpgsign"])) !== "true")
    return git.run(args, message);
  context.say("Asking the commit signer");
  const timeoutMs = Math.min(spec.timeoutMs, SIGN_TIMEOUT_MS);
  // A signer that is named by a relative path must be the user's, and not the agent's.
  const cwd = checkoutOf(spec.workspace.repo);
  const launch = { argv: ["git", ...args, "-S"], cwd, env: git.env, stdin: message, timeoutMs };
  const { ok, cut, how, output } = await runProgram(context, launch);
  const commit = output.match(/^[\da-f]{40,64}$/gm)?.at(-1);
  if (ok && commit) return commit;
  throwIfDiskFull(output);
  const cause = cut ? `the signer ${how}; it may want a passphrase` : lastLines(output, 3);
  const advice = `commit.gpgsign is on, and signing failed: ${cause}.\nThe work is kept: unlock your key, then resume.`;
  throw new DroverError(cut ? "signing_timeout" : "signing_failed", advice);
}

/** The worktree steps off the branch, which is the user's from now on. */
async function handOver(
  worktree: Checkout,
  { workspace: { snapshot } }: Spec,
  shipped: Shipped,
  context: EffectContext,
): Promise<{ shipped: Shipped; rewritten?: string[] }> {
  await worktree.moveHead(shipped.commit, null);
  if (shipped.tree === snapshot.tree) return { shipped };
  const rewritten = await worktree.git.changedPaths(snapshot.tree, shipped.tree);
  const message = `A commit hook changed ${some(rewritten)}. That is checked again, but the reviewer has not seen it.`;
  await context.note({ code: "hook_rewrote", message });
  return { shipped, rewritten };
}
