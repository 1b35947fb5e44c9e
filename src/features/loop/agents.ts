import { type AgentFlags, resolveAgent } from "../../app/agents.ts";
import { TIERS } from "../../app/config/loop.ts";
import type { Config } from "../../app/config/schema.ts";
import type { Agent, DriverName } from "../../steps/agent.ts";
import type { Node } from "./machine/definition.ts";

type Tier = (typeof TIERS)[number];

export type TierFlags = Pick<AgentFlags, "agent"> & {
  readonly [tier in Tier]?: string | undefined;
};

/** What each tier means to a program for which the user has chosen nothing. */
const USUAL: Partial<Record<DriverName, Record<Tier, AgentFlags>>> = {
  claude: { cheap: { model: "sonnet" }, strong: { model: "opus" } },
  codex: { cheap: { effort: "low" }, strong: { effort: "high" } },
};

export function resolveNodeAgent(
  { model, authority }: Node,
  setting: { config: Config; env: NodeJS.ProcessEnv; root: string },
  given: TierFlags,
): Agent {
  const named = TIERS.find((it) => it === model);
  const tier = named ?? (authority.includes("accept") ? "strong" : "cheap");
  const configured = setting.config.loop?.[tier];
  // A tier's model means nothing to another provider that a flag has put in its place.
  const chosen =
    (configured?.provider ?? given.agent) === (given.agent ?? configured?.provider)
      ? configured
      : undefined;
  const flags = {
    agent: given.agent ?? chosen?.provider,
    model: named ? (given[tier] ?? chosen?.model) : model,
    effort: chosen?.effort,
  };
  const resolve = (more: AgentFlags = {}): Agent =>
    resolveAgent(tier === "strong" ? "review" : "doing", {
      ...setting,
      flags: { ...flags, ...more },
    });
  const agent = resolve();
  return agent.model === null && agent.effort === null
    ? resolve(USUAL[agent.driver]?.[tier])
    : agent;
}
