import type { Status } from "../../kernel/run.ts";
import { count } from "../../kernel/text.ts";
import type { Spend } from "../../steps/usage.ts";
import { type Style, safe } from "./style.ts";

export function duration(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  if (seconds < 10) return `${(Math.max(0, ms) / 1000).toFixed(1)}s`;
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  const two = (part: number): string => String(part % 60).padStart(2, "0");
  return minutes < 60
    ? `${minutes}m${two(seconds)}s`
    : `${Math.floor(minutes / 60)}h${two(minutes)}m`;
}

export function ago(time: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes}m ago`;
  return minutes < 48 * 60
    ? `${Math.floor(minutes / 60)}h ago`
    : `${Math.floor(minutes / 1440)}d ago`;
}

/** An unknown price shows as unknown, and a partly known one as a floor. */
export function cost({ costUsd, unpricedTurns, turns }: Spend): string {
  if (turns === 0) return "";
  if (costUsd === null) return "cost unknown";
  return `$${costUsd.toFixed(costUsd < 0.1 ? 3 : 2)}${unpricedTurns > 0 ? "+" : ""}`;
}

export function tokens({ inputTokens, cachedTokens, outputTokens }: Spend): string {
  const total = inputTokens + cachedTokens + outputTokens;
  if (total < 1000) return total === 0 ? "" : count(total, "token");
  return total < 1e6
    ? `${(total / 1000).toFixed(1)}k tokens`
    : `${(total / 1e6).toFixed(1)}M tokens`;
}

export function joined(parts: readonly (string | null | undefined | false)[]): string {
  return parts.filter(Boolean).join(" · ");
}

export function paintStatus(style: Style, status: Status, text: string = status): string {
  const paints = {
    running: style.cyan,
    waiting: style.yellow,
    succeeded: style.green,
    failed: style.red,
    cancelled: style.dim,
  };
  return paints[status](text);
}

export function mark(style: Style, outcome: string): string {
  if (outcome === "succeeded") return style.green("✓");
  if (outcome === "partially_succeeded") return style.yellow("◐");
  return outcome === "failed" ? style.red("✗") : style.dim("·");
}

/** A label in the column where step names stand. */
export function label(name: string): string {
  return `${safe(name).padEnd(9)} `;
}
