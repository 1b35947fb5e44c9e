import { describeCommands } from "../../app/toolchain/resolve.ts";
import type { Agent } from "../../steps/agent.ts";
import type { Check } from "../../steps/proof.ts";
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

/** Who is billed, and within what budget. */
export function termFields(_style: Style, _agents: readonly Agent[]): string[] {
  return [];
}

export function checkField(style: Style, checks: readonly Check[]): string[] {
  const unchecked = "none was found, so this change will end unchecked. `--check CMD` names one.";
  return field(style, "check", describeCommands(checks) || unchecked);
}
