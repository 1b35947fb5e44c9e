import type { Question } from "../kernel/waits.ts";
import type { Agent } from "./agent.ts";

/** `gaps` says, for each provider whose sandbox cannot run, why not. */
export function sandboxQuestion(
  gaps: Readonly<Record<string, string>>,
  agents: readonly Agent[],
): Question {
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
