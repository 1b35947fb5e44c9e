import { FIDELITIES } from "../../../steps/context/plan.ts";
import type { Ask } from "./graph.ts";
import type { NodeSetting } from "./node-setting.ts";
import { classesOf } from "./stylesheet.ts";

const PERMISSIONS = ["read-only", "read-write", "full"] as const;

/** A word of a command line that needs no shell: bare, or in quotes with nothing to expand. */
const PLAIN_WORD = /\s*((?:[\w@%+=:,./-]|'[^']*'|"[^"$`\\]*")+)\s*/gy;

export function compileAsk(setting: NodeSetting): Ask {
  const { kind, own, graph, source, runChoice, report } = setting;
  const prompt = own.text("prompt") ?? own.text("label");
  if (prompt === null) {
    report.warn(
      "prompt_on_llm_nodes",
      source.at,
      `${source.id} has no prompt or label, so its agent is told only its name.`,
      'Add prompt="…".',
    );
  }
  if (own.text("prompt") && own.text("script")) {
    report.error(
      "script_prompt_conflict",
      source.at,
      `${source.id} has both a script and a prompt.`,
      "Make it two nodes.",
    );
  }
  const permissions =
    own.choice("permissions", PERMISSIONS) ?? graph.choice("default_permissions", PERMISSIONS);
  const byClass = graph.flag("class_threads") ? classesOf(source)[0] : undefined;
  return {
    prompt: prompt ?? source.id,
    choice: {
      provider: own.text("provider") ?? runChoice.provider ?? graph.text("default_provider"),
      model: own.text("model") ?? runChoice.model ?? graph.text("default_model"),
      effort: own.text("reasoning_effort") ?? runChoice.effort ?? null,
      acp: acpCommand(setting),
    },
    fidelity: own.choice("fidelity", FIDELITIES),
    thread: own.text("thread_id") ?? (graph.text("default_thread") ? null : (byClass ?? null)),
    readOnly: kind !== "agent" || permissions === "read-only",
    corrections: Math.max(0, own.integer("output_retries") ?? 2),
    maxTokens: own.bound("max_tokens") ?? undefined,
    fast: (own.choice("speed", ["standard", "fast"]) ?? runChoice.speed) === "fast" || undefined,
    ...(kind === "agent" && {
      noShell: permissions === "read-write" || undefined,
      ...tools(setting),
    }),
  };
}

function inherited({ own, graph }: NodeSetting, name: string): string | undefined {
  return own.text(name) ?? graph.text(name) ?? undefined;
}

function tools(setting: NodeSetting): Pick<Ask, "tools" | "toolHooks"> {
  const [pre, post] = ["tool_hooks.pre", "tool_hooks.post"].map((it) => inherited(setting, it));
  const rules = inherited(setting, "allowed_tools")?.match(/[^\s,()]+(?:\([^)]*\))?/g) ?? undefined;
  const narrowed = rules?.find(
    (rule) => rule.includes("(") && !/^(Bash|shell)\([^*]*\*?\)$/.test(rule),
  );
  if (narrowed) {
    const at = setting.own.attribute("allowed_tools")?.at ?? setting.source.at;
    setting.report.unsupported(at, `${narrowed}, since only a command's first words can be listed`);
  }
  return { tools: rules, toolHooks: pre || post ? { pre, post } : undefined };
}

/** Its words are kept apart where they can be, because the driver knows some programs by name. */
function acpCommand(setting: NodeSetting): string[] | null {
  const { source, report } = setting;
  const [backend, line, config] = ["backend", "acp.command", "acp.config"].map((name) =>
    inherited(setting, name),
  );
  if (backend !== "acp") return null;
  if (line) {
    const words = [...line.matchAll(PLAIN_WORD)];
    if (words.map(([whole]) => whole).join("") !== line) return ["sh", "-c", line];
    return ["env", ...words.map(([, word = ""]) => word.replace(/'([^']*)'|"([^"]*)"/g, "$1$2"))];
  }
  try {
    const {
      command,
      args = [],
      env = {},
    } = JSON.parse(config ?? "") as {
      command?: unknown;
      args?: unknown[];
      env?: Record<string, unknown> | { name: string; value: unknown }[];
    };
    const pairs = Array.isArray(env) ? env.map((it) => [it.name, it.value]) : Object.entries(env);
    if (typeof command === "string")
      return ["env", ...pairs.map((pair) => pair.join("=")), command, ...args.map(String)];
  } catch {
    // It is reported below.
  }
  report.error(
    "backend_valid",
    source.at,
    `${source.id} uses the acp backend, and names no program.`,
    'Add acp.command="opencode acp".',
  );
  return null;
}
