import { FIDELITIES } from "../context/recipe.ts";
import type { Report } from "./diagnostics.ts";
import type { Ask, FailurePolicy, Graph, ModelChoice, Node, NodeKind, Script } from "./graph.ts";
import type { Reader } from "./reader.ts";
import { fillScript } from "./script.ts";
import type { SourceNode } from "./source.ts";
import { classesOf } from "./stylesheet.ts";

/** Attempts, the first delay, and the factor by which it grows. */
const RETRY_POLICIES = {
  none: { attempts: 1, delayMs: 0, factor: 1 },
  standard: { attempts: 5, delayMs: 5000, factor: 2 },
  aggressive: { attempts: 5, delayMs: 500, factor: 2 },
  linear: { attempts: 3, delayMs: 500, factor: 1 },
  patient: { attempts: 3, delayMs: 2000, factor: 3 },
};

const POLICIES: readonly FailurePolicy[] = ["route", "exit", "succeed", "partially_succeed"];

/** What the loader has read from files or rendered, for one node. */
export interface NodeExtras {
  readonly scriptValues?: readonly string[];
  readonly child?: Graph;
}

export interface NodeSetting {
  readonly source: SourceNode;
  readonly kind: NodeKind;
  readonly own: Reader;
  readonly graph: Reader;
  readonly extras: NodeExtras;
  /** The run's model, which outranks the graph's default and nothing else. */
  readonly runChoice: Partial<ModelChoice>;
  readonly report: Report;
}

export function compileNode(setting: NodeSetting): Omit<Node, "edges" | "retryTarget"> {
  const { source, kind, own, graph } = setting;
  const inherited = <Word extends string>(name: string, words: readonly Word[]): Word | null =>
    [own.choice(name, words), graph.choice(name, words)].find(Boolean) ?? null;
  const retries =
    [own.integer("max_retries"), graph.integer("default_max_retries")].find((it) => it !== null) ??
    0;
  const policy = own.choice(
    "retry_policy",
    Object.keys(RETRY_POLICIES) as (keyof typeof RETRY_POLICIES)[],
  );
  // In Attractor this only lets a step that says nothing succeed, as every step here does.
  const alwaysSucceeds = own.flag("auto_status") && source.at.file.endsWith(".fabro");
  const onFailure = inherited("on_failure", POLICIES) ?? (alwaysSucceeds ? "succeed" : "route");
  const allowsPartial = own.flag("allow_partial");
  return {
    id: source.id,
    kind,
    label: own.text("label") ?? source.id,
    timeoutMs: own.duration("timeout") || null,
    retry: policy
      ? RETRY_POLICIES[policy]
      : { ...RETRY_POLICIES.standard, attempts: Math.max(0, retries) + 1 },
    onFailure,
    onExhausted:
      inherited("on_retries_exhausted", POLICIES) ??
      (allowsPartial ? "partially_succeed" : onFailure),
    goalGate: own.flag("goal_gate"),
    maxVisits: own.bound("max_visits"),
    random: inherited("selection", ["deterministic", "random"]) === "random",
    schema: schema(setting),
    ...particulars(setting),
  };
}

