import { existsSync } from "node:fs";
import { type Foothold, removeCheckouts } from "../effects/workspace/clean.ts";
import { explain, type Reason } from "../kernel/errors.ts";
import { hasEnded } from "../kernel/run.ts";
import { workflowMachine } from "../machines/workflow/machine.ts";
import { workspaceOf } from "../machines/workflow/state.ts";
import type { App } from "./app.ts";
import { workflowState, workOf } from "./machines.ts";
import { listRuns } from "./runs.ts";

export interface Cleaning {
  /** `saved` is the ref that holds what a checkout had and no other ref did. Parallel branches may need more. */
  readonly cleaned: { id: string; worktree: string; saved: string | null; alsoSaved: string[] }[];
  readonly refused: { id: string; reason: Reason }[];
}

/** The runs that have ended and still have a worktree. */
export async function cleanable(app: App, everywhere: boolean): Promise<string[]> {
  const runs = await listRuns(app, everywhere);
  return runs.filter(({ status, worktree }) => hasEnded(status) && worktree).map(({ id }) => id);
}

/** Branches, snapshots, logs and the journal stay, so a cleaned run can still be resumed. */
export async function cleanRuns(
  app: App,
  ids: readonly string[],
  dryRun: boolean,
): Promise<Cleaning> {
  const { engine, world, exclusively } = app;
  const cleaning: Cleaning = { cleaned: [], refused: [] };
  for (const id of ids) {
    try {
      const work = workOf(await engine.view(id));
      if (!work) continue;
      const { worktree } = work.site;
      const existed = existsSync(worktree);
      const [saved = null, ...alsoSaved] = dryRun
        ? []
        : await engine.withRunHeld(id, async () =>
            removeCheckouts(world, work, await footholdsOf(app, id), { run: id, exclusively }),
          );
      if (existed || saved) cleaning.cleaned.push({ id, worktree, saved, alsoSaved });
    } catch (error) {
      cleaning.refused.push({ id, reason: explain(error) });
    }
  }
  return cleaning;
}

/** A workflow has one for each parallel branch, and those of its unfinished sub-workflows. */
async function footholdsOf(app: App, run: string): Promise<Foothold[]> {
  const record = await app.engine.view(run);
  if (record.kind !== workflowMachine.kind) {
    const { site, snapshot } = workOf(record) ?? {};
    return site && snapshot ? [{ run, worktree: site.worktree, snapshot }] : [];
  }
  const state = workflowState(record);
  const footholds: Foothold[] = Object.values(state.cursors)
    .filter(({ snapshot }) => snapshot)
    .map((cursor) => ({ ...workspaceOf(state, cursor), run }));
  for (const child of record.children)
    if (!hasEnded((await app.engine.view(child)).summary.status))
      footholds.push(...(await footholdsOf(app, child)));
  return footholds;
}
