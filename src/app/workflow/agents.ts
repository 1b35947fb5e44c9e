import { allNodes, type Graph, type ModelChoice } from "../../dot/graph.ts";
import { which } from "../../effects/process/which.ts";
import { InputError, type Reason } from "../../kernel/errors.ts";
import { own } from "../../kernel/record.ts";
import { choiceKey } from "../../machines/workflow/state.ts";
import type { Agent } from "../../steps/agent.ts";
import { resolveAgent, sandboxGaps } from "../agents.ts";
import type { Config } from "../config/schema.ts";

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
  /** From `--agent`. It takes every step. */
  readonly agent: string | undefined;
}

/** An agent for each choice of model in a graph, with a note for each that is not as asked. */
export function agentsFor(
  graph: Graph,
  setting: Setting,
): { agents: Record<string, Agent>; notes: Reason[] } {
  const choices = new Map(
    allNodes(graph).flatMap(({ ask }) =>
      ask ? [[choiceKey(ask.choice), ask.choice] as const] : [],
    ),
  );
  const notes: Reason[] = [];
  const agents = [...choices].map(
    ([key, choice]) => [key, agentFor(choice, setting, notes)] as const,
  );
  const gaps = sandboxGaps(
    agents.map(([, agent]) => agent),
    setting.env,
  );
  const fallback = setting.config.sandbox_fallback;
  for (const gap of Object.values(gaps)) {
    if (!fallback) {
      const message = `${gap}\nOr say how agents run here without one: \`drover config set sandbox_fallback allowlist --user\`, or \`full\`.`;
      throw new InputError("sandbox_unavailable", message);
    }
    notes.push({ code: "sandbox_fallback", message: `${gap} It runs under ${fallback} instead.` });
  }
  const settled = agents.map(([key, it]) => [
    key,
    fallback && own(gaps, it.provider) ? { ...it, permissions: fallback } : it,
  ]);
  return { agents: Object.fromEntries(settled), notes };
}

function agentFor(
  { provider, model, effort, acp }: ModelChoice,
  setting: Setting,
  notes: Reason[],
): Agent {
  const { config, env, root } = setting;
  const flags = { model: model ?? undefined, effort: effort ?? undefined };
  const resolve = (agent: string | undefined, within = config): Agent =>
    resolveAgent("default", { config: within, env, root, flags: { ...flags, agent } });
  if (setting.agent) return resolve(setting.agent);
  if (acp)
    return resolve("acp", { ...config, providers: { acp: { driver: "acp", command: [...acp] } } });

  const configured = (name: string): boolean => own(config.providers ?? {}, name) !== undefined;
  const guessed = config.agent.session
    ? undefined
    : MAKERS.find(([pattern]) => pattern.test(model ?? ""))?.[1];
  const maker = provider ?? guessed;
  const names = maker ? [maker, own(PROGRAMS, maker) ?? maker] : [];
  const name = names.find(
    (it) => configured(it) || (Object.values(PROGRAMS).includes(it) && which(it, env)),
  );
  const agent = resolve(name);
  if (maker && !name) {
    const message = `The workflow asks for ${[maker, model].filter(Boolean).join(" ")}, and no such provider is installed or configured, so ${agent.provider} is asked instead.`;
    notes.push({ code: "provider_substituted", message });
  }
  return agent;
}
