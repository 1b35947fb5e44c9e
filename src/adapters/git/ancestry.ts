import type { Git } from "./git.ts";

/** A commit counts as its own ancestor. False too if either is unknown. */
export async function isAncestor(git: Git, older: string, newer: string): Promise<boolean> {
  return (await git.ask(["merge-base", "--is-ancestor", older, newer])) !== null;
}

/** Those of the commits that `tip` holds. Nearly always that is all of them, which takes one call. */
export async function reachable(
  git: Git,
  commits: readonly string[],
  tip: string,
): Promise<Set<string>> {
  if (commits.length === 0 || (await git.ask(["rev-list", "-1", ...commits, `^${tip}`])) === "")
    return new Set(commits);
  const held = new Set<string>();
  for (const commit of commits) if (await isAncestor(git, commit, tip)) held.add(commit);
  return held;
}
