import { clip } from "../../kernel/text.ts";
import type { AgentCall, AgentResult } from "../../steps/agent.ts";
import { lastLines } from "../process/output.ts";
import { describeExit, type Exit } from "../process/supervise.ts";
import type { Trouble } from "./driver.ts";

type Ending = Pick<AgentResult, "end" | "reason">;

export const INTERRUPTED: Ending = {
  end: "interrupted",
  reason: { code: "interrupted", message: "The turn was interrupted." },
};

/** Weighs how the process ended against what its driver read, and puts the result in words. */
export function turnEnding(
  { agent, timeoutMs }: AgentCall,
  exit: Exit & { readonly stderr: string },
  trouble: Trouble | null,
): Ending {
  const { provider, account } = agent;
  const as = (end: Ending["end"], code: string, message: string): Ending => ({
    end,
    reason: { code, message: message.trim() },
  });
  const how = `The agent ${provider} ${describeExit(exit, timeoutMs)}.`;
  if (exit.cut === "aborted") return INTERRUPTED;
  if (exit.cut === "timeout")
    return as("failed", "turn_timeout", `${how} The setting is timeouts.turn.`);
  if (exit.cut === "output") return as("failed", "output_limit", how);

  const detail = clip(trouble?.detail ?? "", 500);
  switch (trouble?.end) {
    case "limited":
      return as(
        "limited",
        trouble.code,
        `The account ${account} has met a usage limit (${detail}). Resume once it has lifted.`,
      );
    case "blocked":
      return as(
        "blocked",
        trouble.code,
        `The account ${account} was refused (${detail}). Sign in to ${provider} again, then resume.`,
      );
    case "lost":
      return as(
        "lost",
        trouble.code,
        `The agent ${provider} no longer has the session (${detail}).`,
      );
    default:
      break;
  }
  // A bad exit code explains a missing result, but the program's own error explains more.
  if (exit.code !== 0 && trouble?.code !== "agent_error") {
    return as("failed", "agent_failed", `${how}\n${lastLines(exit.stderr, 5)}`);
  }
  if (trouble) return as("failed", trouble.code, `The agent ${provider} failed: ${detail}`);
  return { end: "completed", reason: null };
}
