import type {
  AccountSpend,
  Amounts,
  BudgetUse,
  Meter,
  Quota,
  Raise,
  TurnId,
} from "../steps/limits.ts";
import type { Database } from "./database.ts";

const SUMS =
  "total(usd) AS usd, total(tokens) AS tokens, total(turns) AS turns, total(time_ms) AS timeMs";

/** Such as 2026-03-01, in this machine's time zone. */
export function localDay(at: number): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export class SqliteMeter implements Meter {
  readonly #database: Database;
  readonly #now: () => number;

  constructor(database: Database, now: () => number = Date.now) {
    this.#database = database;
    this.#now = now;
  }

  async standing(id: string): Promise<BudgetUse> {
    const run = this.#payer(id);
    const day = this.#today();
    const sum = (column: string, value: string): Amounts => ({
      ...(this.#database.get<Amounts>(
        `SELECT ${SUMS} FROM spend WHERE ${column} = ?`,
        value,
      ) as Amounts),
    });
    return {
      run,
      used: { run: sum("payer", run), day: sum("day", day) },
      raised: { run: this.#raised(run), day: this.#raised(day) },
    };
  }

  async record(
    { run, key }: TurnId,
    account: string,
    used: Parameters<Meter["record"]>[2],
  ): Promise<void> {
    this.#database.run(
      `INSERT INTO spend (run, key, payer, day, at, account, usd, tokens, turns, time_ms)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET account = excluded.account, usd = excluded.usd,
         tokens = excluded.tokens, turns = excluded.turns, time_ms = excluded.time_ms`,
      ...[run, key, this.#payer(run), this.#today(), this.#now(), account],
      ...[used.usd, used.tokens, used.turns, used.timeMs],
    );
  }

  async raise(run: string, raise: Raise): Promise<void> {
    const scopes = [
      [this.#payer(run), raise.run],
      [this.#today(), raise.day],
    ] as const;
    this.#database.transaction(() => {
      for (const [scope, amounts] of scopes) {
        if (!amounts) continue;
        const limits = JSON.stringify({ ...this.#raised(scope), ...amounts });
        this.#database.run("REPLACE INTO raises (scope, limits) VALUES (?, ?)", scope, limits);
      }
    });
  }

  async byAccount(sinceMs: number, runs?: readonly string[]): Promise<AccountSpend[]> {
    const among = runs ? "AND payer IN (SELECT value FROM json_each(?))" : "";
    const sql = `SELECT account, ${SUMS}, total(turns * (usd IS NULL)) AS unpricedTurns
                 FROM spend WHERE at >= ? ${among}
                 GROUP BY account HAVING total(turns) > 0 ORDER BY account`;
    const values = runs ? [sinceMs, JSON.stringify(runs)] : [sinceMs];
    return this.#database.all<AccountSpend>(sql, ...values).map((row) => ({ ...row }));
  }

  async recordQuota(account: string, quota: Quota): Promise<void> {
    const sql = "REPLACE INTO quotas (account, name, body) VALUES (?, ?, ?)";
    this.#database.run(sql, account, quota.limit, JSON.stringify(quota));
  }

  async quotas(account: string): Promise<Quota[]> {
    return this.#database
      .all<{ body: string }>("SELECT body FROM quotas WHERE account = ? ORDER BY name", account)
      .map(({ body }) => JSON.parse(body) as Quota);
  }

  #raised(scope: string): Partial<Amounts> {
    const row = this.#database.get<{ limits: string }>(
      "SELECT limits FROM raises WHERE scope = ?",
      scope,
    );
    return JSON.parse(row?.limits ?? "{}") as Partial<Amounts>;
  }

  /** A sub-workflow is part of its workflow, and shares its budget. A queue's change has its own. */
  #payer(run: string): string {
    const sql = `SELECT parent.id FROM runs AS child JOIN runs AS parent ON parent.id = child.parent
                 WHERE child.id = ? AND parent.kind = child.kind`;
    const parent = this.#database.get<{ id: string }>(sql, run)?.id;
    return parent ? this.#payer(parent) : run;
  }

  #today(): string {
    return localDay(this.#now());
  }
}
