import type { Git } from "../../../../adapters/git/git.ts";
import type { Reason } from "../../../../kernel/errors.ts";
import { remedy } from "../../../../kernel/remedy.ts";
import { some } from "../../../../kernel/text.ts";
import { crossedBy, type Offer } from "../../../../steps/ship.ts";

/** A revision or a fix can touch what the run's own work was kept from. */
export async function crossedRedLine(
  git: Git,
  { redLines, commit, workspace }: Offer,
  run: string,
): Promise<Reason | null> {
  if (redLines.length === 0) return null;
  const paths = await git.changedPaths(workspace.base.commit, commit);
  const crossed = crossedBy(paths, redLines);
  if (!crossed) return null;
  const message = `It changes ${some(crossed.paths)}, against the red line "${crossed.rule}", so this commit goes no further.`;
  const remedies = [remedy("Have that undone", "revise_change", { id: run, text: null })];
  return { code: "red_line", message, remedies };
}
