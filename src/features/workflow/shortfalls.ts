import { DRIVERS } from "../../adapters/agents/drivers.ts";
import { agentEnv } from "../../adapters/agents/environment.ts";
import { equippedEnv } from "../../adapters/agents/tool-settings.ts";
import { referencesIn } from "../../adapters/process/variables.ts";
import { InputError, type Reason } from "../../kernel/errors.ts";
import { some } from "../../kernel/text.ts";
import type { Agent, DriverName } from "../../steps/agent.ts";
import type { Variables } from "../../steps/tool-settings.ts";
import type { WorkflowAgents } from "./agents.ts";
import { allNodes, type Graph } from "./dot/graph.ts";
import type { Settings } from "./handlers/settings.ts";
import { isToolHook } from "./machine/hooks.ts";
import { choiceKey } from "./machine/state.ts";

// What a workflow asks of its agents that they cannot give. Only a run knows who its agents are.

const isOn = ({ driver }: Agent, ...drivers: DriverName[]): boolean => drivers.includes(driver);

/** The tables that an agent's own process fills in. */
function agentTables({ mcp, hooks }: Settings): (Variables | undefined)[] {
  const servers = Object.values(mcp).map((it) => ("url" in it ? it.headers : it.env));
  return [...servers, ...hookTables(hooks.filter(isToolHook))];
}

function hookTables(hooks: Settings["hooks"]): Variables[] {
  return hooks.flatMap((hook) => ("url" in hook ? [{ url: hook.url }, hook.headers] : []));
}

export function requireVariables(settings: Settings, env: NodeJS.ProcessEnv): void {
  const tables = [settings.env, ...hookTables(settings.hooks), ...agentTables(settings)];
  const unset = [...new Set(tables.flatMap(referencesIn))].filter((it) => env[it] === undefined);
  if (unset.length === 0) return;
  const message = `The workflow's settings use variables that are not set: ${unset.join(", ")}. Export them, then try again.`;
  throw new InputError("missing_input", message);
}

/** A run without one of `unsupported` is not the run asked for. One without `ignored` still is. */
export function shortfalls(
  graph: Graph,
  settings: Settings,
  { agents, fallbacks }: WorkflowAgents,
  env: NodeJS.ProcessEnv,
): { unsupported: string[]; ignored: Reason[] } {
  const [needed, wished] = [new Map<string, string[]>(), new Map<string, string[]>()];
  const users = new Set<Agent>();
  for (const { id, kind, ask } of allNodes(graph)) {
    if (!ask) continue;
    const key = choiceKey(ask.choice);
    for (const agent of [agents[key] ?? [], fallbacks[key] ?? []].flat()) {
      users.add(agent);
      const lacks = (found: Map<string, string[]>, name: string, asked: unknown): void => {
        const what = `The agent ${agent.provider} cannot honour ${name}`;
        if (asked) found.set(what, [...new Set(found.get(what)).add(id)]);
      };
      if (kind === "agent" && !isOn(agent, "claude", "api")) {
        lacks(needed, "allowed_tools", ask.tools);
        lacks(needed, 'permissions="read-write"', ask.noShell);
        lacks(needed, "tool hooks", ask.toolHooks ?? settings.hooks.some(isToolHook));
        lacks(needed, "run.agent.mcps", isOn(agent, "command") && Object.keys(settings.mcp)[0]);
      }
      lacks(wished, "max_tokens", ask.maxTokens && !isOn(agent, "claude", "api"));
      lacks(
        wished,
        "speed=fast",
        ask.fast && (agent.api?.protocol ?? "openai-compatible") === "openai-compatible",
      );
    }
  }
  const inWords = (found: Map<string, string[]>): string[] =>
    [...found].map(([what, nodes]) => `${what}, in ${some(nodes)}.`);
  const secrets = [...users].map((agent) => secretShortfalls(agent, settings, env));
  return {
    unsupported: [...inWords(needed), ...new Set(secrets.flatMap((it) => it.needed))],
    ignored: [...inWords(wished), ...new Set(secrets.flatMap((it) => it.wished))].map(
      (message) => ({
        code: "setting_ignored",
        message,
      }),
    ),
  };
}

/** A workflow's file can neither hand an agent a token nor change the account that it bills. */
function secretShortfalls(
  agent: Agent,
  settings: Settings,
  outer: NodeJS.ProcessEnv,
): { needed: string[]; wished: string[] } {
  const { provider, driver, api, credential } = agent;
  const env = agentEnv(agent, outer);
  const given = equippedEnv({ agent, env });
  const isWithheld = (name: string): boolean => env[name] === undefined;
  const without = (names: string[]): string[] =>
    names.length === 0
      ? []
      : [
          `The agent ${provider} is not given ${some([...new Set(names)])} unless providers.${provider}.pass_env lists it.`,
        ];
  const rebills = DRIVERS[driver].credential({ ...env, ...given }, api) !== credential;
  if (rebills) {
    const message = `The workflow's variables would sign ${provider} in another way, which may bill another account. Export that key yourself, or remove it from the settings.`;
    throw new InputError("account_changed", message);
  }
  return {
    needed: without(agentTables(settings).flatMap(referencesIn).filter(isWithheld)),
    wished: without([
      ...referencesIn(settings.env).filter(isWithheld),
      ...Object.keys(settings.env).filter((name) => !(name in given)),
    ]),
  };
}
