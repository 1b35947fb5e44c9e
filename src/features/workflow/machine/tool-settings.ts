import { invariant } from "../../../kernel/errors.ts";
import type { Agent } from "../../../steps/agent.ts";
import { withFallback } from "../../../steps/sandbox.ts";
import type { PlainHook, ToolSettings } from "../../../steps/tool-settings.ts";
import type { Ask, Node } from "../dot/graph.ts";
import { isToolHook } from "./hooks.ts";
import { choiceKey, type WorkflowState } from "./state.ts";

const READING = ["Read", "Grep", "Glob"];
const WRITING = ["Write", "Edit"];
const TOOL_HOOK_TIMEOUT_MS = 60_000;

export function askOf({ id, ask }: Node): Ask {
  invariant(ask, `${id} asks no model`);
  return ask;
}

/** The agent for a choice of model, and then those to fall back on. */
export function agentsOf(
  state: WorkflowState,
  { choice }: Pick<Ask, "choice">,
): [Agent, ...Agent[]] {
  const { params, sandboxFallback } = state;
  const key = choiceKey(choice);
  const first = params.agents[key];
  invariant(first, `${key} was given no agent`);
  const settled = (agent: Agent): Agent => withFallback(agent, params.sandboxGaps, sandboxFallback);
  return [settled(first), ...(params.fallbacks[key] ?? []).map(settled)];
}

export function equipped(agent: Agent, more: ToolSettings): Agent {
  return { ...agent, equipment: { ...agent.equipment, ...more } };
}

/** A node's agent with what the node gives it. `fallback` counts the agents that have failed it. */
export function agentFor(state: WorkflowState, node: Node, fallback = 0): Agent {
  const ask = askOf(node);
  const agent = agentsOf(state, ask)[fallback];
  invariant(agent, `${node.id} has no fallback ${fallback}`);
  const { graph, hooks } = state.params;
  return equipped(agent, {
    tools: node.kind === "agent" ? toolsOf(ask, agent) : [],
    toolHooks: [...hooks.filter(isToolHook), ...attractorHooks(ask)],
    about: { run_id: state.run, workflow_name: graph.name, node_id: node.id },
    maxTokens: ask.maxTokens,
    fast: ask.fast,
  });
}

/** Undefined leaves the agent all that it has. */
function toolsOf(
  { tools, readOnly, noShell }: Pick<Ask, "tools" | "readOnly" | "noShell">,
  { equipment, api }: Agent,
): readonly string[] | undefined {
  if (!readOnly && !noShell) return tools;
  const servers = Object.keys({ ...api?.mcp, ...equipment?.mcp }).map((name) => `mcp__${name}`);
  const permitted = [...READING, ...(readOnly ? [] : WRITING), ...servers];
  return tools?.filter((it) => permitted.includes(it) || it.startsWith("mcp__")) ?? permitted;
}

function attractorHooks({ toolHooks: { pre, post } = {} }: Ask): PlainHook[] {
  const scripts = [
    ["tool_hooks.pre", "pre_tool_use", pre],
    ["tool_hooks.post", "post_tool_use", post],
    ["tool_hooks.post", "post_tool_use_failure", post],
  ] as const;
  const rules = { matcher: null, blocking: true, timeoutMs: TOOL_HOOK_TIMEOUT_MS };
  return scripts.flatMap(([name, event, script]) =>
    script ? [{ ...rules, name, event, argv: ["bash", "-c", script] }] : [],
  );
}
