import type { Breaker, Breakers } from "../steps/limits.ts";
import type { Database } from "./database.ts";

export class SqliteBreakers implements Breakers {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  async get(account: string): Promise<Breaker | null> {
    const row = this.#database.get<{ body: string }>(
      "SELECT body FROM breakers WHERE account = ?",
      account,
    );
    return row ? (JSON.parse(row.body) as Breaker) : null;
  }

  async all(): Promise<Breaker[]> {
    const rows = this.#database.all<{ body: string }>("SELECT body FROM breakers ORDER BY account");
    return rows.map(({ body }) => JSON.parse(body) as Breaker);
  }

  async trip(breaker: Breaker): Promise<void> {
    this.#database.run(
      "REPLACE INTO breakers (account, body) VALUES (?, ?)",
      breaker.account,
      JSON.stringify(breaker),
    );
  }

  async lift(account: string): Promise<void> {
    this.#database.run("DELETE FROM breakers WHERE account = ?", account);
  }

  async begunAt(run: string): Promise<number> {
    const sql = "SELECT parent, created_at FROM runs WHERE id = ?";
    const row = this.#database.get<{ parent: string | null; created_at: number }>(sql, run);
    return row?.parent ? this.begunAt(row.parent) : (row?.created_at ?? 0);
  }
}
