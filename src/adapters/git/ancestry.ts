import type { Git } from "./git.ts";

/** A commit counts as its own ancestor. False too if either is unknown. */
export async function isAncestor(git: Git, older: string, newer: string): Promise<boolean> {
  return (await git.ask(["merge-base", "--is-ancestor", older, newer])) !== null;
}
