import { own } from "../../kernel/record.ts";
import type { Breaker, Breakers } from "../../steps/limits.ts";
import type { Backend } from "./contract.ts";
import { rootFinder } from "./roots.ts";

const TALLY = "breakers";

export class ClusterBreakers implements Breakers {
  readonly #backend: Backend;
  readonly #rootOf: ReturnType<typeof rootFinder>;

  constructor(backend: Backend) {
    this.#backend = backend;
    this.#rootOf = rootFinder(backend);
  }

  async get(account: string): Promise<Breaker | null> {
    return (own(await this.#backend.readTally(TALLY), account) as Breaker | undefined) ?? null;
  }

  async all(): Promise<Breaker[]> {
    const breakers = Object.values(await this.#backend.readTally(TALLY)) as Breaker[];
    return breakers.sort((a, b) => a.account.localeCompare(b.account));
  }

  trip(breaker: Breaker): Promise<void> {
    return this.#backend.writeTally(TALLY, { [breaker.account]: breaker });
  }

  lift(account: string): Promise<void> {
    return this.#backend.writeTally(TALLY, { [account]: null });
  }

  async begunAt(run: string): Promise<number> {
    return (await this.#rootOf(run)).createdAt;
  }
}
