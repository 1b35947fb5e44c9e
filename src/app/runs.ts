import { setTimeout as sleep } from "node:timers/promises";
import { findRepository } from "../adapters/git/repository.ts";
import { InputError } from "../kernel/errors.ts";
import { remedy } from "../kernel/remedy.ts";
import { some } from "../kernel/text.ts";
import type { App, Place } from "./app.ts";
import { readPreferences } from "./preferences.ts";
import type { RunBrief } from "./run-view.ts";
import { briefOf } from "./views/brief.ts";

const STOP_TIMEOUT_MS = 10_000;
const PAGE = 100;

/** The one run whose id starts with `prefix`, in whichever repository. */
export async function findRun({ engine }: App, prefix: string): Promise<string> {
  const idPrefix = prefix.trim().toLowerCase();
  const ids = idPrefix === "" ? [] : (await engine.list({ idPrefix })).map(({ id }) => id);
  const [only] = ids.includes(idPrefix) ? [idPrefix] : ids;
  if (only === undefined) {
    throw new InputError("unknown_run", `No run's id starts with "${prefix}".`, {
      remedies: [remedy("List the runs", "list_runs", {})],
    });
  }
  if (ids.length === 1 || only === idPrefix) return only;
  throw new InputError("ambiguous_run", `"${prefix}" could be ${some(ids)}. Type more of the id.`);
}

/** This repository's runs, newest first. Outside any repository, all of them. */
export async function listRuns(app: App, everywhere: boolean): Promise<RunBrief[]> {
  const location = everywhere ? null : await findRepository(app.cwd, app.env);
  const listings = await app.engine.list(location ? { repo: location.gitDir } : {});
  return listings.map((listing) => briefOf(app, listing));
}

/**
 * The newest `limit` runs, without the changes that were archived in this repository. They come in
 * pages, because holding thousands at once costs more in collecting garbage than reading them does.
 */
export async function* listUnarchived(
  app: App,
  everywhere: boolean,
  limit = Number.POSITIVE_INFINITY,
): AsyncGenerator<RunBrief[]> {
  const location = everywhere ? null : await findRepository(app.cwd, app.env);
  const archived = new Set(location ? (await readPreferences(app, location.gitDir)).archived : []);
  const size = Math.min(PAGE, limit);
  const filter = { limit: size, ...(location && { repo: location.gitDir }) };
  for (let left = limit, olderThan = ""; left > 0; ) {
    const listings = await app.engine.list({ ...filter, olderThan });
    const runs = listings.map((it) => briefOf(app, it)).filter((it) => !isShelved(it, archived));
    yield runs.slice(0, left);
    // Fewer is the end of the list, and more is all of it.
    if (listings.length !== size) return;
    left -= runs.length;
    olderThan = listings.at(-1)?.id ?? "";
  }
}

/** An archived change shows again while it runs. */
export function isShelved(run: Pick<RunBrief, "id" | "status">, archived: Set<string>): boolean {
  return run.status !== "running" && archived.has(run.id);
}

/** Waits, within a bound, for whichever process has the run to let go of it. */
export async function untilReleased({ engine }: App, id: string): Promise<boolean> {
  for (const deadline = Date.now() + STOP_TIMEOUT_MS; Date.now() < deadline; await sleep(50)) {
    const [listing] = await engine.list({ idPrefix: id });
    if (!listing?.ownerPid) return true;
  }
  return false;
}

/** Whether a git command typed in this process's own folder would reach the run's repository. */
export async function isInRepo({ env }: Place, { repo }: RunBrief): Promise<boolean> {
  return (await findRepository(process.cwd(), env))?.root === repo;
}

/** The root of the repository that a command was given in, if any. */
export async function rootHere({ cwd, env }: Place): Promise<string | null> {
  return (await findRepository(cwd, env))?.root ?? null;
}
