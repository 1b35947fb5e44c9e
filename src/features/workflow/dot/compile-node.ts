import { compileAsk } from "./compile-ask.ts";
import { type FailurePolicy, type Node, QUESTION_TYPES, type Script } from "./graph.ts";
import type { NodeSetting } from "./node-setting.ts";
import { folderInside } from "./reader.ts";
import { fillScript } from "./script.ts";

/** Attempts, the first delay, and the factor by which it grows. */
const RETRY_POLICIES = {
  none: { attempts: 1, delayMs: 0, factor: 1 },
  standard: { attempts: 5, delayMs: 5000, factor: 2 },
  aggressive: { attempts: 5, delayMs: 500, factor: 2 },
  linear: { attempts: 3, delayMs: 500, factor: 1 },
  patient: { attempts: 3, delayMs: 2000, factor: 3 },
};

const POLICIES: readonly FailurePolicy[] = ["route", "exit", "succeed", "partially_succeed"];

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
      return { ask: compileAsk(setting) };
    case "join":
      return own.text("prompt") ? { ask: compileAsk(setting) } : {};
    case "command":
      return { command: command(setting) };
    case "human":
      return {
        label:
          [own.text("label"), own.text("prompt") ?? own.text("question")]
            .filter(Boolean)
            .join("\n") || source.id,
        gate: gate(setting),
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
      const dir = childDir(setting);
      return extras.child ? { child: { graph: extras.child, stopWhen, limitMs, dir } } : {};
    }
    default:
      return {};
  }
}

function gate({ own, report }: NodeSetting): NonNullable<Node["gate"]> {
  const written = own.attribute("question_type");
  const type = QUESTION_TYPES.find((it) => it === written?.value.toLowerCase());
  if (written && !type) {
    const message = `The question type "${written.value}" is unknown, so the gate offers its edges.`;
    report.warn(
      "question_type_known",
      written.at,
      message,
      `Use one of ${QUESTION_TYPES.join(", ")}.`,
    );
  }
  const reviews = own.flag("review_target") || undefined;
  return { defaultChoice: own.text("human.default_choice"), type, reviews };
}

function childDir({ own, graph, report }: NodeSetting): string | undefined {
  const written = own.attribute("stack.child_workdir") ?? graph.attribute("stack.child_workdir");
  const dir = folderInside(written?.value ?? "");
  if (written && dir === null)
    report.unsupported(written.at, "a stack.child_workdir outside the repository");
  return dir || undefined;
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
