import type { Conclusion, Trouble, Turn } from "../driver.ts";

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
