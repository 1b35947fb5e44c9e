import type { Session, Speaker } from "../context/memory.ts";
import type { BlobHash, Text } from "../context/prompt.ts";
import { effectKind } from "../kernel/effect.ts";
import type { Reason } from "../kernel/errors.ts";
import type { Equipment, McpServer } from "./equipment.ts";
import type { Usage } from "./usage.ts";
import type { Workspace } from "./workspace.ts";

export type { McpServer };

export type DriverName = "claude" | "codex" | "acp" | "api" | "command";

export type Permissions = "sandboxed" | "allowlist" | "full";

/** Dollars per million tokens. */
export interface Price {
  readonly input: number;
  readonly output: number;
  readonly cached?: number | undefined;
}

/** What the `api` driver talks to. */
export interface Api {
  readonly protocol: "anthropic" | "openai" | "openai-compatible";
  /** Null is the vendor's own address. */
  readonly baseUrl: string | null;
  /** The name of the variable that holds the key. Null if the endpoint needs none. */
  readonly keyEnv: string | null;
  readonly fallbackModels: readonly string[];
  /** In tokens. */
  readonly contextWindow: number;
  readonly mcp: Readonly<Record<string, McpServer>>;
}

/** One agent, fully resolved when its run starts. */
export interface Agent extends Speaker {
  readonly driver: DriverName;
  /** The program's absolute path, then its arguments. Empty for `api`, which is part of Drover. */
  readonly command: readonly string[];
  readonly api?: Api;
  readonly equipment?: Equipment;
  readonly permissions: Permissions;
  /** The command prefixes that `allowlist` permits. */
  readonly allow: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  /** Variables that reach this agent although they look like tokens. */
  readonly passEnv: readonly string[];
  /** How it signs in, such as `login`. A turn under another way would bill someone else. */
  readonly credential: string;
  readonly prices: Readonly<Record<string, Price>>;
}

export interface AgentCall {
  readonly step: string;
  readonly agent: Agent;
  readonly workspace: Workspace;
  /** Names a throwaway checkout of the snapshot to work in, in place of the worktree. */
  readonly throwaway: string | null;
  /** The repository's own versions of prompt templates, frozen at the start. */
  readonly templates: Readonly<Record<string, BlobHash>>;
  readonly timeoutMs: number;
  /** In place of the agent's own bound on silence. */
  readonly stallMs?: number | undefined;
}

export interface AgentSpec extends AgentCall {
  readonly session: Session | null;
  readonly prompt: Text;
  /** Documents to delete first, so that an old one cannot pass for this turn's. */
  readonly clear: readonly string[];
  /** The journal has this turn as begun, so its program may have run. */
  readonly begun: boolean;
}

export type AgentReport =
  | { readonly began: { readonly prompt: BlobHash } }
  | { readonly session: Session }
  | { readonly soFar: Usage };

/**
 * `limited` is a usage limit and `blocked` anything else that only a person can lift, such as an
 * expired login. `lost` means that the session could not be resumed. None of the three is the
 * agent's failure.
 */
export type TurnEnd = "completed" | "failed" | "interrupted" | "limited" | "blocked" | "lost";

export interface AgentResult {
  readonly end: TurnEnd;
  /** Null only for a completed turn. */
  readonly reason: Reason | null;
  readonly session: Session | null;
  /** Null if the turn gave no final figure. */
  readonly usage: Usage | null;
  /** The model that really ran, where the program tells. */
  readonly model: string | null;
  readonly reply: BlobHash | null;
  /** The reply's first words. */
  readonly gist: string;
  readonly denials: readonly string[];
}

/** One turn of one agent: one process, from its prompt to its exit. */
export const agentTurn = effectKind<AgentSpec, AgentResult, AgentReport>("agent");
