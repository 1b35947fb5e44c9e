import type { RunListing } from "../kernel/engine.ts";
import type { Reason } from "../kernel/errors.ts";
import { describeFinding } from "../steps/proof.ts";
import type { AccountSpend, Breaker } from "../steps/terms.ts";
import type { App } from "./app.ts";
import { type Choice, choicesFor, mergeChoices } from "./views/choices.ts";
import { briefOf, type RunBrief, viewRun } from "./views/run.ts";

export interface ReportItem extends Pick<RunBrief, "id" | "kind" | "title" | "repo" | "usage"> {
  readonly reason: Reason | null;
  /** What to read before choosing, a line each: findings, questions or assumptions. */
  readonly details: readonly string[];
  readonly choices: readonly Choice[];
}

/** The morning's page, over every repository. Scripts read it, so it only ever gains fields. */
export interface Report {
  readonly since: string;
  readonly decisions: ReportItem[];
  readonly ready: ReportItem[];
  readonly failed: ReportItem[];
  readonly waiting: ReportItem[];
  readonly running: ReportItem[];
  /** The accounts that are closed now. */
  readonly limits: readonly {
    readonly account: string;
    readonly reason: Reason;
    readonly until: string | null;
  }[];
  readonly spend: readonly AccountSpend[];
}

type Section = "decisions" | "ready" | "failed" | "waiting" | "running";

/** What is still open is listed however old it is. What has ended is listed from `sinceMs` on. */
export async function buildReport(app: App, sinceMs: number): Promise<Report> {
  const sections: Record<Section, ReportItem[]> = {
    decisions: [],
    ready: [],
    failed: [],
    waiting: [],
    running: [],
  };
  const listings = await app.engine.list();
  const parts = new Set(
    listings.flatMap(({ kind, children }) => (kind === "workflow" ? children : [])),
  );
  for (const listing of listings.toReversed()) {
    const run = briefOf(app.home, listing);
    const section = parts.has(run.id) ? null : sectionOf(listing, run, sinceMs);
    if (section) sections[section].push(await itemOf(app, run, section));
  }
  const isClosed = ({ untilMs }: Breaker): boolean => untilMs === null || untilMs > Date.now();
  return {
    since: new Date(sinceMs).toISOString(),
    ...sections,
    limits: (await app.world.breakers.all())
      .filter(isClosed)
      .map(({ account, reason, untilMs }) => ({
        ...{ account, reason },
        until: untilMs === null ? null : new Date(untilMs).toISOString(),
      })),
    spend: await app.world.meter.byAccount(sinceMs),
  };
}

function sectionOf(
  { summary, updatedAt, ownerPid }: RunListing,
  run: RunBrief,
  sinceMs: number,
): Section | null {
  const { status, kind, change, loop, workflow } = run;
  if (kind === "proof" || workflow?.dryRun || status === "cancelled") return null;
  if (status === "running") return "running";
  if (status === "waiting")
    return summary.wakesAt !== undefined || ownerPid !== null ? "waiting" : "decisions";
  if (status === "succeeded" && (change ?? loop)?.proof?.verdict === "held") return "decisions";
  if (updatedAt < sinceMs) return null;
  return status === "failed" ? "failed" : "ready";
}

async function itemOf(app: App, brief: RunBrief, section: Section): Promise<ReportItem> {
  const { id, kind, title, repo, usage, reason, change, loop } = brief;
  const item = { id, kind, title, repo, usage, reason };
  // One run that cannot be read must not hide the others.
  const run = await viewRun(app, id).catch(() => null);
  if (!run)
    return { ...item, details: [], choices: [{ label: "look", command: `drover show ${id}` }] };
  if (run.status !== "succeeded") {
    const unattended =
      section === "waiting" && (await app.engine.list({ idPrefix: id }))[0]?.ownerPid === null;
    const choices = section === "waiting" && !unattended ? [] : choicesFor(run);
    return { ...item, details: run.question?.details ?? [], choices };
  }
  const findings = ((change ?? loop)?.proof?.findings ?? []).map(describeFinding);
  const held = {
    code: "held",
    message: "Its check passes, but you must look at what the proof found.",
  };
  const unchecked = { code: "unchecked", message: "No check covers it, so nothing was run." };
  return {
    ...item,
    reason:
      section === "decisions" ? held : change?.proof?.verdict === "unchecked" ? unchecked : reason,
    details: section === "decisions" ? findings : [],
    choices: mergeChoices(run),
  };
}
