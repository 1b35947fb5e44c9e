import type { Conclusion, Turn, TurnProblem } from "../driver.ts";

/** What a turn used, and what its session must carry for the next one to tell its own share. */
export type Account = Pick<Conclusion, "usage" | "model" | "carry">;

/** A way to learn of a problem that the program keeps out of the protocol. */
export interface StatusProbe {
  readonly args: readonly string[];
  problem(): Promise<TurnProblem | null>;
}

/** What one program needs beyond the protocol. */
export interface Quirks {
  args?(turn: Turn): string[];
  env?(turn: Turn): NodeJS.ProcessEnv;
  probe?(turn: Turn): Promise<StatusProbe | null>;
  /** A truer account than the protocol's. `response` is the prompt's, or null if it gave none. */
  account?(turn: Turn, sessionId: string, response: unknown): Promise<Partial<Account>>;
}
