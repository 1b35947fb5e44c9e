import type { Question } from "../kernel/waits.ts";
import type { Agent, Permissions } from "./agent.ts";

/** For each provider whose sandbox cannot run on this machine, why not. */
type Gaps = Readonly<Record<string, string>>;

/** No agent may start until a person has said how those without a sandbox are to run. */
export const isSandboxUnsettled = (gaps: Gaps, fallback: Permissions | null): boolean =>
  !fallback && Object.keys(gaps).length > 0;

/** Only an agent whose own sandbox cannot run is given the fallback. */
export function withFallback(agent: Agent, gaps: Gaps, fallback: Permissions | null): Agent {
  return fallback && Object.hasOwn(gaps, agent.provider)
    ? { ...agent, permissions: fallback }
    : agent;
}

export function sandboxQuestion(gaps: Gaps, agents: readonly Agent[]): Question {
  const hasCodex = agents.some((it) => it.driver === "codex" && Object.hasOwn(gaps, it.provider));
  const allowlist = {
    id: "allowlist",
    label: "Let it edit, and run only the check and listed commands",
  };
  return {
    reason: {
      code: "sandbox_unavailable",
      message: "The agent's sandbox cannot run on this machine. How should it run here?",
    },
    details: Object.values(gaps),
    options: [
      ...(hasCodex ? [] : [allowlist]),
      { id: "full", label: "Let it run any command as you, unconfined" },
    ],
    text: null,
  };
}