function particulars(setting: NodeSetting): Partial<Node> {
  const { kind, own, source, report, extras } = setting;
  switch (kind) {
    case "agent":
    case "prompt":
      return { ask: ask(setting) };
    case "join":
      return own.text("prompt") ? { ask: ask(setting) } : {};
    case "command":
      return { command: command(setting) };
    case "human":
      return {
        label:
          [own.text("label"), own.text("prompt") ?? own.text("question")]
            .filter(Boolean)
            .join("\n") || source.id,
        gate: { defaultChoice: own.text("human.default_choice") },
      };
    case "parallel": {
      const most = own.integer("max_parallel") ?? 4;
      const firstSuccess =
        own.choice("join_policy", ["wait_all", "first_success"]) === "first_success";
      const maxParallel = most < 0 ? 4 : Math.max(1, most);
      return { fork: { join: null, maxParallel, forEach: own.text("for_each"), firstSuccess } };
    }
    case "wait":
      if (!own.text("duration"))
        report.error(
          "wait_requires_duration",
          source.at,
          `${source.id} waits, but not for any time.`,
          'Add duration="30s".',
        );
      return { waitMs: own.duration("duration") ?? 0 };
    case "child": {
      const [pollMs, cycles] = [
        own.duration("manager.poll_interval"),
        own.bound("manager.max_cycles"),
      ];
      const limitMs = cycles && cycles * (pollMs || 45_000);
      const stopWhen = own.condition("manager.stop_condition");
      for (const name of ["stack.child_workflow", "stack.child_dot_source"]) own.attribute(name);
      return extras.child ? { child: { graph: extras.child, stopWhen, limitMs } } : {};
    }
    default:
      return {};
  }
}

function ask({ kind, own, graph, source, runChoice, report }: NodeSetting): Ask {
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
  const permissions = [own, graph].map((it, index) =>
    it.choice(index ? "default_permissions" : "permissions", ["read-only", "read-write", "full"]),
  );
  const byClass = graph.flag("class_threads") ? classesOf(source)[0] : undefined;
  return {
    prompt: prompt ?? source.id,
    choice: {
      provider: own.text("provider") ?? runChoice.provider ?? graph.text("default_provider"),
      model: own.text("model") ?? runChoice.model ?? graph.text("default_model"),
      effort: own.text("reasoning_effort") ?? runChoice.effort ?? null,
      acp: acpCommand(own, graph, source, report),
    },
    fidelity: own.choice("fidelity", FIDELITIES),
    thread: own.text("thread_id") ?? (graph.text("default_thread") ? null : (byClass ?? null)),
    readOnly: kind !== "agent" || permissions.find(Boolean) === "read-only",
    corrections: Math.max(0, own.integer("output_retries") ?? 2),
  };
}

function acpCommand(
  own: Reader,
  graph: Reader,
  source: SourceNode,
  report: Report,
): string[] | null {
  const either = (name: string): string | null =>
    [own.text(name), graph.text(name)].find(Boolean) ?? null;
  const [backend, line, config] = ["backend", "acp.command", "acp.config"].map(either);
  if (backend !== "acp") return null;
  if (line) return ["sh", "-c", `exec ${line}`];
  try {
    const { command, args = [] } = JSON.parse(config ?? "") as {
      command?: unknown;
      args?: unknown[];
    };
    if (typeof command === "string") return [command, ...args.map(String)];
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

function command({ own, source, extras, report }: NodeSetting): NonNullable<Node["command"]> {
  const text = own.text("script");
  // Attractor allows a bare placeholder, which can be drawn and dry-run but never run for real.
  const isPlaceholder =
    !source.at.file.endsWith(".fabro") && !own.text("max_retries") && !own.text("retry_policy");
  if (text === null)
    report[isPlaceholder ? "warn" : "error"](
      "command_requires_script",
      source.at,
      `${source.id} is a command with nothing to run.`,
      'Add script="…".',
    );
  const language: Script["language"] =
    own.choice("language", ["shell", "bash", "sh", "python"]) === "python" ? "python" : "shell";
  const script = fillScript(text ?? "", language, extras.scriptValues ?? []);
  return { script, stdin: own.text("stdin_source"), idempotent: own.flag("idempotent") };
}

function schema({ own, report }: NodeSetting): string | null {
  const attribute = own.attribute("output_schema");
  const text = attribute?.value.trim();
  if (!attribute || !text || text === "routing") return text || null;
  try {
    if (typeof JSON.parse(text) === "object") return text;
  } catch {
    // It is reported below.
  }
  report.error(
    "output_schema_valid",
    attribute.at,
    "output_schema is not JSON.",
    "Use `routing`, a JSON Schema, or @file.",
  );
  return null;
}
