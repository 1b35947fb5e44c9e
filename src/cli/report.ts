import type { App } from "../app/app.ts";
import type { Remark, Section } from "../app/kind.ts";
import { knownKind } from "../app/kinds.ts";
import type { RunBrief } from "../app/run-view.ts";
import { briefOf } from "../app/views/brief.ts";
import { viewRun } from "../app/views/run.ts";
import { type Limit, limitedAccounts, type Sorted, sortRuns } from "../app/views/sections.ts";
import type { AccountSpend } from "../steps/limits.ts";
import { choicesFor } from "./render/choices.ts";
import { type ReportWords, type ShownKind, terminalOf } from "./render/kind.ts";

const STRANDED = "No process is there to wake it. Resume it, or start the operator.";

export type ReportItem = Pick<RunBrief, "id" | "kind" | "title" | "repo" | "usage"> & ReportWords;

/** The morning's page, over every repository. Scripts read it, so it only ever gains fields. */
export interface Report extends Readonly<Record<Section, ReportItem[]>> {
  readonly since: string;
  readonly limits: readonly Limit[];
  readonly remarks: readonly Remark[];
  readonly spend: readonly AccountSpend[];
}

/** What is still open is listed however old it is. What has ended is listed from `sinceMs` on. */
export async function buildReport(
  app: App,
  kinds: readonly ShownKind[],
  sinceMs: number,
): Promise<Report> {
  const sections: Record<Section, ReportItem[]> = {
    decisions: [],
    ready: [],
    failed: [],
    waiting: [],
    running: [],
  };
  const listings = await app.engine.list();
  const remarks = await Promise.all(
    kinds.map(
      (it) =>
        it.remarks?.(
          app,
          listings.filter(({ kind }) => kind === it.name),
          sinceMs,
        ) ?? [],
    ),
  );
  for (const sorted of await sortRuns(app, listings, sinceMs)) {
    const item = await itemOf(app, kinds, sorted);
    // What belongs to no one repository speaks for several runs, and comes first.
    if (item)
      sections[sorted.section][sorted.listing.summary.repo === null ? "unshift" : "push"](item);
  }
  const weight = ({ repo, attention }: ReportItem): number =>
    repo === null ? Number.MAX_SAFE_INTEGER : (attention?.weight ?? 0);
  sections.ready.sort((a, b) => weight(b) - weight(a));
  return {
    since: new Date(sinceMs).toISOString(),
    ...sections,
    limits: await limitedAccounts(app),
    remarks: remarks.flat(),
    spend: await app.world.meter.byAccount(sinceMs),
  };
}

async function itemOf(
  app: App,
  kinds: readonly ShownKind[],
  sorted: Sorted,
): Promise<ReportItem | null> {
  const { listing, section, stranded } = sorted;
  const { id, kind, title, repo, usage, reason } = briefOf(app, listing);
  const item = { id, kind, title, repo, usage, reason };
  const look = [{ label: "look", command: `drover show ${id}` }];
  // One run that cannot be read must not hide the others.
  const run = await viewRun(app, id).catch(() => null);
  if (!run) return { ...item, details: [], choices: look };
  // Only a full view knows of a merge that was made with git.
  if (knownKind(app, run)?.isMerged?.(run)) return null;
  const view = await terminalOf({ kinds }, run);
  const isAttended = section === "waiting" && listing.ownerPid !== null;
  const choices = run.status === "succeeded" ? look : isAttended ? [] : choicesFor(run, view);
  const words = {
    reason: run.reason,
    details: run.question?.details ?? [],
    choices,
    ...view.report?.(run, sorted),
  };
  return { ...item, ...words, details: [...words.details, ...(stranded ? [STRANDED] : [])] };
}
