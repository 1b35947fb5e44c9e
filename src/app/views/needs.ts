import type { RunListing } from "../../kernel/engine.ts";
import { explain } from "../../kernel/errors.ts";
import type { App } from "../app.ts";
import type { Section } from "../kind.ts";
import { knownKind } from "../kinds.ts";
import { briefOf } from "./brief.ts";
import { questionsOf } from "./run.ts";
import { type Limit, limitedAccounts, sortRuns } from "./sections.ts";
import { type Standing, viewStanding } from "./standing.ts";

export type Needs = Record<Section, { total: number; runs: Standing[] }> & { limits: Limit[] };

/** Each section, with what can be done about its runs. Decisions are oldest first, the rest newest, after any queue. */
export async function viewNeeds(
  app: App,
  listings: readonly RunListing[],
  { sinceMs, limit }: { sinceMs: number; limit: number },
): Promise<Needs> {
  const placed: { listing: RunListing; section: Section }[] = [];
  for (const { listing, section } of await sortRuns(app, listings, sinceMs))
    placed.push({ listing, section: await placeOf(app, listing, section) });
  async function section(name: Section): Promise<Needs[Section]> {
    const all = placed.flatMap(({ listing, section: its }) => (its === name ? listing : []));
    // What belongs to no one repository speaks for several runs.
    const isSingle = ({ summary }: RunListing): number => Number(summary.repo !== null);
    if (name !== "decisions") all.reverse().sort((a, b) => isSingle(a) - isSingle(b));
    const runs: Standing[] = [];
    let total = all.length;
    for (const listing of all.slice(0, limit)) {
      const run = await viewStanding(app, listing.id).catch((error) =>
        unreadable(app, listing, error),
      );
      // Only a full view knows of a merge that was made with git.
      if (knownKind(app, run)?.isMerged?.(run)) total--;
      else runs.push(run);
    }
    return { total, runs };
  }
  return {
    decisions: await section("decisions"),
    ready: await section("ready"),
    failed: await section("failed"),
    waiting: await section("waiting"),
    running: await section("running"),
    limits: await limitedAccounts(app),
  };
}

async function placeOf(app: App, { id }: RunListing, section: Section): Promise<Section> {
  if (section !== "running" && section !== "waiting") return section;
  // One branch of a workflow can ask while the others work, and so can a loop.
  const asked = await app.engine.view(id).then(
    (record) => questionsOf(app, record),
    () => [],
  );
  return asked.length > 0 ? "decisions" : section;
}

/** One run that cannot be read must not hide the others. */
function unreadable(app: App, listing: RunListing, error: unknown): Standing {
  const nothing = { notes: [], question: null, questions: [], shipped: null, decisions: [] };
  return { ...briefOf(app, listing), ...nothing, reason: explain(error), actions: [], raise: null };
}
