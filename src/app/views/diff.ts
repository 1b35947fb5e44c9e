import { Git } from "../../adapters/git/git.ts";
import { type LineCount, lineCounts } from "../../adapters/git/line-counts.ts";
import { InputError } from "../../kernel/errors.ts";
import type { App } from "../app.ts";
import { viewOf } from "../kinds.ts";

/** For one file, and for all. A lock file would otherwise bury the change. */
const MAX_PATCH_CHARS = 100_000;
const MAX_TOTAL_CHARS = 1_000_000;

export interface FileDiff extends LineCount {
  /** From its first `@@` line on. Null if it is too long to give. */
  readonly patch: string | null;
}

interface Span {
  readonly git: Git;
  readonly base: string;
  readonly commit: string;
}

/** From the base to the commit that was shipped, or before that to the latest snapshot. */
export async function spanOf(app: App, id: string): Promise<Span> {
  const record = await app.engine.view(id);
  const work = (await viewOf(app, record)).workspace?.(record);
  const [base, commit] = [work?.base, work?.tip ?? work?.snapshot?.commit];
  if (!work || !base || !commit)
    throw new InputError("not_prepared", `Run ${id} has no worktree, and so no diff.`);
  return { git: Git.of(work.site.repo, app.env), base, commit };
}

export async function viewDiff(
  app: App,
  id: string,
): Promise<{ base: string; commit: string; files: FileDiff[] }> {
  const { git, base, commit } = await spanOf(app, id);
  // Plumbing, so that none of the user's settings changes the shape of what is read.
  const diff = ["diff-tree", "-r", "--find-renames", "--patch", base, commit];
  const patches = patchesIn(await git.run(diff));
  const counts = await lineCounts(git, [base, commit], "--find-renames");
  let room = MAX_TOTAL_CHARS;
  const files = counts.map((file, index): FileDiff => {
    const patch = patches[index] ?? "";
    const fits = patch.length <= Math.min(room, MAX_PATCH_CHARS);
    if (fits) room -= patch.length;
    return { ...file, patch: fits ? app.world.redact(patch) : null };
  });
  return { base, commit, files };
}

/** One for each file. Git gives a file that became a link twice, under the same heading. */
function patchesIn(diff: string): string[] {
  const patches = new Map<string, string>();
  for (const part of `\n${diff}`.split("\ndiff --git ").slice(1)) {
    const heading = part.slice(0, part.indexOf("\n"));
    const start = part.indexOf("\n@@");
    const hunks = start < 0 ? "" : part.slice(start + 1);
    patches.set(heading, [patches.get(heading), hunks].filter(Boolean).join("\n"));
  }
  return [...patches.values()];
}
