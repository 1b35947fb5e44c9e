import type { App } from "../../app/app.ts";
import type { Parent, ParentWork } from "../../steps/starting-point.ts";
import { type ChangeState, titleOf } from "../change/machine/state.ts";
import { DOCUMENTS } from "../change/machine/survey.ts";
import { changeState } from "../change/record.ts";
import { diffOf } from "../change/verdicts.ts";

// What a dependent change is told of those that it follows.

const MAX_PARENTS = 20;

/** These changes, after the nearest of those that they follow. */
export async function ancestry({ engine }: App, ids: readonly string[]): Promise<ChangeState[]> {
  const read = (runs: readonly string[]): Promise<ChangeState[]> =>
    Promise.all(runs.map(async (run) => changeState(await engine.view(run))));
  const earlier = (await read(ids)).flatMap(({ settings }) => settings.follows ?? []);
  return read([...new Set([...earlier.map(({ run }) => run), ...ids])].slice(-MAX_PARENTS));
}

/** As a change in the repository at `gitDir` sees them. */
export function asParents(changes: readonly ChangeState[], gitDir: string | undefined): Parent[] {
  return changes.map((change) => {
    const { request, site } = change.params;
    const repo = site.repo.gitDir === gitDir ? null : site.repo.root;
    return { run: change.run, title: titleOf(change), request, repo };
  });
}

/** A worker has no other repository to read a diff from, so there it is the parent's own intake. */
export async function workElsewhere(app: App, change: string): Promise<ParentWork[]> {
  const { follows = [] } = changeState(await app.engine.view(change)).settings;
  const found: ParentWork[] = [];
  for (const { run } of follows.filter(({ repo }) => repo !== null)) {
    const { shipped, snapshot } = changeState(await app.engine.view(run));
    if (!shipped) continue;
    const work = app.isOnWorkers(run)
      ? snapshot?.documents[DOCUMENTS.intake]
      : await app.world.blobs.put((await diffOf(app, run, {})).diff);
    if (work) found.push({ run, work });
  }
  return found;
}
