import type { Config } from "../../app/config/schema.ts";
import type { ChangeParams } from "./machine/state.ts";

export function limitsOf({ pipeline, agent, timeouts }: Config): ChangeParams["limits"] {
  return {
    lightMaxTasks: pipeline.light_max_tasks,
    maxCycles: pipeline.max_cycles,
    maxRepairs: pipeline.max_repairs,
    maxAttempts: agent.max_attempts,
    maxAgents: agent.max_concurrent,
    retryDelayMs: agent.retry_delay,
    turnTimeoutMs: timeouts.turn,
    commitTimeoutMs: timeouts.commit,
  };
}
