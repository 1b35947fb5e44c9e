import { DROVER_IDENTITY, type Git } from "./git.ts";

/** The commits after `from`, up to `commit`, are to go onto `tip`. */
export interface Range {
  readonly from: string;
  readonly commit: string;
  readonly tip: string;
}

/** The whole range on the tip at once, with markers in the files where they disagree. It needs no checkout. */
export async function replay(
  git: Git,
  { from, commit, tip }: Range,
): Promise<{ tree: string; conflicts: string[] }> {
  // Before 2.40 git cannot be told a merge base, so the tip's files are given `from` as their parent.
  const args = ["commit-tree", "--no-gpg-sign", "-p", from, "-m", "The tip", `${tip}^{tree}`];
  const theirs = await git.with(DROVER_IDENTITY).run(args);
  const flags = ["--write-tree", "--name-only", "--no-messages", "-z"];
  const { ok, stdout } = await git.attempt(["merge-tree", ...flags, theirs, commit]);
  const [tree = "", ...conflicts] = stdout.split("\0").filter(Boolean);
  return { tree, conflicts: ok || conflicts.length > 0 ? conflicts : ["a renamed folder"] };
}
