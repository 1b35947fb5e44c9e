import { randomUUID } from "node:crypto";
import {
  type AccountSpend,
  type Amounts,
  type BudgetUse,
  MEASURES,
  type Meter,
  type Quota,
  type Raise,
  type TurnId,
} from "../../steps/limits.ts";
import { localDay } from "../meter.ts";
import type { Backend } from "./contract.ts";
import { rootFinder } from "./roots.ts";

/** How stale a running turn's figures may be, both those that it tells and those that it is told. */
const SHARE_EVERY_MS = 10_000;

const HOUR_MS = 3_600_000;
const DAYS = "spend/day/";
const RAISED = "raised ";

type Tally = Readonly<Record<string, unknown>>;
type Used = Parameters<Meter["record"]>[2];

/** What one process has spent on one account, in the turns that began in one hour. */
type Share = AccountSpend & { readonly hour: number };

/**
 * Each run and each day has a tally of shares. A process writes only its own, as running totals, so
 * a write that is repeated counts once.
 */
export class ClusterMeter implements Meter {
  readonly #backend: Backend;
  readonly #rootOf: ReturnType<typeof rootFinder>;
  readonly #owner = randomUUID().slice(0, 8);
  /** This process's shares, by tally and then by key. */
  readonly #shares = new Map<string, Record<string, Share>>();
  readonly #turns = new Map<string, { run: string; at: number; used: Used }>();
  readonly #seen = new Map<string, { at: number; tally: Tally }>();
  readonly #unsent = new Map<string, Set<string>>();
  readonly #reading = new Map<string, Promise<Tally>>();
  #sending: Promise<unknown> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;

  constructor(backend: Backend) {
    this.#backend = backend;
    this.#rootOf = rootFinder(backend);
  }

