/**
 * Each value may hold `{{ env.NAME }}`, which is filled in only where it is used. So a secret is
 * never stored with its run.
 */
export type Variables = Readonly<Record<string, string>>;

export type McpServer =
  | { readonly command: readonly string[]; readonly env?: Variables }
  | { readonly url: string; readonly headers?: Variables };

export interface HookRules {
  readonly name: string;
  readonly event: string;
  readonly matcher: string | null;
  readonly blocking: boolean;
  readonly timeoutMs: number;
}

/** A hook that is a program or an address. */
export type PlainHook = HookRules &
  ({ readonly argv: readonly string[] } | { readonly url: string; readonly headers: Variables });

export interface HookDecision {
  readonly decision: "proceed" | "skip" | "block" | "override";
  readonly reason: string | null;
  readonly edgeTo: string | null;
  /** Why it gave no answer, where that lets the run proceed. */
  readonly problem?: string;
}

/** What a workflow gives an agent, or takes from it, for one step. It never widens permissions. */
export interface ToolSettings {
  /** The only tools that it may use, in Claude Code's notation: `Read`, `Bash(git:*)`. */
  readonly tools?: readonly string[] | undefined;
  readonly toolHooks?: readonly PlainHook[] | undefined;
  /** What those hooks are told of the step. */
  readonly about?: Readonly<Record<string, string>> | undefined;
  readonly mcp?: Readonly<Record<string, McpServer>> | undefined;
  readonly env?: Variables | undefined;
  /** By provider, for a driver that can change model within a turn. */
  readonly fallbackModels?: Readonly<Record<string, readonly string[]>> | undefined;
  readonly maxTokens?: number | undefined;
  readonly fast?: boolean | undefined;
}
