import { existsSync } from "node:fs";
import { isAncestor } from "../../adapters/git/ancestry.ts";
import { Git } from "../../adapters/git/git.ts";
import type { App } from "../../app/app.ts";
import type { RunBrief } from "../../app/run-view.ts";
import type { Reason } from "../../kernel/errors.ts";
import { type Remedy, remedy } from "../../kernel/remedy.ts";
import { shortSha } from "../../kernel/text.ts";
import { shipOf } from "./record.ts";

export const BY_HAND = ["merged", "head_moved", "branch_deleted"] as const;

/**
 * What a person has done with git to a run that ended on a local branch, or null if nothing. No
 * forge tells of that, so the journal would go on calling the branch proved and ready to merge.
 */
export async function sinceShipped(
  app: App,
  run: Pick<RunBrief, "id" | "kind" | "status" | "repo" | "branch">,
): Promise<(Reason & { code: (typeof BY_HAND)[number] }) | null> {
  const { id, status, repo, branch } = run;
  const ship = shipOf(run);
  if (status !== "succeeded" || !ship.commit || !ship.base || ship.pr || ship.merged) return null;
  if (!repo || !branch || !existsSync(repo) || app.isOnWorkers(id)) return null;
  const { commit, base } = ship;
  const target = base.name.replace(/^origin\//, "");
  const git = Git.at(repo, app.env);
  const own = `refs/heads/${branch}`;
  const into = target !== branch ? `refs/heads/${target}` : null;
  // A page views many runs, so one command settles the usual case: it is as it was, and not merged.
  const unmerged = await git.ask(["rev-list", "-1", own, ...(into ? [`^${into}`] : []), "--"]);
  if (unmerged === commit || !(await git.commitOf(commit))) return null;
  if (into && (await isAncestor(git, commit, into)))
    return { code: "merged", message: `${shortSha(commit)} was merged into ${target} with git.` };
  const tip = await git.commitOf(own);
  if (tip === commit) return null;
  const shipped = `${shortSha(commit)}, which Drover shipped`;
  const again = (label: string): Remedy[] => [remedy(label, "continue_change", { id })];
  if (tip && (await isAncestor(git, commit, tip))) {
    const message = `${branch} has commits after ${shipped}.`;
    return { code: "head_moved", message, remedies: again("Review and prove them") };
  }
  if (tip) {
    const message = `${branch} was rewritten, and no longer holds ${shipped}.`;
    return {
      code: "head_moved",
      message,
      remedies: [remedy("Prove it as it is now", "prove_branch", { branch })],
    };
  }
  return {
    code: "branch_deleted",
    message: `${branch} was deleted.`,
    remedies: again("Make it again"),
  };
}
