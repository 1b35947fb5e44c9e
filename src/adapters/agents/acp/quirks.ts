import { basename } from "node:path";
import type { Conclusion, Trouble, Turn } from "../driver.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";

/** What a turn used, and what its session must carry for the next one to tell its own share. */
export type Account = Pick<Conclusion, "usage" | "model" | "carry">;

/** A way to learn of trouble that the program keeps out of the protocol. */
export interface Lookout {
  readonly args: readonly string[];
  trouble(): Promise<Trouble | null>;
}

/** What one program needs beyond the protocol. */
export interface Quirks {
  args?(turn: Turn): string[];
  env?(turn: Turn): NodeJS.ProcessEnv;
  lookout?(turn: Turn): Promise<Lookout | null>;
  /** A truer account than the protocol's. `response` is the prompt's, or null if it gave none. */
  account?(turn: Turn, sessionId: string, response: unknown): Promise<Partial<Account>>;
}

/** A program is known by any word of its command, so that `npx opencode-ai acp` counts. */
export function quirksOf(command: readonly string[]): Quirks {
  const has = (name: RegExp): boolean => command.some((word) => name.test(basename(word)));
  if (has(/^opencode(-ai)?(@|$)/)) return opencode;
  return has(/^gemini(-cli)?(@|$)/) ? gemini : {};
}
