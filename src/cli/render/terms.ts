import { sandboxGap } from "../../adapters/process/sandbox.ts";
import type { Agent } from "../../steps/agent.ts";
import { type Amounts, describeAmount, MEASURES } from "../../steps/limits.ts";
import type { Check } from "../../steps/proof.ts";
import { describeChecks } from "../../steps/proof.ts";
import { field } from "./fields.ts";
import type { Style } from "./style.ts";
import { joined } from "./words.ts";

// What a new run says of itself before anything is spent.

export function describeAgent(
  agent: Agent,
  sandboxGaps: Readonly<Record<string, string>>,
  fallback: string | null,
): string {
  if (agent.driver === "command") return joined([agent.provider, agent.model]);
  const lacking = Object.hasOwn(sandboxGaps, agent.provider);
  const mode = lacking ? `no sandbox here, so ${fallback ?? "asking"}` : agent.permissions;
  return joined([agent.provider, agent.model ?? "its default model", mode, agent.account]);
}

/** Who is billed, within what budget, and who takes over at a limit. */
export function termFields(style: Style, agents: readonly Agent[]): string[] {
  const terms = agents.flatMap((agent) => agent.terms ?? []);
  const [budget] = terms.map((it) => it.budget);
  if (!budget) return [];
  const lines = (name: string, texts: readonly (string | null)[]): string[] =>
    [...new Set(texts)].flatMap((text) => (text ? field(style, name, text) : []));
  const amounts = (of: Amounts): string =>
    MEASURES.map((it) => describeAmount(it, of[it])).join(", ");
  return [
    ...lines(
      "billed",
      terms.map(({ billed }) => billed),
    ),
    ...lines(
      "failover",
      terms.map(({ failover }) => failover && joined([failover.provider, failover.terms?.billed])),
    ),
    ...field(style, "budget", `${amounts(budget.run)}; a day, ${amounts(budget.day)}`),
  ];
}

export function checkField(style: Style, checks: readonly Check[]): string[] {
  const unchecked = "none was found, so this will end unchecked. `--check CMD` names one.";
  if (checks.length === 0) return field(style, "check", unchecked);
  const confinement = !checks[0]?.sandbox
    ? "unconfined"
    : sandboxGap(process.env, checks[0].sandbox.network) === null
      ? "sandboxed"
      : "no sandbox here, so unconfined";
  return field(style, "check", joined([describeChecks(checks), confinement]));
}
