import type { Agent } from "../../steps/agent.ts";
import { roundUsd, type Usage } from "../../steps/usage.ts";

/** The program's own figure comes first; then the user's price list; else the cost is unknown. */
export function priced(
  { prices, model: requested }: Agent,
  usage: Usage,
  model: string | null,
): Usage {
  const price = Object.entries(prices).find(([name]) => name === (model ?? requested))?.[1];
  if (usage.costUsd !== null || !price) return usage;
  const perMillion =
    usage.inputTokens * price.input +
    usage.cachedTokens * (price.cached ?? price.input) +
    usage.outputTokens * price.output;
  return { ...usage, costUsd: roundUsd(perMillion / 1e6) };
}
