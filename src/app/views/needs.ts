import type { ChangeOutline } from "../../features/change/machine/outline.ts";
import { askingPanes, type PlacedPane } from "../../features/fleet/overview.ts";
import type { LoopOutline } from "../../features/loop/machine/outline.ts";
import { entriesOf } from "../../features/queue/find.ts";
import type { RunListing } from "../../kernel/engine.ts";
import { explain } from "../../kernel/errors.ts";
import { hasEnded } from "../../kernel/run.ts";
import type { App } from "../app.ts";
import { closedAccounts, type Report, sortRuns } from "../report.ts";
import type { RunBrief } from "./brief.ts";
import { questionsOf } from "./run.ts";
import { type Standing, viewStanding } from "./standing.ts";

/** A run is stored a moment before its process takes it up, and is not left behind in that moment. */
const HANDOVER_MS = 3000;

type Section = "decisions" | "ready" | "failed" | "waiting" | "running";

export type Needs = Record<Section, { total: number; runs: Standing[] }> &
  Pick<Report, "limits"> & { panes: PlacedPane[] };

/** The report's sections, with what can be done about each run. Decisions are oldest first, the rest newest, after any queue. */
export async function viewNeeds(
  app: App,
  listings: readonly RunListing[],
  { sinceMs, limit }: { sinceMs: number; limit: number },
): Promise<Needs> {
  const placed: { run: RunBrief; section: Section }[] = [];
  const current = candidates(listings, sinceMs);
  for (const { run, section } of await sortRuns(app, current, sinceMs)) {
    if (run.change?.merged) continue;
    placed.push({ run, section: await placeOf(app, run, section) });
  }
  async function section(name: Section): Promise<Needs[Section]> {
    const all = placed.flatMap(({ run, section: its }) => (its === name ? run : []));
    if (name !== "decisions") all.reverse().sort((a, b) => Number(!a.queue) - Number(!b.queue));
    const runs: Standing[] = [];
    for (const run of all.slice(0, limit))
      runs.push(await viewStanding(app, run.id).catch((error) => unreadable(run, error)));
    return { total: all.length, runs };
  }
  return {
    panes: await askingPanes(app),
    decisions: await section("decisions"),
    ready: await section("ready"),
    failed: await section("failed"),
    waiting: await section("waiting"),
    running: await section("running"),
    limits: await closedAccounts(app),
  };
}

async function placeOf(app: App, run: RunBrief, section: Section): Promise<Section> {
  const isFresh = Date.now() - Date.parse(run.updatedAt) < HANDOVER_MS;
  if (run.reason?.code === "interrupted" && isFresh) return "running";
  if (section !== "running" && section !== "waiting") return section;
  // One branch of a workflow can ask while the others work, and so can a loop.
  const asked = await app.engine.view(run.id).then(
    (record) => questionsOf(app, record),
    () => [],
  );
  return asked.length > 0 ? "decisions" : section;
}

/** Leaves out the many old runs that no section could take, before anything is read for them. */
function candidates(listings: readonly RunListing[], sinceMs: number): RunListing[] {
  const matters = ({ summary, updatedAt }: RunListing): boolean => {
    const { change, loop } = summary as Partial<ChangeOutline & LoopOutline>;
    const isHeld = (change ?? loop)?.proof?.verdict === "held";
    return !hasEnded(summary.status) || updatedAt >= sinceMs || isHeld;
  };
  const queued = new Set(
    listings.filter(matters).flatMap((it) => entriesOf(it).map(({ id }) => id)),
  );
  return listings.filter((listing) => matters(listing) || queued.has(listing.id));
}

/** One run that cannot be read must not hide the others. */
function unreadable(run: RunBrief, error: unknown): Standing {
  const nothing = { notes: [], question: null, questions: [], shipped: null };
  return { ...run, ...nothing, reason: explain(error), actions: [], raise: null };
}
