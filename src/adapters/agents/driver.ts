import type { Reason, ReasonCode } from "../../kernel/errors.ts";
import type { Agent, Api, TurnEnd } from "../../steps/agent.ts";
import type { Session } from "../../steps/context/memory.ts";
import type { Text } from "../../steps/context/prompt.ts";
import type { Quota } from "../../steps/limits.ts";
import type { Usage } from "../../steps/usage.ts";
import type { Confinement } from "../process/sandbox.ts";
import type { Exit, Launch } from "../process/supervise.ts";
import type { Login } from "./login.ts";

/** How to run one agent program. The turn starts that program, and ends it. */
export interface Driver {
  /** How the program will sign in under this environment. It names a secret and never holds one. */
  credential(env: NodeJS.ProcessEnv, api?: Api): string;
  /** Why the program's own sandbox cannot run on this machine, or null if it can. */
  sandboxGap(command: readonly string[], env: NodeJS.ProcessEnv): string | null;
  /** Its subscription on this machine, for a program that can have one. */
  login?(env: NodeJS.ProcessEnv): Login | null;
  /** The ways of signing in under which its program tells how much of the account's limits is used. */
  readonly tellsQuota?: readonly string[];
  open(turn: Turn): Dialogue | Promise<Dialogue>;
}

export interface Turn {
  readonly agent: Agent;
  /** The session to continue, if any. */
  readonly session: Session | null;
  readonly prompt: string;
  /** They go with the prompt, which also names their files for a program that takes none. */
  readonly images?: readonly Image[];
  readonly run: string;
  readonly cwd: string;
  /** The top of its checkout, which is `cwd` unless the step works in a folder. */
  readonly top: string;
  /** Those of the repository that `top` is a checkout of. */
  readonly usersCheckouts: readonly string[];
  readonly documentsDir: string;
  /** For a driver whose program has nowhere of its own to keep a conversation. */
  readonly sessionsDir: string;
  readonly env: NodeJS.ProcessEnv;
  readonly signal: AbortSignal;
  readonly listener: Listener;
  /** What is left of the budget, for a program that can hold itself to it. */
  readonly maxUsd: number | null;
  readonly reach: Reach;
  /** For a driver that runs the agent's commands itself. */
  confinement(): Promise<Confinement | null>;
  render(text: Text): Promise<string>;
}

export interface Image {
  readonly path: string;
  readonly mediaType: string;
  /** In base 64. */
  readonly data: string;
}

/** What a program's own sandbox is to allow and to hide, so that the check runs there as it does in Drover's. */
export interface Reach {
  /** Folders, besides those that the agent works in. */
  readonly write: readonly string[];
  readonly hide: readonly string[];
  readonly hosts: readonly string[] | "all";
}

/** What a driver tells while the turn runs. */
export interface Listener {
  /** Resolves once the session is on record. */
  connected(sessionId: string): Promise<void>;
  action(text: string): void;
  output(text: string): void;
  /** `carry` keeps the next turn from counting the same usage again, if this one is killed. */
  usage(soFar: Usage, model: string | null, carry?: Session["carry"]): void;
  quota(quota: Quota): void;
  note(note: Reason): void;
  /** Why the turn waits for a person, or null once it no longer does. */
  blocked(reason: Reason | null): Promise<void>;
  /** Ends the turn now, because going on would do harm. */
  stop(problem: TurnProblem): void;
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
  /** While a tool call is open, silence is no stall. */
  readonly openTools?: number;
  /** Runs the program in place of `supervise`, for one that is no child of this process. */
  carry?(launch: Launch): Promise<Exit>;
  hear(stdout: string): void;
  /** Called every few seconds, for a program that tells its usage only elsewhere. */
  poll?(): Promise<void>;
  conclude(exit: { code: number | null; stderr: string }): Promise<Conclusion>;
}

export interface Conclusion {
  /** Null if the program's own account is that all went well. */
  readonly problem: TurnProblem | null;
  /** It said in so many words that the turn was complete, so its exit does not matter. */
  readonly finished?: boolean;
  readonly reply: string;
  readonly usage: Usage | null;
  readonly model: string | null;
  readonly denials: readonly string[];
  readonly carry: Session["carry"];
}

export interface TurnProblem {
  readonly end: Exclude<TurnEnd, "completed">;
  readonly code: ReasonCode;
  /** In the program's own words, where it has any. */
  readonly detail: string;
  /** For a limit, when the program says that it lifts. */
  readonly untilMs?: number | undefined;
  readonly overage?: boolean;
}
