import { compare } from "../../../steps/condition.ts";
import type { PlainHook } from "../../../steps/tool-settings.ts";
import type { Node } from "../dot/graph.ts";
import { KINDS } from "../dot/kinds.ts";
import type { Hook } from "./contracts.ts";
import type { Work, WorkflowState } from "./state.ts";

export const HOOK_EVENTS = [
  "run_start",
  "sandbox_ready",
  "stage_start",
  "stage_retrying",
  "stage_complete",
  "stage_failed",
  "checkpoint_saved",
  "edge_selected",
  "parallel_start",
  "parallel_complete",
  "run_complete",
  "run_failed",
  "sandbox_cleanup",
] as const;

export const TOOL_EVENTS = ["pre_tool_use", "post_tool_use", "post_tool_use_failure"] as const;

type HookEvent = (typeof HOOK_EVENTS)[number];

/** The calls that some events make, in order. A matcher may match a node's id or type, or an edge's end. */
export function hooksFor(
  { params, run }: WorkflowState,
  events: readonly HookEvent[],
  { node, to }: { node?: Node; to?: string } = {},
): Work[] {
  if (params.hooks.length === 0 || !params.site) return [];
  const subject = {
    ...(node && { node_id: node.id, handler_type: KINDS[node.kind][1] ?? node.kind }),
    ...(node && to && { edge_from: node.id, edge_to: to }),
  };
  const matches = (value: string | null): boolean =>
    value === null ||
    !node ||
    Object.values(subject).some((it) => compare(it, { op: "matches", value }));
  return events.flatMap((event) =>
    params.hooks.flatMap((hook, index): Work[] => {
      const about = { event, run_id: run, workflow_name: params.graph.name, ...subject };
      return hook.event === event && matches(hook.matcher) ? [{ do: "hook", index, about }] : [];
    }),
  );
}

/** An agent's driver calls these, and the machine calls the rest. */
export function isToolHook(hook: Hook): hook is PlainHook {
  return TOOL_EVENTS.some((event) => event === hook.event);
}
