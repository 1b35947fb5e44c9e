import type { RunFilter, RunListing } from "../kernel/engine.ts";
import { InputError, type Reason } from "../kernel/errors.ts";
import { remedy } from "../kernel/remedy.ts";
import { isUnderWay, type Summary } from "../kernel/run.ts";
import type { Database } from "./database.ts";
import { livePid, ownIdentity } from "./identity.ts";

export interface RunRow {
  readonly num: number;
  readonly id: string;
  readonly kind: string;
  readonly repo: string | null;
  readonly parent_key: string | null;
  readonly created_at: number;
  readonly updated_at: number;
  readonly seq: number;
  readonly epoch: number;
  readonly owner: string | null;
  /** The process that stored it, or whose command set it going, until a process runs it. */
  readonly sender: string | null;
  readonly summary: string;
  /** Their ids, with spaces between. */
  readonly children: string | null;
}

/** How long a run that was set going is expected to go without a process to run it. */
export const HANDOVER_MS = 15_000;

const SELECT = `SELECT *, (SELECT group_concat(id, ' ') FROM runs WHERE parent = run.id) AS children
                FROM runs AS run`;

/** The right to append to one run. It lapses when anyone else raises the epoch. */
export interface Lease {
  readonly row: RunRow;
  readonly epoch: number;
  /** The last owner did not let go: it died, or the run was taken from it. */
  readonly seized: boolean;
}

/** The list of runs, and who owns each. */
export class RunTable {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  find(id: string): RunRow | undefined {
    return this.#database.get(`${SELECT} WHERE id = ?`, id);
  }

  get(id: string): RunRow {
    const row = this.find(id);
    if (row) return row;
    throw unknownRun(id);
  }

  /** The `unlisted` kinds are left out, unless the filter asks for one. */
  list(filter: RunFilter, unlisted: readonly string[] = []): RunRow[] {
    const { repo, idPrefix, kind, open, updatedSince, olderThan, limit = -1 } = filter;
    // A summary that is damaged must not hide the others.
    const isOpen =
      "CASE WHEN json_valid(summary) THEN summary ->> 'status' IN ('running', 'waiting') END";
    const tests: [sql: string, ...values: (string | number)[]][] = [[open ? isOpen : "1"]];
    if (repo !== undefined) tests.push(["repo = ?", repo]);
    if (kind !== undefined) tests.push(["kind = ?", kind]);
    else for (const hidden of unlisted) tests.push(["kind != ?", hidden]);
    if (updatedSince !== undefined) tests.push(["updated_at >= ?", updatedSince]);
    if (olderThan) tests.push(["num < (SELECT num FROM runs WHERE id = ?)", olderThan]);
    // As a range, so that the index on ids finds it.
    if (idPrefix) tests.push(["id BETWEEN ? AND ?", idPrefix, `${idPrefix}\u{10FFFF}`]);
    return this.#database.all(
      `${SELECT} WHERE ${tests.map(([sql]) => sql).join(" AND ")} ORDER BY num DESC LIMIT ?`,
      ...tests.flatMap(([, ...values]) => values),
      limit,
    );
  }

  children(id: string): RunRow[] {
    return this.#database.all(`${SELECT} WHERE parent = ? ORDER BY num`, id);
  }

  /**
   * Takes a run that has no live owner. Returns null if it has one, unless forced. Without `runs`
   * the caller will start no effect, and so leaves to another whatever its command sets going.
   */
  claim(id: string, { force = false, runs = false } = {}): Lease | null {
    return this.#database.transaction(() => {
      const row = this.get(id);
      if (!force && livePid(row.owner) !== null) return null;
      const epoch = row.epoch + 1;
      const sender = isUnderWay(cachedSummary(row)) ? row.sender : ownIdentity();
      const sql = "UPDATE runs SET owner = ?, sender = ?, epoch = ? WHERE num = ?";
      this.#database.run(sql, ownIdentity(), runs ? null : sender, epoch, row.num);
      // An owner that is only suspended would otherwise keep its places from its successor.
      if (row.owner !== null) this.#database.run("DELETE FROM tickets WHERE run = ?", id);
      return { row, epoch, seized: row.owner !== null };
    });
  }

  holds(lease: Lease): boolean {
    return this.find(lease.row.id)?.epoch === lease.epoch;
  }

  release({ row, epoch }: Lease): void {
    const sql = "UPDATE runs SET owner = NULL WHERE num = ? AND epoch = ?";
    this.#database.runEventually(sql, row.num, epoch);
  }
}

export function unknownRun(id: string): InputError {
  return new InputError("unknown_run", `There is no run ${id}.`, {
    remedies: [remedy("List the runs", "list_runs", {})],
  });
}

const INTERRUPTED: Reason = {
  code: "interrupted",
  message: "The process that ran it has stopped. Nothing recorded is lost.",
};

/** A run that nobody runs cannot be running, whatever it last said of itself. */
export function unowned(summary: Summary, reason: Reason = INTERRUPTED): Summary {
  return isUnderWay(summary) ? { ...summary, status: "waiting", reason } : summary;
}

/** `isExpected` says that a process is about to run it. */
export function toListing(
  row: RunRow,
  summary: Summary = cachedSummary(row),
  isExpected = (): boolean => false,
): RunListing {
  const ownerPid = livePid(row.owner);
  const isLeft = ownerPid === null && isUnderWay(summary) && !isExpected();
  return {
    id: row.id,
    kind: row.kind,
    children: row.children?.split(" ") ?? [],
    createdAt: row.created_at,
    updatedAt: row.updated_at,
    ownerPid,
    summary: isLeft ? unowned(summary) : summary,
  };
}

function cachedSummary(row: RunRow): Summary {
  try {
    const summary = JSON.parse(row.summary) as Summary;
    if (typeof summary.status === "string" && typeof summary.title === "string") return summary;
  } catch {
    // One damaged row must not hide the others.
  }
  const reason: Reason = {
    code: "run_damaged",
    message: "Its entry in the list is unreadable.",
    remedies: [remedy("Read it from its events", "get_run", { id: row.id })],
  };
  return { title: "", repo: row.repo, status: "failed", reason };
}