  async standing(id: string): Promise<BudgetUse> {
    const inTurn = [...this.#turns.values()].some(({ run }) => run === id);
    const payer = (await this.#rootOf(id)).id;
    const read = async (name: string): Promise<Tally> => {
      const seen = this.#seen.get(name);
      const isFresh = seen && inTurn && Date.now() - seen.at < SHARE_EVERY_MS;
      const tally = isFresh ? seen.tally : await this.#backend.readTally(name);
      if (!isFresh) this.#seen.set(name, { at: Date.now(), tally });
      return { ...tally, ...this.#shares.get(name) };
    };
    const [run, day] = await Promise.all([read(runTally(payer)), read(dayTally(Date.now()))]);
    return {
      run: payer,
      used: { run: sum(sharesIn(run)), day: sum(sharesIn(day)) },
      raised: { run: raisedIn(run), day: raisedIn(day) },
    };
  }

  async record({ run, key }: TurnId, account: string, used: Used): Promise<void> {
    const payer = (await this.#rootOf(run)).id;
    const before = this.#turns.get(`${run}/${key}`);
    const at = before?.at ?? Date.now();
    this.#turns.set(`${run}/${key}`, { run, at, used });
    const hour = new Date(at).setMinutes(0, 0, 0);
    const entry = `${this.#owner} ${hour} ${account}`;
    for (const name of [runTally(payer), dayTally(at)]) {
      const shares = this.#shares.get(name) ?? {};
      const share = shares[entry] ?? { ...sum([]), unpricedTurns: 0, account, hour };
      this.#shares.set(name, { ...shares, [entry]: moved(share, before?.used, used) });
      this.#markUnsent(name, entry);
    }
    if (!before) return this.#send();
    this.#timer ??= setTimeout(() => this.#send().catch(() => {}), SHARE_EVERY_MS);
  }

  /** Tells the other workers what a turn that is over came to. */
  async settle({ run, key }: TurnId): Promise<void> {
    if (!this.#turns.delete(`${run}/${key}`)) return;
    this.#seen.delete(runTally((await this.#rootOf(run)).id));
    await this.#send();
  }

  async raise(run: string, raise: Raise): Promise<void> {
    const scopes = [
      [runTally((await this.#rootOf(run)).id), raise.run],
      [dayTally(Date.now()), raise.day],
    ] as const;
    for (const [name, amounts] of scopes) {
      const entries = Object.entries(amounts ?? {}).map(([it, limit]) => [RAISED + it, limit]);
      if (entries.length > 0) await this.#backend.writeTally(name, Object.fromEntries(entries));
    }
  }

  /** It counts from the start of that time's hour. */
  async byAccount(sinceMs: number, runs?: readonly string[]): Promise<AccountSpend[]> {
    const wanted = runs?.map(runTally) ?? (await this.#daysSince(sinceMs));
    const tallies = await Promise.all(wanted.map((name) => this.#readShared(name)));
    const shares = tallies.flatMap(sharesIn).filter(({ hour }) => hour + HOUR_MS > sinceMs);
    return [...new Set(shares.map(({ account }) => account))]
      .sort()
      .map((account) => {
        const its = shares.filter((share) => share.account === account);
        const unpricedTurns = its.reduce((all, share) => all + share.unpricedTurns, 0);
        return { account, ...sum(its), unpricedTurns };
      })
      .filter(({ turns }) => turns > 0);
  }

  recordQuota(account: string, quota: Quota): Promise<void> {
    return this.#backend.writeTally(quotaTally(account), { [quota.limit]: quota });
  }

  async quotas(account: string): Promise<Quota[]> {
    return Object.values(await this.#backend.readTally(quotaTally(account))) as Quota[];
  }

  async #daysSince(sinceMs: number): Promise<string[]> {
    const days = new Set([...(await this.#backend.tallies(DAYS)), dayTally(Date.now())]);
    return [...days].filter((name) => name >= dayTally(sinceMs));
  }

  /** A chart asks about each of its days at once, and they need the same tallies. */
  #readShared(name: string): Promise<Tally> {
    const reading =
      this.#reading.get(name) ??
      this.#backend.readTally(name).finally(() => this.#reading.delete(name));
    this.#reading.set(name, reading);
    return reading;
  }

  #markUnsent(name: string, entry: string): void {
    this.#unsent.set(name, (this.#unsent.get(name) ?? new Set<string>()).add(entry));
  }

  /** One at a time, so that an older total never lands on a newer. */
  #send(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const sent = this.#sending.then(async () => {
      const unsent = [...this.#unsent];
      this.#unsent.clear();
      await Promise.all(unsent.map(([name, entries]) => this.#write(name, [...entries])));
    });
    this.#sending = sent.catch(() => {});
    return sent;
  }

  async #write(name: string, entries: readonly string[]): Promise<void> {
    const shares = entries.map((entry) => [entry, this.#shares.get(name)?.[entry]]);
    try {
      await this.#backend.writeTally(name, Object.fromEntries(shares));
    } catch (error) {
      for (const entry of entries) this.#markUnsent(name, entry);
      throw error;
    }
  }
}

const runTally = (payer: string): string => `spend/run/${payer}`;

const quotaTally = (account: string): string => `quota/${encodeURIComponent(account)}`;

const dayTally = (at: number): string => DAYS + localDay(at);

function sharesIn(tally: Tally): Share[] {
  return Object.entries(tally).flatMap(([key, it]) =>
    key.startsWith(RAISED) ? [] : (it as Share),
  );
}

function raisedIn(tally: Tally): Partial<Amounts> {
  const raised = MEASURES.filter((it) => RAISED + it in tally);
  return Object.fromEntries(raised.map((it) => [it, tally[RAISED + it]]));
}

function sum(shares: readonly Amounts[]): Amounts {
  const totals = MEASURES.map((it) => [it, shares.reduce((all, share) => all + share[it], 0)]);
  return Object.fromEntries(totals) as Amounts;
}

/** A share, with one turn's figures replaced. */
function moved(share: Share, from: Used | undefined, to: Used): Share {
  const unpriced = (used: Used | undefined): number => (used?.usd === null ? used.turns : 0);
  const amounts = MEASURES.map((it) => [it, share[it] + (to[it] ?? 0) - (from?.[it] ?? 0)]);
  const unpricedTurns = share.unpricedTurns + unpriced(to) - unpriced(from);
  return { ...share, ...Object.fromEntries(amounts), unpricedTurns };
}
