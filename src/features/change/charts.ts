import { setImmediate as breathe } from "node:timers/promises";
import type { App } from "../../app/app.ts";
import { loadApprovedConfig } from "../../app/config/load.ts";
import type { RunListing } from "../../kernel/engine.ts";
import type { AccountSpend, Measure } from "../../steps/limits.ts";
import { roundUsd } from "../../steps/usage.ts";
import { analyse, type Row, type Stats } from "./lanes.ts";
import { isChange } from "./record.ts";
import { rowOfRun } from "./stats.ts";

/** Each change is read whole, so only so many of the latest are counted. */
const MOST_CHANGES = 500;

const DAYS = 14;

export interface Charts extends Omit<Stats, "rows"> {
  /** How many there are, of which `changes` were counted. */
  readonly stored: number;
  /** Over all repositories, oldest first, by the server's clock. */
  readonly days: readonly { day: string; usd: number; tokens: number; turns: number }[];
  readonly accounts: readonly AccountSpend[];
}

/** A listing is replaced when its run changes, so its row holds for as long as it does. */
const rows = new WeakMap<RunListing, Row | null>();

export async function viewCharts(
  app: App,
  listings: readonly RunListing[],
  repo: string | undefined,
): Promise<Charts> {
  const changes = listings.filter(
    (it) => isChange(it) && (repo === undefined || it.summary.root === repo),
  );
  const counted: Row[] = [];
  for (const listing of changes.slice(0, MOST_CHANGES)) {
    if (!rows.has(listing)) {
      rows.set(listing, await rowOfRun(app, listing.id).catch(() => null));
      await breathe();
    }
    const row = rows.get(listing);
    if (row) counted.push(row);
  }
  const { pipeline } = await loadApprovedConfig(
    app.env,
    changes.length > 0 ? (repo ?? null) : null,
  );
  const { rows: _, ...stats } = analyse(counted, pipeline.light_max_tasks);
  return { ...stats, stored: changes.length, ...(await spendOf(app)) };
}

/** The meter tells what was spent since a time, so a day's is the difference between two midnights'. */
async function spendOf({ world }: App): Promise<Pick<Charts, "days" | "accounts">> {
  const now = new Date();
  const midnights = Array.from(
    { length: DAYS },
    (_, index) => new Date(now.getFullYear(), now.getMonth(), now.getDate() - DAYS + 1 + index),
  );
  const since = await Promise.all(midnights.map((day) => world.meter.byAccount(day.getTime())));
  const sum = (index: number, measure: Measure): number =>
    (since[index] ?? []).reduce((total, account) => total + account[measure], 0);
  const days = midnights.map((midnight, index) => {
    const used = (measure: Measure): number => sum(index, measure) - sum(index + 1, measure);
    const day = midnight.toLocaleDateString("sv");
    return { day, usd: roundUsd(used("usd")), tokens: used("tokens"), turns: used("turns") };
  });
  return { days, accounts: since[0] ?? [] };
}
