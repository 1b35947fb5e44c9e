import { parseDuration } from "../../../kernel/duration.ts";
import { parseCondition } from "../../../steps/condition.ts";
import type { Variables } from "../../../steps/tool-settings.ts";
import type { Position, Report } from "../dot/diagnostics.ts";
import type { ModelChoice } from "../dot/graph.ts";
import type { Hook } from "../machine/contracts.ts";
import { TOOL_EVENTS } from "../machine/hooks.ts";
import { argvOf, type Layers, tables, text } from "./layer.ts";

const BLOCKING_EVENTS = [
  "run_start",
  "sandbox_ready",
  "stage_start",
  "edge_selected",
  "pre_tool_use",
];

interface Setting {
  readonly report: Report;
  /** The run's model, for a hook that asks one and names none. */
  readonly choice: Partial<ModelChoice>;
  variables(table: unknown, at: Position): Variables;
}

/** The project's come first, and one of the workflow's with the same id takes its place. */
export function hooksOf(layers: Layers, setting: Setting): Hook[] {
  const hooks = new Map<unknown, Hook>();
  for (const layer of layers.all.toReversed()) {
    for (const path of [["hooks"], ["run", "hooks"]]) {
      for (const [index, entry] of tables(layer.get(path)).entries()) {
        const at = (key: string): Position => layer.at([...path, String(index), key]);
        const hook = hookOf(entry, at, setting);
        if (hook) hooks.set(entry.id ?? entry, hook);
      }
    }
  }
  return [...hooks.values()];
}

function hookOf(
  entry: Record<string, unknown>,
  at: (key: string) => Position,
  { report, choice, variables }: Setting,
): Hook | null {
  const event = text(entry.event) ?? "";
  const name = text(entry.name) ?? text(entry.id) ?? event;
  const matcher = text(entry.matcher) ?? null;
  const problem = matcher ? parseCondition(`it matches ${JSON.stringify(matcher)}`) : null;
  if (typeof problem === "string") {
    const message = `The matcher of the hook "${name}" is not valid: ${problem}.`;
    report.error("hook_matcher", at("matcher"), message, "Correct it.");
  }
  const [argv, url, prompt] = [argvOf(entry), text(entry.url), text(entry.prompt)];
  if (!event || [argv[0], url, prompt].filter(Boolean).length !== 1) {
    const fix = "Give it an event, and one of script, command, url and prompt.";
    report.error("hook_valid", at(""), `The hook "${name}" does not say what to do, or when.`, fix);
    return null;
  }

  const hasTools = entry.agent === "enabled" || entry.type === "agent";
  const usualMs = prompt && !hasTools ? 30_000 : 60_000;
  const rules = {
    ...{ name, event, matcher },
    blocking:
      typeof entry.blocking === "boolean" ? entry.blocking : BLOCKING_EVENTS.includes(event),
    timeoutMs: parseDuration(String(entry.timeout)) ?? (Number(entry.timeout_ms) || usualMs),
  };
  if (url) {
    if (entry.tls === "no_verify") report.unsupported(at("tls"), 'tls = "no_verify"');
    const address = variables({ url }, at("url")).url ?? url;
    return { ...rules, url: address, headers: variables(entry.headers, at("headers")) };
  }
  if (!prompt) return { ...rules, argv };
  if (TOOL_EVENTS.some((it) => it === event)) {
    report.unsupported(at("prompt"), `the hook "${name}", which asks a model about a tool call`);
    return null;
  }
  const model = text(entry.model);
  const { provider = null, model: usual = null } = model ? {} : choice;
  return {
    ...rules,
    ask: { prompt, hasTools, choice: { provider, model: model ?? usual, effort: null, acp: null } },
  };
}
