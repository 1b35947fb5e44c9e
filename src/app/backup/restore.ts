import { existsSync, readFileSync } from "node:fs";
import { chmod, copyFile, mkdir, rename } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { copyFolder } from "../../adapters/files/copy.ts";
import { flush } from "../../adapters/files/durable.ts";
import { hashOf } from "../../adapters/files/store.ts";
import { Git } from "../../adapters/git/git.ts";
import { explain, InputError } from "../../kernel/errors.ts";
import { some } from "../../kernel/text.ts";
import { Database } from "../../runtime/database.ts";
import { livePid } from "../../runtime/identity.ts";
import { configFileIn, Home } from "../home.ts";
import { HOME_COPY, readManifest } from "./manifest.ts";
import { restoreRefs } from "./refs.ts";
import type { BackupReport } from "./take.ts";

export interface RestoreReport extends BackupReport {
  /** Where the journal that was replaced is now. */
  readonly replaced: string | null;
  /** The start of the refs that keep what the runs did after the backup, if they did anything. */
  readonly laterWork: string | null;
}

/** Replaces the journal, and adds the files and refs that are missing. It deletes nothing. */
export async function restoreBackup(env: NodeJS.ProcessEnv, dir: string): Promise<RestoreReport> {
  const home = new Home(env);
  const { takenAt, runs, ...manifest } = await readManifest(dir);
  if (manifest.home !== home.dir) {
    const message = `This backup is of ${manifest.home}, and its runs name their files by that path. Restore it with DROVER_HOME set to that.`;
    throw new InputError("backup_elsewhere", message);
  }
  const copy = join(dir, HOME_COPY);
  const [journal, config] = [basename(home.journal), basename(configFileIn(copy))];
  requireWhole(join(copy, journal));
  requireIdle(home);

  await copyFolder(copy, home.dir, (name, isFolder) => {
    const path = join(home.dir, name);
    const due = isFolder || !existsSync(path) || isDamagedBlob(home, path);
    return due && name !== journal && name !== config;
  });
  if (existsSync(join(copy, config)) && !existsSync(home.configFile)) {
    await mkdir(dirname(home.configFile), { recursive: true });
    await copyFile(join(copy, config), home.configFile);
  }
  const repositories: string[] = [];
  const skipped: BackupReport["skipped"][number][] = [];
  const mark = `replaced-${Date.now()}`;
  const aside = `refs/drover/${mark}/`;
  let laterWork: string | null = null;
  for (const saved of manifest.repositories) {
    try {
      if (await restoreRefs(Git.at(saved.gitDir, env), saved, { dir, aside })) laterWork = aside;
      repositories.push(saved.gitDir);
    } catch (error) {
      skipped.push({ repository: saved.gitDir, reason: explain(error) });
    }
  }
  const replaced = await replaceJournal(home.journal, join(copy, journal), mark);
  return { dir, takenAt, runs, repositories, skipped, replaced, laterWork };
}

/** A whole one is never written over, since the backup's may be the one that is damaged. */
function isDamagedBlob({ blobs }: Home, path: string): boolean {
  if (dirname(dirname(path)) !== blobs) return false;
  return hashOf(readFileSync(path)) !== basename(dirname(path)) + basename(path);
}

async function replaceJournal(
  journal: string,
  saved: string,
  mark: string,
): Promise<string | null> {
  const [draft, aside] = [`${journal}.restoring`, `${journal}.${mark}`];
  await copyFile(saved, draft);
  // A backup is often made read-only, and a copy has its mode.
  await chmod(draft, 0o600);
  await flush(draft);
  const existed = existsSync(journal);
  // Left in place, the old journal's write-ahead log would be replayed into the new one.
  for (const end of ["-wal", "-shm", ""])
    if (existsSync(journal + end)) await rename(journal + end, aside + end);
  await rename(draft, journal);
  await flush(dirname(journal));
  return existed ? aside : null;
}

/** Null if there is no such database, or it cannot answer. */
function rowsOf<Row>(path: string, sql: string): Row[] | null {
  if (!existsSync(path)) return null;
  let database: Database | undefined;
  try {
    database = new Database(path);
    return database.all<Row>(sql);
  } catch {
    return null;
  } finally {
    database?.close();
  }
}

function requireWhole(journal: string): void {
  const sql = "SELECT quick_check AS verdict FROM pragma_quick_check, (SELECT count(*) FROM runs)";
  if (rowsOf<{ verdict: string }>(journal, sql)?.[0]?.verdict === "ok") return;
  const message = `${journal} is missing or damaged. Use another backup. Nothing was changed.`;
  throw new InputError("not_a_backup", message);
}

/** A journal that cannot be read is the usual reason to restore, and nothing can be running on it. */
function requireIdle({ journal }: Home): void {
  // Asked first, since a connection that has run a query can keep its lock after it is closed.
  const isOpen = isOpenElsewhere(journal);
  const sql = "SELECT owner FROM runs UNION SELECT owner FROM tickets";
  const owners = rowsOf<{ owner: string | null }>(journal, sql) ?? [];
  const pids = owners.flatMap(({ owner }) => livePid(owner)?.toString() ?? []);
  if (pids.length === 0 && !isOpen) return;
  const which = pids.length > 0 ? ` (process ${some(pids)})` : "";
  const message = `Drover is running${which}. Stop its runs, its operator, and its dashboard and MCP servers, then restore.`;
  throw new InputError("journal_in_use", message);
}

/** A server owns no run, but would go on writing to the journal that was moved aside. */
function isOpenElsewhere(journal: string): boolean {
  if (!existsSync(journal)) return false;
  let database: Database | undefined;
  try {
    database = new Database(journal);
    database.exec("PRAGMA busy_timeout = 200; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE");
    return false;
  } catch (error) {
    return explain(error).code === "journal_busy";
  } finally {
    database?.close();
  }
}
