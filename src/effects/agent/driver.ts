import type { Session } from "../../context/memory.ts";
import type { Text } from "../../context/prompt.ts";
import type { Reason } from "../../kernel/errors.ts";
import type { Agent, Api, TurnEnd } from "../../steps/agent.ts";
import type { Usage } from "../../steps/usage.ts";
import type { Launch } from "../process/supervise.ts";

/** How to run one agent program. The turn starts that program, and ends it. */
export interface Driver {
  /** How the program will sign in under this environment. It names a secret and never holds one. */
  credential(env: NodeJS.ProcessEnv, api?: Api): string;
  /** Why the program's own sandbox cannot run on this machine, or null if it can. */
  sandboxGap(command: readonly string[], env: NodeJS.ProcessEnv): string | null;
  open(turn: Turn): Dialogue | Promise<Dialogue>;
}

export interface Turn {
  readonly agent: Agent;
  /** The session to continue, if any. */
  readonly session: Session | null;
  readonly prompt: string;
  readonly run: string;
  readonly cwd: string;
  readonly documentsDir: string;
  /** For a driver whose program has nowhere of its own to keep a conversation. */
  readonly sessionsDir: string;
  readonly env: NodeJS.ProcessEnv;
  readonly signal: AbortSignal;
  readonly listener: Listener;
  render(text: Text): Promise<string>;
}

/** What a driver tells while the turn runs. */
export interface Listener {
  /** Resolves once the session is on record. */
  connected(sessionId: string): Promise<void>;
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
  /** Laid over the turn's environment. Undefined withholds a variable. */
  readonly env?: NodeJS.ProcessEnv;
  /** The prompt, if absent. */
  readonly stdin?: Launch["stdin"];
  /** It prices each request itself, because one turn may use several models. */
  readonly pricesItself?: boolean;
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
