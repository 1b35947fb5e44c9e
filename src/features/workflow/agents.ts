import { which } from "../../adapters/process/which.ts";
import { resolveAgent, sandboxGaps } from "../../app/agents.ts";
import type { Config } from "../../app/config/schema.ts";
import type { Reason } from "../../kernel/errors.ts";
import { own } from "../../kernel/record.ts";
import type { Agent, DriverName } from "../../steps/agent.ts";
import { allNodes, type Graph, type ModelChoice } from "./dot/graph.ts";
import type { Settings } from "./handlers/settings.ts";
import { choiceKey, type WorkflowParams } from "./machine/state.ts";
import { equipped } from "./machine/tool-settings.ts";

/** The agent program for each model maker that a graph may name as its provider. */
const PROGRAMS: Readonly<Record<string, string>> = {
  anthropic: "claude",
  openai: "codex",
  gemini: "gemini",
  google: "gemini",
};

/** Model names that tell their maker, for a node that names no provider. */
const MAKERS = [
  [/^(claude|opus|sonnet|haiku)/, "anthropic"],
  [/^(gpt|o\d|codex)/, "openai"],
  [/^gemini/, "gemini"],
] as const;

interface Setting {
  readonly config: Config;
  readonly env: NodeJS.ProcessEnv;
  readonly root: string;
  readonly settings: Settings;
  /** The commands that `allowlist` permits besides those in the config. */
  readonly allow: readonly string[];
  /** From `--agent`. It takes every step. */
  readonly agent: string | undefined;
}

/** The drivers that can change model within a turn, and so keep its conversation. */
const FALL_BACK_THEMSELVES: readonly DriverName[] = ["claude", "api"];

/** Who takes a workflow's steps. */
export type WorkflowAgents = Required<
  Pick<WorkflowParams, "agents" | "fallbacks" | "sandboxGaps" | "sandboxFallback">
>;

/** An agent for each choice of model in a graph, with a note for each that is not as asked. */
export function agentsFor(graph: Graph, setting: Setting): WorkflowAgents & { notes: Reason[] } {
  const askers = [...allNodes(graph), ...setting.settings.hooks.filter((hook) => "ask" in hook)];
  const choices = new Map(
    askers.flatMap(({ ask }) => (ask ? [[choiceKey(ask.choice), ask.choice] as const] : [])),
  );
  const notes: Reason[] = [];
  const agents: Record<string, Agent> = {};
  const fallbacks: Record<string, Agent[]> = {};
  for (const [key, choice] of choices) {
    const first = agentFor(choice, setting, notes);
    const rest = choice.acp ? [] : fallbacksFor(first, setting, notes);
    const isOwn = ({ provider, driver, model }: Agent): boolean =>
      provider === first.provider && model !== null && FALL_BACK_THEMSELVES.includes(driver);
    const fallbackModels = rest.filter(isOwn).flatMap(({ model }) => model ?? []);
    agents[key] = equipped(failingOver(first, rest), {
      fallbackModels: { [first.provider]: fallbackModels },
    });
    fallbacks[key] = rest.filter((it) => !isOwn(it));
  }

  const gaps = sandboxGaps(
    [Object.values(agents), ...Object.values(fallbacks)].flat(),
    setting.env,
  );
  const sandboxFallback = setting.config.sandbox_fallback ?? null;
  for (const gap of sandboxFallback ? Object.values(gaps) : [])
    notes.push({
      code: "sandbox_fallback",
      message: `${gap} It runs under ${sandboxFallback} instead.`,
    });
  return { agents, fallbacks, sandboxGaps: gaps, sandboxFallback, notes };
}

/** Another provider also stands in during a usage limit, unless the config names one for that. */
function failingOver(agent: Agent, fallbacks: readonly Agent[]): Agent {
  const [next, ...rest] = fallbacks.filter(({ provider }) => provider !== agent.provider);
  if (!next || !agent.terms || agent.terms.failover) return agent;
  return { ...agent, terms: { ...agent.terms, failover: failingOver(next, rest) } };
}

/** A fallback whose provider is not here is left out: the usual agent would only fail again. */
function fallbacksFor(first: Agent, setting: Setting, notes: Reason[]): Agent[] {
  const { fallbacks } = setting.settings;
  const isProvider = (name: string): boolean =>
    Boolean(own(PROGRAMS, name) ?? providerFor(name, setting));
  return (own(fallbacks, first.model ?? "") ?? fallbacks["*"] ?? []).flatMap((name) => {
    // A model's own name may have a colon or a slash in it.
    const [, prefix = "", rest] = /^([^:/]+)(?:[:/](.+))?$/.exec(name) ?? [];
    const [named, model] = isProvider(prefix) ? [prefix, rest ?? null] : [null, name];
    const maker =
      named ?? (makerOf(model) === makerOf(first.model) ? undefined : guess(model, setting));
    const provider = maker && !setting.agent ? providerFor(maker, setting) : first.provider;
    if (provider) return resolve(provider, { model, effort: first.effort }, setting);
    const message = `The fallback ${name} is left out, because no such provider is installed or configured.`;
    notes.push({ code: "fallback_unavailable", message });
    return [];
  });
}

function agentFor(choice: ModelChoice, setting: Setting, notes: Reason[]): Agent {
  const { provider, model, acp } = choice;
  if (setting.agent) return resolve(setting.agent, choice, setting);
  if (acp) {
    const providers = { acp: { driver: "acp" as const, command: [...acp] } };
    return resolve("acp", choice, { ...setting, config: { ...setting.config, providers } });
  }
  const maker = provider ?? guess(model, setting);
  const name = maker && providerFor(maker, setting);
  const agent = resolve(name, choice, setting);
  if (maker && !name) {
    const message = `The workflow asks for ${[maker, model].filter(Boolean).join(" ")}, and no such provider is installed or configured, so ${agent.provider} is asked instead.`;
    notes.push({ code: "provider_substituted", message });
  }
  return agent;
}

function resolve(
  provider: string | undefined,
  { model, effort }: Pick<ModelChoice, "model" | "effort">,
  { config, env, root, settings, allow }: Setting,
): Agent {
  const flags = { agent: provider, model: model ?? undefined, effort: effort ?? undefined };
  const agent = resolveAgent("default", { config, env, root, flags });
  return equipped(
    { ...agent, allow: [...allow, ...agent.allow] },
    { env: settings.env, mcp: settings.mcp },
  );
}

function makerOf(model: string | null): string | undefined {
  return MAKERS.find(([pattern]) => pattern.test(model ?? ""))?.[1];
}

/** A user who has chosen an agent gets it for every model. */
function guess(model: string | null, { config }: Setting): string | undefined {
  return config.agent.session ? undefined : makerOf(model);
}

/** The configured or installed provider that a name stands for. */
function providerFor(name: string, { config, env }: Setting): string | undefined {
  const isHere = (it: string): boolean =>
    own(config.providers ?? {}, it) !== undefined ||
    ([...Object.values(PROGRAMS), "opencode"].includes(it) && which(it, env) !== null);
  return [name, own(PROGRAMS, name) ?? name].find(isHere);
}
