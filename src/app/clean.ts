import { existsSync } from "node:fs";
import { Git, runRef } from "../adapters/git/git.ts";
import { findRepository } from "../adapters/git/repository.ts";
import {
  dropRefs,
  filesToKeep,
  type KeptFiles,
  removeCheckouts,
} from "../adapters/workspace/clean.ts";
import type { RunRecord } from "../kernel/engine.ts";
import { explain, type Reason } from "../kernel/errors.ts";
import { hasEnded } from "../kernel/run.ts";
import type { App } from "./app.ts";
import { kindOf, type Restart } from "./kind.ts";
import { viewOf } from "./kinds.ts";
import { readPreferences } from "./preferences.ts";
import { briefOf } from "./views/brief.ts";
import { viewRun } from "./views/run.ts";

export interface Cleaned {
  readonly id: string;
  readonly worktree: string;
  /** The ref that holds what a checkout had and no other ref did. Parallel branches may need more. */
  readonly saved: string | null;
  readonly alsoSaved: readonly string[];
  /** Absent if there are none. */
  readonly kept?: readonly KeptFiles[];
}

export interface Cleaning {
  readonly cleaned: Cleaned[];
  /** The refs and the branch of each change that is both merged and archived. */
  readonly dropped: { id: string; refs: string[] }[];
  readonly refused: { id: string; reason: Reason }[];
}

/** The runs that have ended and still have a worktree, or are archived and still have refs. */
export async function cleanable(app: App, everywhere: boolean): Promise<string[]> {
  const repo = everywhere ? undefined : (await findRepository(app.cwd, app.env))?.gitDir;
  const listings = await app.engine.list(repo ? { repo } : {});
  const archived = new Set<string>();
  for (const gitDir of new Set(listings.flatMap(({ summary }) => summary.repo ?? []))) {
    const ids = (await readPreferences(app, gitDir)).archived;
    if (ids.length === 0 || !existsSync(gitDir)) continue;
    const refs = await Git.at(gitDir, app.env).run(["for-each-ref", runRef("*", "base")]);
    for (const id of ids) if (refs.includes(runRef(id, "base"))) archived.add(id);
  }
  return listings
    .map((listing) => briefOf(app, listing))
    .filter(({ id, status, worktree }) => hasEnded(status) && (worktree || archived.has(id)))
    .map(({ id }) => id);
}

/** Logs and the journal stay, and so do the refs of unmerged work, so a cleaned run can still be resumed. */
export async function cleanRuns(
  app: App,
  ids: readonly string[],
  dryRun: boolean,
): Promise<Cleaning> {
  const { engine, world, exclusively } = app;
  const cleaning: Cleaning = { cleaned: [], dropped: [], refused: [] };
  for (const id of ids) {
    try {
      const record = await engine.view(id);
      const view = await viewOf(app, record);
      const work = view.workspace?.(record);
      if (!work) continue;
      const { worktree, repo, branch } = work.site;
      const existed = existsSync(worktree);
      const { saved: refs, kept } = dryRun
        ? { saved: [], kept: await filesToKeep(world, work, id) }
        : await engine.withRunHeld(id, async () =>
            removeCheckouts(world, work, await restartsOf(app, id), { run: id, exclusively }),
          );
      const [saved = null, ...alsoSaved] = refs;
      if (existed || saved)
        cleaning.cleaned.push({ id, worktree, saved, alsoSaved, ...(kept.length > 0 && { kept }) });

      const isArchived = (await readPreferences(app, repo.gitDir)).archived.includes(id);
      const commit = isArchived && (await isMerged(app, record)) && work.tip;
      const dropped = commit
        ? await dropRefs(Git.of(repo, app.env), { run: id, branch, commit }, dryRun)
        : [];
      if (dropped.length > 0) cleaning.dropped.push({ id, refs: dropped });
    } catch (error) {
      cleaning.refused.push({ id, reason: explain(error) });
    }
  }
  return cleaning;
}

async function isMerged(app: App, record: RunRecord): Promise<boolean> {
  return (
    hasEnded(record.summary.status) &&
    Boolean(kindOf(app, record).isMerged?.(await viewRun(app, record.id)))
  );
}

/** Read while the run is held, so that it cannot move on meanwhile. */
async function restartsOf(app: App, run: string): Promise<Restart[]> {
  const record = await app.engine.view(run);
  const view = await viewOf(app, record);
  const { site, snapshot } = view.workspace?.(record) ?? {};
  return (
    (await view.restarts?.(app, record)) ??
    (site && snapshot ? [{ run, worktree: site.worktree, snapshot }] : [])
  );
}
