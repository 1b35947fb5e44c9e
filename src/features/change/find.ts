import { join } from "node:path";
import { findRepository, type Location, requireRepository } from "../../adapters/git/repository.ts";
import type { App } from "../../app/app.ts";
import { readPreferences } from "../../app/preferences.ts";
import type { RunBrief } from "../../app/run-view.ts";
import { findRun } from "../../app/runs.ts";
import { briefOf } from "../../app/views/brief.ts";
import { InputError } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";
import { some } from "../../kernel/text.ts";
import { archiveDir, pointedAt } from "./fab/archive.ts";
import { type FabFolder, findFolders, readFolder } from "./fab/folders.ts";
import { CHANGES_DIR } from "./machine/survey.ts";
import { isChange, mountedShip, requireChange } from "./record.ts";

/** A change as a person means it: a run, a folder of fab-kit's, or both. */
export interface Known {
  /** The run's id, or else the folder's name. */
  readonly name: string;
  readonly run: RunBrief | null;
  /** As it is in the user's checkout. */
  readonly folder: FabFolder | null;
  readonly archived: boolean;
}

/** It has not been given up or merged. */
export const isLive = ({ status, change }: RunBrief): boolean =>
  status !== "cancelled" && !change?.merged;

/** A repository's changes: its runs, newest first, and then the folders that no run has taken over. */
export async function changesIn(
  app: App,
  { root, gitDir }: Location,
  withArchive = false,
): Promise<Known[]> {
  const { archived } = await readPreferences(app, gitDir);
  const listings = (await app.engine.list({ repo: gitDir })).filter(isChange);
  const folders: FabFolder[] = [];
  for (const dir of await findFolders(join(root, CHANGES_DIR), withArchive ? undefined : 1))
    folders.push(await readFolder(dir));
  const runs = listings.map((listing): Known => {
    const run = briefOf(app, listing);
    // A cancelled run lets go of its folder, so that the change can be taken over again.
    const folder =
      folders.find(({ name }) => run.status !== "cancelled" && name === run.change?.folder) ?? null;
    return { name: run.id, run, folder, archived: archived.includes(run.id) };
  });
  const others = folders
    .filter((folder) => !runs.some((it) => it.folder === folder))
    .map((folder) => ({
      name: folder.name,
      run: null,
      folder,
      archived: folder.dir.startsWith(archiveDir(root)),
    }));
  return [...runs, ...others.reverse()].filter((it) => withArchive || !it.archived);
}

export async function activeName(app: App, { root, gitDir }: Location): Promise<string | null> {
  return (await readPreferences(app, gitDir)).active ?? pointedAt(root);
}

export const answersTo = ({ name, run }: Known, wanted: string): boolean =>
  [name, run?.branch, run?.change?.folder, run?.change?.source?.id].some(
    (it) => it?.toLowerCase() === wanted.toLowerCase(),
  );

/** By its id or the start of one, or by any part of its folder's name. With no name, the active or the only one. */
export async function findChange(
  app: App,
  given: string | undefined,
  withArchive = false,
): Promise<Known> {
  const known = await findShippable(app, given, withArchive);
  if (known.run) requireChange(known.run);
  return known;
}

/** A change, or by its id a loop or a workflow. */
export async function findShippable(
  app: App,
  given: string | undefined,
  withArchive = false,
): Promise<Known> {
  const location =
    given === undefined
      ? await requireRepository(app.cwd, app.env)
      : await findRepository(app.cwd, app.env);
  const all = location ? await changesIn(app, location, withArchive) : [];
  if (given === undefined) {
    const active = location && (await activeName(app, location));
    const open = all.filter(({ run, archived }) => !archived && (!run || isLive(run)));
    const meant =
      all.find((it) => active && answersTo(it, active)) ?? (open.length === 1 ? open[0] : null);
    if (meant) return meant;
    const message =
      open.length === 0
        ? "This repository has no open change."
        : `Name one of ${some(open.map(({ name }) => name))}, or make it the active one.`;
    throw new InputError("no_active_change", message, {
      remedies: open.length === 0 ? [] : [remedy("Make one active", "switch_change", {})],
    });
  }

  const wanted = given.trim().toLowerCase();
  const exact = all.filter((it) => answersTo(it, wanted));
  const loose = all.filter(({ run, folder }) => {
    const name = folder?.name ?? (run && isLive(run) ? run.change?.folder : null);
    return wanted !== "" && (run?.id.startsWith(wanted) || name?.toLowerCase().includes(wanted));
  });
  const match =
    exact.find(({ run }) => !run || isLive(run)) ??
    exact[0] ??
    (loose.length === 1 ? loose[0] : null);
  if (match) return match;
  if (loose.length > 1)
    throw new InputError(
      "ambiguous_run",
      `"${given}" could be ${some(loose.map(({ name }) => name))}. Type more of it.`,
    );
  const record = await app.engine.view(await findRun(app, given));
  if (mountedShip(record) === undefined) requireChange(record);
  return { name: record.id, run: briefOf(app, record), folder: null, archived: false };
}

/** For a command that only a run can take. */
export async function findChangeRun(app: App, given: string | undefined): Promise<string> {
  const { run, name } = await findShippable(app, given);
  if (run) return run.id;
  const message = `${name} is a folder that Drover has not taken over.`;
  throw new InputError("not_taken_over", message, {
    remedies: [remedy("Take it over", "continue_change", { id: name })],
  });
}
