import type { Reason } from "../../kernel/errors.ts";
import { isAncestor } from "../git/ancestry.ts";
import { DROVER_IDENTITY, type Git, SNAPSHOT_SUBJECT } from "../git/git.ts";
import { lastLines } from "../process/output.ts";
import type { Merging, PullRequest } from "./forge.ts";
import { fastForward } from "./landing.ts";

/**
 * The commit that the base would move to. It always has the head's own tree, so a base that has
 * moved on is refused: what lands is what was proved.
 */
export async function mergeCommit(
  git: Git,
  { base, head, branch, title }: PullRequest,
  { method, body }: Merging,
): Promise<string | Reason> {
  const tip = await git.commitOf(`refs/heads/${base}`);
  if (tip === null || !(await isAncestor(git, tip, head))) {
    return { code: "base_moved", message: `${branch} does not build on the tip of ${base}.` };
  }
  // A local branch can be behind its remote's, and those commits are not the change's to squash.
  const own = await git.run([
    "rev-list",
    "--topo-order",
    head,
    "--not",
    tip,
    `--remotes=*/${base}`,
  ]);
  const commits = own.split("\n");
  if (method === "rebase") return head;
  const isSingle = method === "squash" && commits.length === 1;
  if (isSingle && !body && !(await isCheckpoint(git, head))) return head;
  const upstream = await git.commitOf(`${commits.at(-1)}^`);
  const start = upstream && (await isAncestor(git, tip, upstream)) ? upstream : tip;
  const parents = (method === "merge" ? [start, head] : [start]).flatMap((it) => ["-p", it]);
  const signs = (await git.ask(["config", "--type=bool", "commit.gpgsign"])) === "true";
  const author = (await git.ask(["var", "GIT_COMMITTER_IDENT"])) ? git : git.with(DROVER_IDENTITY);
  const message = method === "merge" ? `Merge ${branch}\n\n${title}` : title;
  const args = ["commit-tree", ...(signs ? ["-S"] : []), ...parents, `${head}^{tree}`];
  return author.run(args, body ? `${message}\n\n${body}\n` : `${message}\n`);
}

/** A workflow's branch holds snapshots, whose author and message mean nothing in the user's history. */
async function isCheckpoint(git: Git, commit: string): Promise<boolean> {
  const text = await git.run(["cat-file", "commit", commit]);
  return text.includes(`\n\n${SNAPSHOT_SUBJECT}`);
}

/** Fast-forwards a branch, with its files if it is checked out. Gives what is in the way, if anything. */
export async function advanceBranch(
  git: Git,
  { branch, to, record }: { branch: string; to: string; record: string },
): Promise<Reason | null> {
  const ref = `refs/heads/${branch}`;
  const checkout = await git.run(["for-each-ref", "--format=%(worktreepath)", ref]);
  // A fetch, unlike `update-ref`, also refuses a branch that is being rebased.
  const { ok, stderr } = checkout
    ? await fastForward(git.in(checkout), to, record)
    : await git.attempt(["fetch", "--quiet", "--no-write-fetch-head", ".", `${to}:${ref}`]);
  if (ok) return null;
  const message = `${branch} was not moved, and your files are as they were. Git says:\n${lastLines(stderr)}`;
  return { code: "checkout_in_the_way", message };
}
