import type { Reason } from "../kernel/errors.ts";
import { remedy } from "../kernel/remedy.ts";
import { count } from "../kernel/text.ts";

export const MEASURES = ["usd", "tokens", "turns", "timeMs"] as const;

export type Measure = (typeof MEASURES)[number];

/** Time is agents' working time. Money leaves out the turns whose price is unknown. */
export type Amounts = Readonly<Record<Measure, number>>;

/** `run` is for one run with its sub-workflows. `day` is for all runs, from midnight, local time. */
export type Budget = Readonly<Record<"run" | "day", Amounts>>;

export type Raise = Partial<Record<keyof Budget, Partial<Amounts>>>;

/** Where a run stands against its budget. */
export interface BudgetUse {
  /** The run whose budget it is. */
  readonly run: string;
  readonly used: Budget;
  readonly raised: Raise;
}

export interface TurnId {
  readonly run: string;
  readonly key: string;
}

export interface AccountSpend extends Amounts {
  readonly account: string;
  readonly unpricedTurns: number;
}

/** How much of one of an account's limits is used, as its agent's program last told. */
export interface Quota {
  /** Which limit, in a word such as "5-hour". */
  readonly limit: string;
  readonly percent: number;
  readonly resetsAt: number;
  readonly toldAt: number;
}

/** What every run has used. It is written while a turn runs, so no restart forgets any of it. */
export interface Meter {
  standing(run: string): Promise<BudgetUse>;
  /** Replaces what was last recorded for that turn. A null price is an unknown one. */
  record(
    turn: TurnId,
    account: string,
    used: Omit<Amounts, "usd"> & { usd: number | null },
  ): Promise<void>;
  raise(run: string, raise: Raise): Promise<void>;
  /** For the turns that began at or after that time, in all runs or in these and their sub-workflows. */
  byAccount(sinceMs: number, runs?: readonly string[]): Promise<AccountSpend[]>;
  /** Replaces what was last told of that limit. */
  recordQuota(account: string, quota: Quota): Promise<void>;
  quotas(account: string): Promise<Quota[]>;
}

/** Why an account must not be called, for every run in every repository. */
export interface Breaker {
  readonly account: string;
  readonly reason: Reason;
  readonly trippedAt: number;
  /** When one turn may try it again. Null if only a person can lift it. */
  readonly untilMs: number | null;
  /** The tries in a row that found it still closed, with no time of reset given. */
  readonly probes: number;
}

export interface Breakers {
  get(account: string): Promise<Breaker | null>;
  all(): Promise<Breaker[]>;
  trip(breaker: Breaker): Promise<void>;
  lift(account: string): Promise<void>;
  /** When a person began this run, or the run that began it. */
  begunAt(run: string): Promise<number>;
}

export function limitsOf(budget: Budget, { raised }: BudgetUse): Budget {
  return { run: { ...budget.run, ...raised.run }, day: { ...budget.day, ...raised.day } };
}

export function describeAmount(measure: Measure, amount: number): string {
  switch (measure) {
    case "usd":
      return `$${Number.isInteger(amount) ? amount : amount.toFixed(amount < 0.1 ? 3 : 2)}`;
    case "turns":
      return count(amount, "turn");
    case "tokens":
      return `${abridged(amount)} tokens`;
    case "timeMs":
      return inUnits(amount);
  }
}

function abridged(amount: number): string {
  const [size, unit] = (
    [
      [1e9, "B"],
      [1e6, "M"],
      [1e3, "k"],
    ] as const
  ).find(([it]) => amount >= it) ?? [1, ""];
  return `${Number((amount / size).toFixed(1))}${unit}`;
}

function inUnits(ms: number): string {
  const [size, unit] = (
    [
      [3_600_000, "h"],
      [60_000, "m"],
    ] as const
  ).find(([it]) => ms >= it) ?? [1000, "s"];
  return `${Number((ms / size).toFixed(1))}${unit}`;
}

/** The run whose budget is spent, and a new limit that would let it go on. */
export interface RaiseAdvice {
  readonly run: string;
  readonly budget: string;
}

type Overspent = Reason & { readonly raise: RaiseAdvice };

/** Null for any other reason, and for one that was stored without it. */
export function raiseIn(reason: Reason | null): RaiseAdvice | null {
  return (reason as Partial<Overspent> | null)?.raise ?? null;
}

/** The first limit that is reached. A turn that has begun may end, so `turns` is not asked of it. */
export function overspent(
  budget: Budget,
  standing: BudgetUse,
  measures: readonly Measure[] = MEASURES,
): Overspent | null {
  const limits = limitsOf(budget, standing);
  for (const scope of ["run", "day"] as const) {
    const used = standing.used[scope];
    const measure = measures.find((it) => used[it] >= limits[scope][it]);
    if (!measure) continue;
    const more = Math.max(1, Math.ceil(Math.max(used[measure], limits[scope][measure]) * 2));
    const value = {
      usd: more,
      turns: more,
      tokens: abridged(more),
      timeMs: inUnits(Math.max(1000, more)),
    }[measure];
    const name = `${scope === "day" ? "day." : ""}${measure === "timeMs" ? "time" : measure}`;
    const whose = scope === "day" ? "Today's budget, over all runs," : "This run's budget";
    const raise = { run: standing.run, budget: `${name}=${value}` };
    const message = `${whose} is spent: ${describeAmount(measure, used[measure])} of ${describeAmount(measure, limits[scope][measure])}. The work is kept.`;
    const remedies = [
      remedy("Raise the budget", "resume_run", { id: raise.run, budget: raise.budget }),
    ];
    return {
      code: scope === "day" ? "daily_budget_spent" : "budget_spent",
      message,
      remedies,
      raise,
    };
  }
  return null;
}

/** The waits for an account that end by themselves, and that a person may cut short. */
export const isAccountWait = (reason: { readonly code: string } | null | undefined): boolean =>
  ["usage_limit", "credits_spent", "provider_outage"].includes(reason?.code ?? "");
