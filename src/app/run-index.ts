import type { Engine, RunListing } from "../kernel/engine.ts";

/** How long after its `updatedAt` a change may take to show in an engine's lists. */
const LIST_LAG_MS = 15_000;

/** Runs that were removed are noticed only when all are read again. */
const RELOAD_MS = 5 * 60_000;

const MOST_BY_ID = 20;

/** Its owner can come or go, and so its status change, with nothing stored. */
function isVolatile({ ownerPid, summary }: RunListing): boolean {
  const { status, reason, wakesAt } = summary;
  return (
    ownerPid !== null ||
    status === "running" ||
    reason?.code === "interrupted" ||
    wakesAt !== undefined
  );
}

/** Every run's listing, for a long-lived reader. After the first time it reads only what may have changed. */
export class RunIndex {
  readonly #engine: Engine;
  #runs: readonly RunListing[] = [];
  #loadedAt = 0;
  #readAt = 0;
  #reading: Promise<unknown> = Promise.resolve();

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** Newest first, as they stood at most `maxAgeMs` ago. */
  read(maxAgeMs = 0): Promise<readonly RunListing[]> {
    const oldest = Date.now() - maxAgeMs;
    const result = this.#reading.then(async () => {
      if (this.#readAt <= oldest || this.#readAt > Date.now()) await this.#refresh();
      return this.#runs;
    });
    this.#reading = result.catch(() => {});
    return result;
  }

  async #refresh(): Promise<void> {
    const now = Date.now();
    if (now - this.#loadedAt > RELOAD_MS || now < this.#readAt) {
      this.#runs = await this.#engine.list();
      this.#loadedAt = now;
    } else {
      const fresh = new Map((await this.#changed()).map((run) => [run.id, run]));
      const known = this.#runs.map((run) => {
        const latest = fresh.get(run.id) ?? run;
        fresh.delete(run.id);
        return latest;
      });
      this.#runs = [...[...fresh.values()].sort((a, b) => b.createdAt - a.createdAt), ...known];
    }
    this.#readAt = now;
  }

  async #changed(): Promise<RunListing[]> {
    const engine = this.#engine;
    const volatile = this.#runs.filter(isVolatile);
    const looks =
      volatile.length > MOST_BY_ID
        ? [{ open: true }]
        : volatile.map(({ id }) => ({ idPrefix: id }));
    const looked = await Promise.all(looks.map((filter) => engine.list(filter)));
    const recent = await engine.list({ updatedSince: this.#readAt - LIST_LAG_MS });
    // A list may lag behind a look by id, and the last word on a run is the one that counts.
    return [...looked.flat(), ...recent].sort((a, b) => a.updatedAt - b.updatedAt);
  }
}
