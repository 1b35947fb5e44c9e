import { fileURLToPath } from "node:url";
import { withoutTokens } from "../process/environment.ts";
import { filled } from "../process/variables.ts";
import type { Turn } from "./driver.ts";

/** The command line of `api/main.ts`, which is bundled beside this code. */
export const HELPER = [process.execPath, fileURLToPath(new URL("api-agent.js", import.meta.url))];

/** A workflow's variables. They cannot bring in a token, under its own name or another. */
export function equippedEnv({ agent, env }: Pick<Turn, "agent" | "env">): NodeJS.ProcessEnv {
  const key = agent.api?.keyEnv;
  const visible = key && !agent.passEnv.includes(key) ? { ...env, [key]: undefined } : env;
  return withoutTokens(filled(agent.equipment?.env, visible), agent.passEnv);
}
