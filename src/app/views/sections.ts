import type { RunListing } from "../../kernel/engine.ts";
import type { Reason } from "../../kernel/errors.ts";
import type { Breaker } from "../../steps/limits.ts";
import type { App } from "../app.ts";
import type { Around, Section } from "../kind.ts";
import { knownKind } from "../kinds.ts";
import { readPreferences } from "../preferences.ts";
import { isShelved } from "../runs.ts";

// How the morning's page and the dashboard's first page sort the runs of every repository.

export interface Sorted extends Pick<Around, "isLive"> {
  readonly listing: RunListing;
  readonly section: Section;
  /** It waits on a clock that no process will hear. */
  readonly stranded: boolean;
}

/** Those that belong in a section, oldest first. What has ended is listed from `sinceMs` on. */
export async function sortRuns(
  app: App,
  listings: readonly RunListing[],
  sinceMs: number,
): Promise<Sorted[]> {
  const archived = await archivedAmong(app, listings);
  const children = new Set(listings.flatMap((it) => it.children));
  const shown = listings.filter(
    ({ id, summary }) => !children.has(id) && !isShelved({ id, status: summary.status }, archived),
  );
  // A queue does not hear of what is merged, rejected or archived by hand.
  const live = new Set(
    shown.flatMap((it) =>
      it.summary.status === "cancelled" || knownKind(app, it)?.isMerged?.(it.summary) ? [] : it.id,
    ),
  );
  const isLive = (id: string): boolean => live.has(id);
  const willWake = waker(app, listings);
  return shown.toReversed().flatMap((listing) => {
    if (!isLive(listing.id)) return [];
    const isRecent = listing.updatedAt >= sinceMs;
    const usual = usualSection(listing, isRecent);
    const own = knownKind(app, listing)?.section;
    const due = own ? own(listing, { usual, isRecent, isLive }) : usual;
    const stranded = due === "waiting" && !willWake(listing.id);
    return due ? { listing, section: stranded ? "decisions" : due, stranded, isLive } : [];
  });
}

function usualSection({ summary, ownerPid }: RunListing, isRecent: boolean): Section | null {
  const { status, reason, wakesAt } = summary;
  if (status === "running") return "running";
  if (reason?.code === "pane_question") return "decisions";
  if (status === "waiting")
    return wakesAt !== undefined || ownerPid !== null ? "waiting" : "decisions";
  if (!isRecent) return null;
  return status === "failed" ? "failed" : "ready";
}

async function archivedAmong(app: App, listings: readonly RunListing[]): Promise<Set<string>> {
  const repos = [...new Set(listings.flatMap(({ summary }) => summary.repo ?? []))];
  const read = (gitDir: string): Promise<readonly string[]> =>
    readPreferences(app, gitDir).then(
      ({ archived }) => archived,
      () => [],
    );
  return new Set((await Promise.all(repos.map(read))).flat());
}

/** A clock wakes a run only if some process is there to hear it: its own, its queue's, an operator or a worker. */
function waker(app: App, listings: readonly RunListing[]): (id: string) => boolean {
  const hasOperator = app.holdersOf("operator:").length > 0;
  const owned = listings.filter(({ ownerPid }) => ownerPid !== null);
  const tended = new Set(
    owned.flatMap((it) => [it.id, ...(knownKind(app, it)?.describe(it, app.home).members ?? [])]),
  );
  return (id) => hasOperator || tended.has(id) || app.isOnWorkers(id);
}

export interface Limit {
  readonly account: string;
  readonly reason: Reason;
  readonly until: string | null;
}

/** The accounts that cannot be used now. */
export async function limitedAccounts({ world }: App): Promise<Limit[]> {
  const isLimited = ({ untilMs }: Breaker): boolean => untilMs === null || untilMs > Date.now();
  return (await world.breakers.all()).filter(isLimited).map(({ account, reason, untilMs }) => ({
    ...{ account, reason },
    until: untilMs === null ? null : new Date(untilMs).toISOString(),
  }));
}
