import { existsSync, readdirSync, statSync } from "node:fs";
import { chmod } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { copyFolder } from "../../adapters/files/copy.ts";
import { flush, makeFolder, writeDurably } from "../../adapters/files/durable.ts";
import { isInside } from "../../adapters/files/paths.ts";
import { readUserFile } from "../../adapters/files/user-files.ts";
import { Git } from "../../adapters/git/git.ts";
import { errorMessage, explain, InputError, type Reason } from "../../kernel/errors.ts";
import { Database } from "../../runtime/database.ts";
import { openDatabase } from "../../runtime/migrations.ts";
import { RunTable, toListing } from "../../runtime/run-table.ts";
import { Home } from "../home.ts";
import { FORMAT, HOME_COPY, type SavedRepository, writeManifest } from "./manifest.ts";
import { saveRefs } from "./refs.ts";

/** What `backup` prints, in either direction. */
export interface BackupReport {
  readonly dir: string;
  readonly takenAt: string;
  readonly runs: number;
  readonly repositories: readonly string[];
  /** The repositories whose refs could not be saved, or put back. */
  readonly skipped: readonly { readonly repository: string; readonly reason: Reason }[];
}

/**
 * Runs may be under way. The journal is copied first, and all that it names was on disk before it
 * did, so the rest of the backup is never behind it.
 */
export async function takeBackup(env: NodeJS.ProcessEnv, dir: string): Promise<BackupReport> {
  const home = new Home(env);
  const copy = join(dir, HOME_COPY);
  requireRoom(home, dir);
  const takenAt = new Date().toISOString();
  const journal = join(copy, basename(home.journal));
  const live = openDatabase(home.journal);
  try {
    makeFolder(copy, 0o700);
  } catch (error) {
    live.close();
    const message = `${dir} cannot be made (${errorMessage(error)}). Name a folder that you can write to.`;
    throw new InputError("backup_place", message);
  }
  // The bundles hold unpushed code and rescued secrets, and a folder that was there may be open to all.
  // Some disks have no permissions to set.
  await chmod(dir, 0o700).catch(() => {});
  live.run("VACUUM INTO ?", journal);
  live.close();
  await flush(journal);
  const saved = new Database(journal);
  const runs = new RunTable(saved).list({}).map((row) => toListing(row).summary);
  saved.close();

  // The token runs commands as its owner, and a check's sandbox hides it only where it is now.
  const left = [home.cache, home.worktree(""), home.operatorLog, home.serverToken];
  await copyFolder(home.dir, copy, (name) => {
    const path = join(home.dir, name);
    return !left.includes(path) && !path.startsWith(home.journal);
  });
  const config = readUserFile(home.configFile);
  if (config !== null) await writeDurably(join(copy, basename(home.configFile)), config);

  const repositories: SavedRepository[] = [];
  const skipped: BackupReport["skipped"][number][] = [];
  const branches = new Set(runs.map((it) => it.branch));
  for (const gitDir of new Set(runs.flatMap(({ repo }) => repo ?? []))) {
    if (isInside(gitDir, home.dir)) continue;
    const name = `${repositories.length + 1}-${basename(dirname(gitDir))}.bundle`;
    try {
      repositories.push(await saveRefs(Git.at(gitDir, env), branches, { dir, name }));
    } catch (error) {
      skipped.push({ repository: gitDir, reason: explain(error) });
    }
  }
  for (const { bundle } of repositories) if (bundle) await flush(join(dir, bundle));
  const facts = { takenAt, runs: runs.length };
  await writeManifest(dir, { format: FORMAT, home: home.dir, ...facts, repositories });
  return { dir, ...facts, repositories: repositories.map(({ gitDir }) => gitDir), skipped };
}

function requireRoom(home: Home, dir: string): void {
  const taken = existsSync(dir) && (!statSync(dir).isDirectory() || readdirSync(dir).length > 0);
  if (!taken && !isInside(dir, home.dir)) return;
  const why = taken ? "already holds something" : "is inside Drover's own folder";
  throw new InputError("backup_place", `${dir} ${why}. Name a new folder somewhere else.`);
}
