import { own } from "../../kernel/record.ts";
import { shellWord } from "../../kernel/text.ts";
import type { McpServer } from "../../steps/tool-settings.ts";
import { rewritten } from "../process/variables.ts";
import type { ClaudeGuard } from "./claude-hook.ts";
import type { Turn } from "./driver.ts";
import { builtInTools } from "./guard.ts";
import { equippedEnv, HELPER } from "./tool-settings.ts";

const HOOK_MARGIN_SECONDS = 60;

/** By event. */
export type Hooks = Readonly<Record<string, readonly object[]>>;

/** A step's equipment as Claude Code's flags. It takes one `--settings`, so `settings` joins it. */
export function claudeArgs(turn: Turn, settings: object, more: Hooks): string[] {
  const { tools, mcp = {} } = turn.agent.equipment ?? {};
  const fallbackModels = turn.agent.equipment?.fallbackModels?.[turn.agent.provider] ?? [];
  const all = { ...settings, ...hookSettings(turn, more) };
  const servers = Object.entries(tools?.length === 0 ? {} : mcp);
  const mcpServers = Object.fromEntries(servers.map(([name, it]) => [name, serverSettings(it)]));
  return [
    ...(Object.keys(all).length > 0 ? ["--settings", JSON.stringify(all)] : []),
    ...(tools ? ["--tools", builtInTools(tools).join(",")] : []),
    ...(tools?.length === 0 ? ["--strict-mcp-config"] : []),
    ...(servers.length > 0 ? ["--mcp-config", JSON.stringify({ mcpServers })] : []),
    ...servers.flatMap(([name]) => ["--allowedTools", `mcp__${name}`]),
    ...(fallbackModels.length > 0 ? ["--fallback-model", fallbackModels.join(",")] : []),
  ];
}

export function claudeEnv(turn: Turn): NodeJS.ProcessEnv {
  const most = turn.agent.equipment?.maxTokens;
  return { ...equippedEnv(turn), ...(most && { CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(most) }) };
}

/** Claude Code would go on without a server that the step was to have. */
export function requireServers(
  { agent, listener }: Turn,
  servers: readonly { name: string; status: string }[],
): void {
  const down = servers.find(
    ({ name, status }) => status === "failed" && own(agent.equipment?.mcp ?? {}, name),
  );
  if (!down) return;
  const detail = `the MCP server ${down.name} did not start. Fix it, or remove it from the settings`;
  listener.stop({ end: "failed", code: "mcp_failed", detail });
}

/** Claude Code fills in the variables itself, which keeps their values off its command line. */
function serverSettings(server: McpServer): object {
  const reference = (name: string): string => `\${${name}}`;
  if ("url" in server)
    return { type: "http", url: server.url, headers: rewritten(server.headers, reference) };
  const [command, ...args] = server.command;
  return { command, args, env: rewritten(server.env, reference) };
}

function hookSettings({ agent, run, cwd }: Turn, more: Hooks): object {
  const { tools, toolHooks = [], about } = agent.equipment ?? {};
  if (!tools?.length && toolHooks.length === 0)
    return Object.keys(more).length > 0 ? { disableAllHooks: false, hooks: more } : {};
  const guard: ClaudeGuard = { tools, toolHooks, about, run, cwd };
  const hook = {
    type: "command",
    // Claude Code lets a call through if its hook fails in any other way than exit 2.
    command: `${[...HELPER, JSON.stringify(guard)].map(shellWord).join(" ")} || exit 2`,
    timeout: toolHooks.reduce(
      (sum, it) => sum + Math.ceil(it.timeoutMs / 1000),
      HOOK_MARGIN_SECONDS,
    ),
  };
  const listens = toolHooks.some(({ event }) => event !== "pre_tool_use");
  const events = ["PreToolUse", ...(listens ? ["PostToolUse", "PostToolUseFailure"] : [])];
  const hooks = Object.fromEntries(
    events.map((event) => [event, [{ hooks: [hook] }, ...(more[event] ?? [])]]),
  );
  return { disableAllHooks: false, hooks: { ...more, ...hooks } };
}
