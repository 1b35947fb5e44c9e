/** What one turn used. A price that nobody stated is null, never zero. */
export interface Usage {
  /** Not counting those read from the cache. */
  readonly inputTokens: number;
  readonly cachedTokens: number;
  readonly outputTokens: number;
  readonly costUsd: number | null;
}

/** What many turns used. `costUsd` leaves out the `unpricedTurns`, and is null if all are. */
export interface Spend extends Usage {
  readonly turns: number;
  readonly unpricedTurns: number;
}

export const NO_USAGE: Usage = { inputTokens: 0, cachedTokens: 0, outputTokens: 0, costUsd: null };

export const NO_SPEND: Spend = { ...NO_USAGE, turns: 0, unpricedTurns: 0 };

export function addTurn(spend: Spend, usage: Usage): Spend {
  return {
    inputTokens: spend.inputTokens + usage.inputTokens,
    cachedTokens: spend.cachedTokens + usage.cachedTokens,
    outputTokens: spend.outputTokens + usage.outputTokens,
    costUsd:
      usage.costUsd === null ? spend.costUsd : roundUsd((spend.costUsd ?? 0) + usage.costUsd),
    turns: spend.turns + 1,
    unpricedTurns: spend.unpricedTurns + Number(usage.costUsd === null),
  };
}

export function roundUsd(amount: number): number {
  return Math.round(amount * 1e6) / 1e6;
}

export function sumSpend(one: Spend, other: Spend): Spend {
  return {
    ...addTurn(one, other),
    turns: one.turns + other.turns,
    unpricedTurns: one.unpricedTurns + other.unpricedTurns,
  };
}

/** From a run's summary. A run with no agent has spent nothing. */
export function spendOf(summary: Readonly<Record<string, unknown>>): Spend {
  return (summary.spend as Spend | undefined) ?? NO_SPEND;
}
