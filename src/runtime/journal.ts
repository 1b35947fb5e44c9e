import { DroverError } from "../kernel/errors.ts";
import type { Event } from "../kernel/machine.ts";
import { remedy } from "../kernel/remedy.ts";
import type { Summary } from "../kernel/run.ts";
import type { Database } from "./database.ts";
import { ownIdentity } from "./identity.ts";
import type { Inbox, Reply } from "./inbox.ts";
import type { Lease } from "./run-table.ts";

export interface NewRun {
  readonly id: string;
  readonly kind: string;
  readonly parent: { readonly id: string; readonly key: string } | null;
  readonly at: number;
  readonly format: number;
  readonly events: readonly Event[];
  readonly summary: Summary;
}

/** What one run writes in one commit. */
export interface Append {
  readonly lease: Lease;
  /** The sequence number of the run's last event before these. */
  readonly after: number;
  readonly at: number;
  readonly format: number;
  readonly events: readonly Event[];
  readonly summary: Summary;
  readonly snapshot: { readonly build: string; readonly state: unknown } | null;
  readonly replies: readonly Reply[];
}

interface Pending {
  readonly append: Append;
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
}

export function takenOver(id: string): DroverError {
  const message = `Another process has taken over run ${id}.`;
  return new DroverError("run_taken_over", message, {
    remedies: [remedy("Follow it", "follow_run", { id })],
  });
}

/** Writes events. Appends that arrive in the same turn of the event loop share one commit. */
export class Journal {
  readonly #database: Database;
  readonly #inbox: Inbox;
  #pending: Pending[] = [];

  constructor(database: Database, inbox: Inbox) {
    this.#database = database;
    this.#inbox = inbox;
  }

  /** Returns false, writing nothing, if the id is taken. */
  create(run: NewRun): boolean {
    return this.#database.transaction(() => {
      const { changes, lastInsertRowid } = this.#database.run(
        `INSERT INTO runs (id, kind, repo, parent, parent_key, created_at, updated_at, seq, epoch, sender, summary)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?) ON CONFLICT (id) DO NOTHING`,
        run.id,
        run.kind,
        run.summary.repo,
        run.parent?.id ?? null,
        run.parent?.key ?? null,
        run.at,
        run.at,
        run.events.length,
        ownIdentity(),
        JSON.stringify(run.summary),
      );
      if (changes > 0) this.#insertEvents(lastInsertRowid, { ...run, after: 0 });
      return changes > 0;
    });
  }

  /** Resolves once the events are on disk. Rejects, writing nothing, if the lease has lapsed. */
  append(append: Append): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.#pending.push({ append, resolve, reject }) === 1) setImmediate(() => this.#flush());
    });
  }

  #flush(): void {
    const batch = this.#pending;
    this.#pending = [];
    try {
      const written = this.#database.transaction(() =>
        batch.map(({ append }) => this.#write(append)),
      );
      batch.forEach(({ append, resolve, reject }, index) => {
        if (written[index]) resolve();
        else reject(takenOver(append.lease.row.id));
      });
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
  }

  #write(append: Append): boolean {
    const { num } = append.lease.row;
    const seq = append.after + append.events.length;
    const { changes } = this.#database.run(
      "UPDATE runs SET seq = ?, updated_at = ?, summary = ? WHERE num = ? AND epoch = ? AND seq = ?",
      seq,
      append.at,
      JSON.stringify(append.summary),
      num,
      append.lease.epoch,
      append.after,
    );
    if (changes === 0) return false;
    this.#insertEvents(num, append);
    for (const reply of append.replies) this.#inbox.answer(reply);
    if (append.snapshot) {
      const { build, state } = append.snapshot;
      const sql = "INSERT OR REPLACE INTO snapshots (run, seq, build, state) VALUES (?, ?, ?, ?)";
      this.#database.run(sql, num, seq, build, JSON.stringify(state));
    }
    return true;
  }

  #insertEvents(
    run: number,
    { after, at, format, events }: Pick<Append, "after" | "at" | "format" | "events">,
  ): void {
    const sql = "INSERT INTO events (place, at, format, body) VALUES (? << 32 | ?, ?, ?, ?)";
    events.forEach((event, index) => {
      this.#database.run(sql, run, after + index + 1, at, format, JSON.stringify(event));
    });
  }
}
