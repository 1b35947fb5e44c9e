import type { App } from "../../app/app.ts";
import { readPreferences } from "../../app/preferences.ts";
import type { RunBrief } from "../../app/run-view.ts";
import { reach } from "../../app/shipping.ts";
import { briefOf } from "../../app/views/brief.ts";
import type { RunListing } from "../../kernel/engine.ts";
import { sinceShipped } from "../change/local-branch.ts";
import { changeState, shipOf } from "../change/record.ts";

/**
 * What a schedule's last change means for its next. `over` was merged or given up. `failed` has offered
 * nothing. `needless` waits for a person to agree that nothing had to be changed.
 */
export type Fate = "over" | "failed" | "needless" | "unmerged";

export async function fateOf(app: App, id: string, signal: AbortSignal): Promise<Fate> {
  const [listing] = await app.engine.list({ idPrefix: id });
  if (!listing) return "over";
  const run = briefOf(app, listing);
  if (listing.ownerPid !== null && run.status === "waiting") return "unmerged";
  return fateFrom(run, {
    isArchived: () => isArchived(app, listing),
    isPullOpen: () => isPullOpen(app, id, signal),
    byHand: async () => (await sinceShipped(app, run))?.code,
  });
}

/** What a change's own run does not know. Each is asked only if it decides. */
interface Outside {
  isArchived(): Promise<boolean>;
  isPullOpen(): Promise<boolean>;
  byHand(): Promise<string | undefined>;
}

export async function fateFrom(run: RunBrief, outside: Outside): Promise<Fate> {
  const { merged, rejected, commit, pr } = shipOf(run);
  if (merged || rejected || run.status === "cancelled") return "over";
  if (run.status === "running") return "unmerged";
  if (await outside.isArchived()) return "over";
  if (pr) return (await outside.isPullOpen()) ? "unmerged" : "over";
  if (!commit) {
    if (run.status === "waiting")
      return run.reason?.code === "no_change_needed" ? "needless" : "unmerged";
    return run.status === "failed" ? "failed" : "over";
  }
  const byHand = await outside.byHand();
  return byHand === "merged" || byHand === "branch_deleted" ? "over" : "unmerged";
}

async function isArchived(app: App, { id, summary }: RunListing): Promise<boolean> {
  return summary.repo !== null && (await readPreferences(app, summary.repo)).archived.includes(id);
}

/** The change does not hear of a pull request that is closed, or that is merged weeks later. */
async function isPullOpen(app: App, id: string, signal: AbortSignal): Promise<boolean> {
  const { params, delivery } = changeState(await app.engine.view(id));
  if (!delivery.pull) return true;
  const forge = await reach(app, params.site.repo, delivery.forge, signal);
  return (await forge.pull(delivery.pull.number)).state === "open";
}
