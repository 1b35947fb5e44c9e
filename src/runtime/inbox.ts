import { watch, writeFileSync } from "node:fs";
import { type Reason, requestReused } from "../kernel/errors.ts";
import type { Command } from "../kernel/machine.ts";
import type { Database } from "./database.ts";

export interface InboxItem {
  readonly request: string;
  readonly run: string;
  readonly command: Command;
}

export interface Reply {
  readonly request: string;
  readonly refused: Reason | null;
}

/** The bell is only a shortcut: the poll still finds a letter where files cannot be watched. */
const POLL_MS = 1000;

/** Commands for runs, kept until an owner has decided them, and their answers after that. */
export class Inbox {
  readonly #database: Database;
  readonly #bell: string;

  constructor(database: Database) {
    this.#database = database;
    this.#bell = `${database.path}-bell`;
  }

  post({ request, run, command }: InboxItem): void {
    const body = JSON.stringify(command);
    const first = this.#database.transaction(() => {
      const sql =
        "INSERT INTO inbox (request, run, command) VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
      this.#database.run(sql, request, run, body);
      return this.#database.get<{ run: string; command: string }>(
        "SELECT run, command FROM inbox WHERE request = ?",
        request,
      );
    });
    if (first?.run !== run || first.command !== body) throw requestReused(request);
    this.#ring();
  }

  unanswered(run: string): InboxItem[] {
    return this.#database
      .all<{ request: string; command: string }>(
        "SELECT request, command FROM inbox WHERE run = ? AND reply IS NULL ORDER BY num",
        run,
      )
      .map(({ request, command }) => ({ request, run, command: JSON.parse(command) as Command }));
  }

  /** Belongs in the transaction that appends the command's events. */
  answer(reply: Reply): void {
    const sql = "UPDATE inbox SET reply = ? WHERE request = ?";
    this.#database.run(sql, JSON.stringify(reply), reply.request);
  }

  reply(request: string): Reply | null {
    const sql = "SELECT reply FROM inbox WHERE request = ?";
    const reply = this.#database.get<{ reply: string | null }>(sql, request)?.reply;
    return reply ? (JSON.parse(reply) as Reply) : null;
  }

  /** Calls `wake` whenever there may be a new letter. Returns the way to stop. */
  listen(wake: () => void): () => void {
    const poll = setInterval(wake, POLL_MS);
    try {
      writeFileSync(this.#bell, "", { flag: "a" });
      const watcher = watch(this.#bell, wake).on("error", () => {});
      return () => {
        clearInterval(poll);
        watcher.close();
      };
    } catch {
      return () => clearInterval(poll);
    }
  }

  #ring(): void {
    try {
      writeFileSync(this.#bell, "\n");
    } catch {
      // The letter is stored, and the owner's poll will find it.
    }
  }
}
