import { entriesOf } from "../features/queue/find.ts";
import type { EntryFacts } from "../features/queue/machine/outline.ts";
import type { RunListing } from "../kernel/engine.ts";
import type { Reason } from "../kernel/errors.ts";
import { hasEnded } from "../kernel/run.ts";
import type { AccountSpend, Breaker } from "../steps/limits.ts";
import { describeFinding } from "../steps/proof.ts";
import type { App } from "./app.ts";
import { readPreferences } from "./preferences.ts";
import { isShelved } from "./runs.ts";
import { briefOf, type RunBrief } from "./views/brief.ts";
import { type Choice, choicesFor, mergeChoices } from "./views/choices.ts";
import { viewRun } from "./views/run.ts";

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

interface Sorted {
  readonly run: RunBrief;
  readonly section: Section;
  readonly toLand: readonly EntryFacts[];
  /** A live process is running it. */
  readonly owned: boolean;
  /** It waits on a clock that no process will hear. */
  readonly stranded: boolean;
}

/** What is still open is listed however old it is. What has ended is listed from `sinceMs` on. */
export async function buildReport(app: App, sinceMs: number): Promise<Report> {
  const sections: Record<Section, ReportItem[]> = {
    decisions: [],
    ready: [],
    failed: [],
    waiting: [],
    running: [],
  };
  for (const it of await sortRuns(app, await app.engine.list(), sinceMs))
    sections[it.section][it.run.queue ? "unshift" : "push"](await itemOf(app, it));
  return {
    since: new Date(sinceMs).toISOString(),
    ...sections,
    limits: await closedAccounts(app),
    spend: await app.world.meter.byAccount(sinceMs),
  };
}

export async function closedAccounts({ world }: App): Promise<Report["limits"]> {
  const isClosed = ({ untilMs }: Breaker): boolean => untilMs === null || untilMs > Date.now();
  return (await world.breakers.all()).filter(isClosed).map(({ account, reason, untilMs }) => ({
    ...{ account, reason },
    until: untilMs === null ? null : new Date(untilMs).toISOString(),
  }));
}

/** Gives those of the listings that belong in a section, oldest first. */
export async function sortRuns(
  app: App,
  listings: readonly RunListing[],
  sinceMs: number,
): Promise<Sorted[]> {
  const parts = new Set(
    listings.flatMap(({ kind, children }) => (kind === "workflow" ? children : [])),
  );
  const shelves = new Map<string, Promise<Set<string>>>();
  const archivedIn = (gitDir: string): Promise<Set<string>> => {
    const shelf =
      shelves.get(gitDir) ??
      readPreferences(app, gitDir).then(
        ({ archived }) => new Set(archived),
        () => new Set<string>(),
      );
    shelves.set(gitDir, shelf);
    return shelf;
  };
  const shown: { listing: RunListing; run: RunBrief }[] = [];
  for (const listing of listings.toReversed()) {
    const { repo } = listing.summary;
    const run = briefOf(app.home, listing);
    const shelved = repo !== null && isShelved(run, await archivedIn(repo));
    if (!parts.has(listing.id) && !shelved) shown.push({ listing, run });
  }
  // A queue does not hear of what is merged, rejected or archived by hand.
  const live = new Set(
    shown.flatMap(({ run }) => (run.status === "cancelled" || run.change?.merged ? [] : run.id)),
  );
  const willWake = waker(app, listings);
  return shown.flatMap(({ listing, run }) => {
    const toLand = (run.queue?.entries ?? []).filter(
      ({ id, state }) => state === "done" && live.has(id),
    );
    const due = sectionOf(listing, run, sinceMs, toLand);
    const stranded = due === "waiting" && !willWake(run.id);
    const section = stranded ? "decisions" : due;
    return section ? { run, section, toLand, stranded, owned: listing.ownerPid !== null } : [];
  });
}

/** A clock wakes a run only if some process is there to hear it: its own, its queue's, an operator or a worker. */
function waker(app: App, listings: readonly RunListing[]): (id: string) => boolean {
  const hasOperator = app.holdersOf("operator:").length > 0;
  const owned = listings.filter(({ ownerPid }) => ownerPid !== null);
  const tended = new Set(owned.flatMap((it) => [it, ...entriesOf(it)].map(({ id }) => id)));
  return (id) => hasOperator || tended.has(id) || app.isOnWorkers(id);
}

function sectionOf(
  { summary, updatedAt, ownerPid }: RunListing,
  run: RunBrief,
  sinceMs: number,
  toLand: readonly EntryFacts[],
): Section | null {
  const { status, reason, kind, change, loop, workflow, queue } = run;
  if (kind === "proof" || workflow?.dryRun || status === "cancelled" || reason?.code === "queued")
    return null;
  // A queue's changes speak for themselves, unless it has shipped some that are still to land.
  if (queue && (hasEnded(status) || reason?.code === "entries_waiting")) {
    if (updatedAt < sinceMs) return null;
    // Those that never began cannot.
    if (status === "failed" && queue.entries.some(({ state }) => state === "ready"))
      return "failed";
    return toLand.length > 1 ? "ready" : null;
  }
  if (status === "running") return "running";
  if (reason?.code === "pane_question") return "decisions";
  if (status === "waiting")
    return summary.wakesAt !== undefined || ownerPid !== null ? "waiting" : "decisions";
  if (
    status === "succeeded" &&
    (change ?? loop)?.proof?.verdict === "held" &&
    !change?.accepted &&
    !change?.merged
  )
    return "decisions";
  if (updatedAt < sinceMs) return null;
  return status === "failed" ? "failed" : "ready";
}

async function itemOf(
  app: App,
  { run: brief, section, toLand, owned, stranded }: Sorted,
): Promise<ReportItem> {
  const { id, kind, title, repo, usage, reason, change, loop } = brief;
  const item = { id, kind, title, repo, usage, reason };
  // One run that cannot be read must not hide the others.
  const run = await viewRun(app, id).catch(() => null);
  if (!run)
    return { ...item, details: [], choices: [{ label: "look", command: `drover show ${id}` }] };
  if (run.queue && section === "ready") {
    const order = toLand.map((it) =>
      it.verdict === "held" ? `${it.id} (if you accept it)` : it.id,
    );
    const choices = [{ label: "land them all, in order", command: `drover queue merge ${id}` }];
    return {
      ...item,
      reason: null,
      details: [`They merge in this order: ${order.join(", ")}`],
      choices,
    };
  }
  if (run.status !== "succeeded") {
    const choices = section === "waiting" && owned ? [] : choicesFor(run);
    const halts = (run.queue?.entries ?? []).flatMap((it) =>
      it.state === "halted" && it.reason ? `${it.id}: ${it.reason.message.split("\n")[0]}` : [],
    );
    if (stranded) halts.push("No process is there to wake it. Resume it, or start the operator.");
    return { ...item, details: run.question?.details ?? halts, choices };
  }
  const findings = ((change ?? loop)?.proof?.findings ?? []).map(describeFinding);
  const held = {
    code: "held",
    message: `${(change ?? loop)?.proof?.checks.length ? "Its check passes, but you" : "You"} must look at what the proof found.`,
  };
  const unchecked = { code: "unchecked", message: "No check covers it, so nothing was run." };
  return {
    ...item,
    reason:
      section === "decisions" ? held : change?.proof?.verdict === "unchecked" ? unchecked : reason,
    details:
      section === "decisions"
        ? findings
        : (change?.assumptions ?? []).map((it) => `Assumed: ${it}`),
    choices: mergeChoices(run),
  };
}
