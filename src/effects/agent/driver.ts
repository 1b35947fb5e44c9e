import type { Session } from "../../context/memory.ts";
import type { Reason } from "../../kernel/errors.ts";
import type { Agent, TurnEnd } from "../../steps/agent.ts";
import type { Usage } from "../../steps/usage.ts";

/** How to run one agent program. It starts no process and writes no file. */
export interface Driver {
  /** How the program will sign in under this environment. It names a secret and never holds one. */
  credential(env: NodeJS.ProcessEnv): string;
  /** Why the program's own sandbox cannot run on this machine, or null if it can. */
  sandboxGap(command: readonly string[], env: NodeJS.ProcessEnv): string | null;
  open(turn: Turn): Dialogue;
}

export interface Turn {
  readonly agent: Agent;
  /** The session to continue, if any. */
  readonly session: Session | null;
  readonly documentsDir: string;
  readonly env: NodeJS.ProcessEnv;
  readonly listener: Listener;
}

/** What a driver tells while the turn runs. */
export interface Listener {
  connected(sessionId: string): void;
  action(text: string): void;
  output(text: string): void;
  usage(soFar: Usage, model: string | null): void;
  note(note: Reason): void;
}

/** One turn as its driver follows it. */
export interface Dialogue {
  /** Null if only the program can tell. */
  readonly sessionId: string | null;
  readonly args: readonly string[];
  hear(stdout: string): void;
  conclude(exit: { code: number | null; stderr: string }): Promise<Conclusion>;
}

export interface Conclusion {
  /** Null if the program's own account is that all went well. */
  readonly trouble: Trouble | null;
  readonly reply: string;
  readonly usage: Usage | null;
  readonly model: string | null;
  readonly denials: readonly string[];
  readonly carry: Session["carry"];
}

export interface Trouble {
  readonly end: Exclude<TurnEnd, "completed">;
  readonly code: string;
  /** In the program's own words, where it has any. */
  readonly detail: string;
}

/** Sorts an error that a program gave, by its HTTP status or else by its words. */
export function apiTrouble(detail: string, status: number | null = null): Trouble {
  if (status === 429 || /hit your .*limit|usage limit|rate.?limit|\b429\b|quota/i.test(detail)) {
    return { end: "limited", code: "usage_limit", detail };
  }
  if (
    status === 401 ||
    /\b401\b|not logged in|\/login|(log|sign) in again|credit balance/i.test(detail)
  ) {
    return { end: "blocked", code: "login_needed", detail };
  }
  return { end: "failed", code: "agent_error", detail };
}
