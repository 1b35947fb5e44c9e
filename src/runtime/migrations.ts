import { DroverError } from "../kernel/errors.ts";
import { Database } from "./database.ts";

/** Entry N takes the schema from version N to N + 1. A released entry is never edited. */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE runs (
     num        INTEGER PRIMARY KEY,
     id         TEXT NOT NULL UNIQUE,
     kind       TEXT NOT NULL,
     repo       TEXT,
     parent     TEXT,
     parent_key TEXT,
     created_at INTEGER NOT NULL,
     updated_at INTEGER NOT NULL,
     seq        INTEGER NOT NULL,
     epoch      INTEGER NOT NULL,
     owner      TEXT,
     summary    TEXT NOT NULL
   ) STRICT;
   CREATE INDEX runs_by_parent ON runs (parent) WHERE parent IS NOT NULL;

   CREATE TABLE events (
     run    INTEGER NOT NULL,
     seq    INTEGER NOT NULL,
     at     INTEGER NOT NULL,
     format INTEGER NOT NULL,
     body   TEXT NOT NULL,
     PRIMARY KEY (run, seq)
   ) STRICT, WITHOUT ROWID;

   CREATE TABLE snapshots (
     run   INTEGER PRIMARY KEY,
     seq   INTEGER NOT NULL,
     build TEXT NOT NULL,
     state TEXT NOT NULL
   ) STRICT;

   CREATE TABLE inbox (
     num     INTEGER PRIMARY KEY,
     request TEXT NOT NULL UNIQUE,
     run     TEXT NOT NULL,
     command TEXT NOT NULL,
     reply   TEXT
   ) STRICT;
   CREATE INDEX inbox_unanswered ON inbox (run) WHERE reply IS NULL;

   CREATE TABLE tickets (
     num      INTEGER PRIMARY KEY AUTOINCREMENT,
     resource TEXT NOT NULL,
     run      TEXT,
     owner    TEXT NOT NULL
   ) STRICT;`,

  `CREATE TABLE spend (
     run     TEXT NOT NULL,
     key     TEXT NOT NULL,
     payer   TEXT NOT NULL,
     day     TEXT NOT NULL,
     at      INTEGER NOT NULL,
     account TEXT NOT NULL,
     usd     REAL,
     tokens  REAL NOT NULL,
     turns   INTEGER NOT NULL,
     time_ms INTEGER NOT NULL,
     PRIMARY KEY (run, key)
   ) STRICT, WITHOUT ROWID;
   CREATE INDEX spend_by_payer ON spend (payer);
   CREATE INDEX spend_by_day ON spend (day);

   CREATE TABLE raises (scope TEXT PRIMARY KEY, limits TEXT NOT NULL) STRICT;

   CREATE TABLE breakers (account TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;`,

  // An event's place is its run's `num` in the high 32 bits and its sequence number in the low.
  // A key of two columns would put whole events in the tree's inner pages, and make it deep.
  `ALTER TABLE events RENAME TO paired_events;
   CREATE TABLE events (
     place  INTEGER PRIMARY KEY,
     at     INTEGER NOT NULL,
     format INTEGER NOT NULL,
     body   TEXT NOT NULL
   ) STRICT;
   INSERT INTO events SELECT run << 32 | seq, at, format, body FROM paired_events;
   DROP TABLE paired_events;`,

  "ALTER TABLE runs ADD COLUMN sender TEXT",

  `CREATE TABLE quotas (
     account TEXT NOT NULL,
     name    TEXT NOT NULL,
     body    TEXT NOT NULL,
     PRIMARY KEY (account, name)
   ) STRICT;`,
];

/** Opens the journal's database at the current schema. Each migration commits whole or not at all. */
export function openDatabase(path: string, migrations: readonly string[] = MIGRATIONS): Database {
  const database = new Database(path);
  const version = (): number =>
    database.get<{ user_version: number }>("PRAGMA user_version")?.user_version ?? 0;
  try {
    if (version() > migrations.length) {
      throw new DroverError(
        "journal_too_new",
        `The journal at ${path} was written by a newer Drover (schema ${version()}; this one reads up to ${migrations.length}). Upgrade Drover. Nothing was changed.`,
      );
    }
    database.useWriteAheadLog();
    while (version() < migrations.length) {
      database.transaction(() => {
        // Another process may have migrated while this one waited for the lock.
        const from = version();
        const migration = migrations[from];
        if (migration) database.exec(`${migration}; PRAGMA user_version = ${from + 1}`);
      });
    }
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}
