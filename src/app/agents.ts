import { DRIVERS } from "../effects/agent/drivers.ts";
import { agentEnv } from "../effects/agent/environment.ts";
import { which } from "../effects/process/which.ts";
import { InputError } from "../kernel/errors.ts";
import { ROLES, type Role } from "../machines/change/state.ts";
import type { Agent } from "../steps/agent.ts";
import type { Config } from "./config/schema.ts";

/** In the order in which they are looked for when none is configured. */
const INSTALL = {
  claude: "npm install --global @anthropic-ai/claude-code",
  codex: "npm install --global @openai/codex",
} as const;

type BuiltIn = keyof typeof INSTALL;

const BUILT_IN = Object.keys(INSTALL) as BuiltIn[];

export interface AgentFlags {
  readonly agent?: string | undefined;
  readonly model?: string | undefined;
  readonly effort?: string | undefined;
}

interface Setting {
  readonly config: Config;
  readonly env: NodeJS.ProcessEnv;
  /** What a relative program path is taken from. */
  readonly root: string;
  readonly flags: AgentFlags;
}

export function installedAgent(env: NodeJS.ProcessEnv): string | undefined {
  return BUILT_IN.find((name) => which(name, env));
}

export function resolveAgents(setting: Setting): Record<Role, Agent> {
  const entries = ROLES.map((role) => [role, resolveAgent(role, setting)]);
  return Object.fromEntries(entries) as Record<Role, Agent>;
}

/** For each sandboxed provider whose sandbox cannot run on this machine, why not. */
export function sandboxGaps(
  agents: readonly Agent[],
  env: NodeJS.ProcessEnv,
): Record<string, string> {
  const byProvider = new Map(agents.map((agent) => [agent.provider, agent]));
  const gaps = [...byProvider.values()]
    .filter(({ permissions }) => permissions === "sandboxed")
    .map((agent) => [
      agent.provider,
      DRIVERS[agent.driver].sandboxGap(agent.command, agentEnv(agent, env)),
    ]);
  return Object.fromEntries(gaps.filter(([, gap]) => gap !== null));
}

function resolveAgent(role: Role, setting: Setting): Agent {
  const { config, env, flags } = setting;
  const provider = providerName(role, setting);
  const entry = Object.hasOwn(config.providers ?? {}, provider)
    ? config.providers?.[provider]
    : undefined;
  const driver = entry?.driver ?? BUILT_IN.find((name) => name === provider) ?? "command";
  const [program, ...args] = entry?.command ?? (driver === "command" ? [] : [driver]);
  if (!program) throw unknownProvider(provider, config);
  const path = which(program, env, setting.root);
  if (!path) {
    const next =
      driver === "command"
        ? `Install it or make it executable, or correct providers.${provider}.command.`
        : `Install it with \`${INSTALL[driver]}\`, or choose another with --agent NAME.`;
    const message = `The agent program ${program} was not found, or cannot be run. ${next}`;
    throw new InputError("agent_missing", message);
  }
  if (driver === "codex" && config.permissions === "allowlist") {
    const message =
      "Codex has no allowlist of commands. Set `permissions` to sandboxed or full, or use another agent.";
    throw new InputError("invalid_config", message);
  }

  // A role's model means nothing to another provider that a flag has put in its place.
  const profile = config.agent.profiles?.[role];
  const ownProfile = (profile?.provider ?? provider) === provider ? profile : undefined;
  const sources = [flags, ownProfile, entry?.profiles?.[role], entry?.profiles?.default, entry];
  const own = { env: entry?.env ?? {}, passEnv: entry?.pass_env ?? [] };
  const credential = DRIVERS[driver].credential(agentEnv(own, env));
  return {
    provider,
    driver,
    command: [path, ...args],
    model: sources.find((source) => source?.model)?.model ?? null,
    effort: sources.find((source) => source?.effort)?.effort ?? null,
    account: entry?.account ?? (driver === "command" ? provider : `${provider}:${credential}`),
    credential,
    permissions: config.permissions,
    allow: config.allow ?? [],
    prices: config.prices ?? {},
    ...own,
  };
}

function providerName(role: Role, { config, env, flags }: Setting): string {
  const { session, workers, profiles } = config.agent;
  const knob = role === "default" ? (session ?? workers) : (workers ?? session);
  const configured = Object.keys(config.providers ?? {});
  const only = configured.length === 1 ? configured[0] : undefined;
  const name = flags.agent ?? profiles?.[role]?.provider ?? knob ?? only ?? installedAgent(env);
  if (name) return name;
  throw new InputError(
    "no_agent",
    [
      "No coding agent is installed or chosen. Install one, and sign in to it:",
      ...Object.values(INSTALL).map((command) => `  ${command}`),
      "Or name any program with `agent` and `providers` in .drover/config.yaml. `drover demo` needs none.",
    ].join("\n"),
  );
}

function unknownProvider(name: string, config: Config): InputError {
  const known = [...new Set([...BUILT_IN, ...Object.keys(config.providers ?? {})])];
  const message = `There is no agent "${name}" with a program. Choose among ${known.filter((it) => it !== name).join(", ")}, or set providers.${name}.command.`;
  return new InputError("unknown_agent", message);
}
