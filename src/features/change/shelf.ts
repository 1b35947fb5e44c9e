import { existsSync } from "node:fs";
import { type Location, requireRepository } from "../../adapters/git/repository.ts";
import type { App } from "../../app/app.ts";
import { editPreferences } from "../../app/preferences.ts";
import { InputError } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";
import { hasEnded } from "../../kernel/run.ts";
import { tickBacklog } from "./backlog.ts";
import { archiveFolder, pointAt, restoreFolder } from "./fab/archive.ts";
import { activeName, answersTo, changesIn, findChange, type Known } from "./find.ts";
import { sinceShipped } from "./local-branch.ts";
import { currentStage, type Stage } from "./machine/stages.ts";

// Which of a repository's changes are at hand: listing, switching, archiving and restoring.

/** A change as `change list` prints it. Scripts read it, so it only ever gains fields. */
export interface ChangeListing {
  /** The run's id, or else the folder's name. */
  readonly name: string;
  readonly title: string;
  readonly run: string | null;
  readonly folder: string | null;
  readonly stage: Stage | null;
  /** Such as `active`, `ready`, `held`, `merged` or `unreadable`. It is an open set. */
  readonly state: string;
  readonly pr: string | null;
  readonly worktree: string | null;
  readonly active: boolean;
  readonly archived: boolean;
}

function listing(known: Known, active: string | null): ChangeListing {
  const { name, run, folder, archived } = known;
  const progress = run?.change?.progress ?? folder?.progress;
  const stage = progress ? currentStage(progress) : null;
  const prs = folder?.status.prs;
  const inFolder = progress ? (stage ? progress[stage] : "done") : "unreadable";
  return {
    name,
    title: run?.title ?? folder?.title ?? name,
    run: run?.id ?? null,
    folder: run?.change?.folder ?? folder?.name ?? null,
    stage,
    state: run ? stateOf(run) : inFolder,
    pr: run?.change?.pr ?? (Array.isArray(prs) && prs.length > 0 ? String(prs.at(-1)) : null),
    worktree: run?.worktree && existsSync(run.worktree) ? run.worktree : null,
    active: active !== null && answersTo(known, active),
    archived,
  };
}

function stateOf({ status, reason, change }: NonNullable<Known["run"]>): string {
  if (change?.merged) return "merged";
  if (change?.rejected) return "rejected";
  if (status !== "succeeded" || reason) return status;
  if (change?.accepted) return "accepted";
  if (change?.proof?.verdict !== "proven") return change?.proof?.verdict ?? status;
  return change.proof.strength.grade === "untested" ? "untested" : "ready";
}

export async function listChanges(app: App, archived: boolean): Promise<ChangeListing[]> {
  const location = await requireRepository(app.cwd, app.env);
  const active = await activeName(app, location);
  const all = await changesIn(app, location, archived);
  const listings: ChangeListing[] = [];
  for (const known of all.filter((it) => it.archived === archived)) {
    const since = known.run && (await sinceShipped(app, known.run));
    const state = since && (since.code === "merged" ? "merged" : "moved");
    listings.push({ ...listing(known, active), ...(state && { state }) });
  }
  return listings;
}

const locationOf = (app: App, { run }: Known): Promise<Location> =>
  requireRepository(
    run?.repo && !run.change?.folder && existsSync(run.repo) ? run.repo : app.cwd,
    app.env,
  );

export async function switchTo(app: App, name: string): Promise<ChangeListing> {
  const known = await findChange(app, name);
  const { root, gitDir } = await locationOf(app, known);
  // fab-kit's pointer belongs to one checkout, and is enough for a change that has only a folder.
  await editPreferences(app, gitDir, () => ({ active: known.run?.id ?? null }));
  if (known.folder) await pointAt(root, known.folder.name);
  return listing(known, known.name);
}

export async function archive(
  app: App,
  name: string | undefined,
  force: boolean,
): Promise<ChangeListing> {
  const known = await findChange(app, name, true);
  const { run, folder } = known;
  const { root, gitDir } = await locationOf(app, known);
  const hydrate = folder?.progress?.hydrate ?? "pending";
  const isOver = run ? hasEnded(run.status) : ["done", "skipped"].includes(hydrate);
  if (!isOver && !force && !known.archived) {
    const why = run ? "has not ended" : (folder?.problem ?? "has not been through hydrate");
    const cause = folder?.problem && !run ? why : `${known.name} ${why}`;
    throw new InputError("change_unfinished", `${cause}.`, {
      remedies: [remedy("Archive it all the same", "repeat_with", { force: true })],
    });
  }
  if (folder) await archiveFolder(root, folder);
  const source = run?.change?.source;
  const item = source?.kind === "backlog" ? source.id : folder?.name.split("-")[1];
  // What was given up is still to do.
  if (item && (!run || run.status === "succeeded")) await tickBacklog(root, item);
  if (run) {
    await editPreferences(app, gitDir, ({ active, archived }) => ({
      active: active === run.id ? null : active,
      archived: [...new Set([...archived, run.id])],
    }));
  }
  return listing({ ...known, archived: true }, null);
}

export async function restore(app: App, name: string): Promise<ChangeListing> {
  const known = await findChange(app, name, true);
  const { root, gitDir } = await locationOf(app, known);
  if (known.folder) await restoreFolder(root, known.folder);
  await editPreferences(app, gitDir, ({ archived }) => ({
    archived: archived.filter((it) => it !== known.name),
  }));
  return listing({ ...known, archived: false }, null);
}
