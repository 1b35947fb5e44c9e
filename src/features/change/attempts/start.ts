import { type AgentFlags, chosenProvider, resolveAgent } from "../../../app/agents.ts";
import { InputError } from "../../../kernel/errors.ts";
import { type AttemptsAsked, MAX_ATTEMPTS } from "../machine/attempts/state.ts";

export interface AttemptFlags extends AgentFlags {
  readonly attempts?: number | undefined;
  /** Each is a provider, or that and a model with a colon between. */
  readonly attemptAgents?: readonly string[] | undefined;
}

type Setting = Parameters<typeof resolveAgent>[1] & { readonly flags: AttemptFlags };

/** Undefined for a change that has one author. */
export function attemptsAsked(setting: Setting): AttemptsAsked | undefined {
  const { attemptAgents: names = [], attempts: count = Math.max(1, names.length) } = setting.flags;
  if (count > MAX_ATTEMPTS)
    throw new InputError(
      "usage",
      `A change can have ${MAX_ATTEMPTS} attempts at most, and ${count} were asked for.`,
    );
  if (names.length > 0 && count < Math.max(2, names.length))
    throw new InputError(
      "usage",
      "There must be two attempts or more, and one at least for each agent that is named for them. Ask for more attempts, or name fewer agents.",
    );
  return count > 1 ? { count, agents: names.map((it) => authorNamed(it, setting)) } : undefined;
}

/** A model or an effort that was given for every role means nothing to another provider. */
function authorNamed(name: string, setting: Setting): AttemptsAsked["agents"][number] {
  const [agent = "", model] = name.split(/:(.*)/);
  const usual = agent === chosenProvider("doing", setting) ? setting.flags : {};
  if (agent === "")
    throw new InputError(
      "usage",
      "An agent for an attempt needs a name, as in claude or claude:opus.",
    );
  return resolveAgent("doing", { ...setting, flags: { ...usual, agent, ...(model && { model }) } });
}
