import { setTimeout as sleep } from "node:timers/promises";
import type { Need } from "../kernel/effect.ts";
import type { Database } from "./database.ts";
import { livePid, ownIdentity } from "./identity.ts";

const MAX_POLL_MS = 250;
const DISCARD = "DELETE FROM tickets WHERE num = ?";

/**
 * What spans runs and processes. Each asker takes a ticket, and the lowest tickets hold the
 * places, so nobody starves. A ticket ends with its owner's process.
 */
export class Resources {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** `onWait` hears `true` if there is a line, and `false` when the wait is over. */
  async holding<T>(
    need: Need,
    options: { run?: string; signal: AbortSignal; onWait?: (waiting: boolean) => Promise<void> },
    work: () => Promise<T>,
  ): Promise<T> {
    const { signal, onWait } = options;
    const ticket = this.#take(need.resource, options.run ?? null);
    try {
      if (this.#ahead(need, ticket) >= need.capacity) {
        await onWait?.(true);
        for (let ms = 5; this.#ahead(need, ticket) >= need.capacity; ms *= 2) {
          await sleep(Math.min(ms, MAX_POLL_MS), null, { signal });
        }
        await onWait?.(false);
      }
      return await work();
    } finally {
      this.#database.runEventually(DISCARD, ticket);
    }
  }

  async ifFree<T>(resource: string, run: string | null, work: () => Promise<T>): Promise<T | null> {
    const ticket = this.#take(resource, run);
    try {
      return this.#ahead({ resource, capacity: 1 }, ticket) > 0 ? null : await work();
    } finally {
      this.#database.runEventually(DISCARD, ticket);
    }
  }

  /** Who holds or waits for each resource whose name starts so, first in line first. */
  holders(prefix: string): { resource: string; pid: number }[] {
    const sql = "SELECT resource, owner FROM tickets WHERE instr(resource, ?) = 1 ORDER BY num";
    return this.#database
      .all<{ resource: string; owner: string }>(sql, prefix)
      .flatMap(({ resource, owner }) => {
        const pid = livePid(owner);
        return pid === null ? [] : { resource, pid };
      });
  }

  #take(resource: string, run: string | null): number {
    const sql = "INSERT INTO tickets (resource, run, owner) VALUES (?, ?, ?)";
    return this.#database.run(sql, resource, run, ownIdentity()).lastInsertRowid;
  }

  #ahead(need: Need, ticket: number): number {
    const earlier = this.#database.all<{ num: number; owner: string }>(
      "SELECT num, owner FROM tickets WHERE resource = ? AND num < ?",
      need.resource,
      ticket,
    );
    const dead = earlier.filter(({ owner }) => livePid(owner) === null);
    for (const { num } of dead) this.#database.run(DISCARD, num);
    return earlier.length - dead.length;
  }
}
