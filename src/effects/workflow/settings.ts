import { basename, dirname, join, resolve } from "node:path";
import { parse, TomlError } from "smol-toml";
import { parseCondition } from "../../dot/condition.ts";
import type { Position, Report } from "../../dot/diagnostics.ts";
import type { ModelChoice } from "../../dot/graph.ts";
import { parseDuration } from "../../dot/reader.ts";
import { type Attribute, within } from "../../dot/source.ts";
import { isRecord } from "../../kernel/record.ts";
import { shellWord } from "../../kernel/text.ts";
import type { Hook } from "../../machines/workflow/contracts.ts";
import { HOOK_EVENTS } from "../../machines/workflow/hooks.ts";
import type { ShellCommand } from "../../steps/workspace.ts";
import { type Files, isFile } from "./files.ts";

const BLOCKING_EVENTS = ["run_start", "sandbox_ready", "stage_start", "edge_selected"];

/** Settings that change where or how a run works, each with the values that need nothing of Drover. */
const UNSUPPORTED: readonly (readonly [path: string, harmless: (value: unknown) => boolean])[] = [
  ["run.sandbox.provider", (it) => it === "local"],
  ["sandbox.provider", (it) => it === "local"],
  ["run.sandbox.env", () => false],
  ["sandbox.env", () => false],
  ["run.pull_request.enabled", (it) => it === false],
  ["run.agent.mcps", () => false],
  ["run.model.fallbacks", () => false],
  ["run.working_dir", (it) => it === "."],
];

/** What `workflow.toml` and the project's `.fabro/project.toml` say. */
export interface Settings {
  readonly graphFile: string;
  readonly goal: Attribute | null;
  readonly inputs: Readonly<Record<string, unknown>>;
  readonly vars: Readonly<Record<string, unknown>>;
  readonly choice: Partial<ModelChoice>;
  readonly dryRun: boolean;
  readonly autoApprove: boolean;
  readonly prepare: readonly ShellCommand[];
  readonly hooks: readonly Hook[];
}

/** One TOML file. */
class Layer {
  readonly file: string;
  readonly #whole: Attribute;
  readonly #table: unknown;

  constructor(file: string, files: Files, report: Report) {
    const found = files.read(file);
    const at = { file, line: 1, column: 1 };
    const text = "text" in found ? found.text : "";
    this.file = file;
    this.#whole = { value: text, raw: text, at };
    if ("problem" in found)
      report.error("unreadable", at, `${basename(file)} ${found.problem}.`, "Check the path.");
    try {
      this.#table = parse(text);
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      const { line, column, message } = error;
      report.error(
        "toml_syntax",
        { file, line, column },
        `${message.split("\n")[0]}.`,
        "Correct the TOML.",
      );
    }
  }

  get(path: string): unknown {
    return path
      .split(".")
      .reduce((value, key) => (isRecord(value) ? value[key] : undefined), this.#table);
  }

  /** TOML keeps no positions, so this is where the words first stand. */
  at(words: string): Position {
    return within(this.#whole, words);
  }
}

const text = (value: unknown): string | undefined =>
  typeof value === "string" && value ? value : undefined;
const table = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
const tables = (value: unknown): Record<string, unknown>[] =>
  Array.isArray(value) ? value.filter(isRecord) : [];

/** `path` is a graph, which takes a `workflow.toml` beside it that points at it, or such a file. */
export function loadSettings(path: string, files: Files, report: Report): Settings {
  const isToml = path.endsWith(".toml");
  const file = isToml ? path : join(dirname(path), "workflow.toml");
  const graphOf = (layer: Layer): string =>
    resolve(
      dirname(file),
      text(layer.get("workflow.graph") ?? layer.get("graph")) ?? "workflow.fabro",
    );
  const beside = isToml || isFile(file) ? new Layer(file, files, report) : null;
  const own = beside && (isToml || graphOf(beside) === path) ? [beside] : [];
  const project = projectFile(dirname(path));
  const layers = [...own, ...(project ? [new Layer(project, files, report)] : [])];
  const find = (...paths: string[]): { layer: Layer; value: unknown } | undefined =>
    layers
      .flatMap((layer) => paths.map((it) => ({ layer, value: layer.get(it) })))
      .find(({ value }) => value !== undefined);
  const get = (...paths: string[]): unknown => find(...paths)?.value;

  const environment = `environments.${text(get("run.environment.id")) ?? "default"}`;
  const chosen: typeof UNSUPPORTED = [
    [`${environment}.provider`, (it) => it === "local"],
    [`${environment}.env`, () => false],
  ];
  for (const [name, harmless] of [...UNSUPPORTED, ...chosen]) {
    const found = find(name);
    if (found && !harmless(found.value))
      report.unsupported(
        found.layer.at(name.split(".").at(-1) ?? ""),
        `${name}${text(found.value) ? ` = "${found.value}"` : ""}`,
      );
  }

  const goal = find("run.goal", "goal");
  const goalText =
    text(goal?.value) ?? (text(table(goal?.value).file) && `@${table(goal?.value).file}`);
  const declared = tables(get("inputs"))
    .filter((it) => it.default !== undefined)
    .map((it) => [it.name, it.default]);
  return {
    graphFile: isToml && beside ? graphOf(beside) : path,
    goal: goal && goalText ? { value: goalText, raw: "", at: goal.layer.at("goal") } : null,
    inputs: { ...Object.fromEntries(declared), ...table(get("run.inputs", "vars")) },
    vars: table(get("vars")),
    choice: {
      model: text(get("run.model.name", "llm.model")),
      provider: text(get("run.model.provider", "llm.provider")),
      effort: text(get("run.model.controls.reasoning_effort")),
    },
    dryRun: get("run.execution.mode") === "dry_run",
    autoApprove: get("run.execution.approval") === "auto",
    prepare: tables(get("run.prepare.steps")).map((step) => ({
      command: [
        ...Object.entries(table(step.env)).map(
          ([name, value]) => `export ${shellWord(`${name}=${value}`)};`,
        ),
        ...argvOf(step).map(shellWord),
      ].join(" "),
      dir: "",
      timeoutMs: parseDuration(String(get("run.prepare.timeout"))) ?? 300_000,
    })),
    hooks: hooksOf(layers, report),
  };
}

function projectFile(dir: string): string | null {
  const file = join(dir, ".fabro", "project.toml");
  if (isFile(file)) return file;
  return dirname(dir) === dir ? null : projectFile(dirname(dir));
}

function argvOf({ script, command }: Record<string, unknown>): string[] {
  if (Array.isArray(command)) return command.map(String);
  const line = text(script) ?? text(command);
  return line ? ["bash", "-c", line] : [];
}

/** The project's come first, and one of the workflow's with the same id takes its place. */
function hooksOf(layers: readonly Layer[], report: Report): Hook[] {
  const hooks = new Map<unknown, Hook>();
  for (const layer of layers.toReversed()) {
    for (const entry of tables(layer.get("run.hooks") ?? layer.get("hooks"))) {
      const event = String(entry.event);
      const name = text(entry.name) ?? text(entry.id) ?? event;
      const [argv, matcher] = [argvOf(entry), text(entry.matcher) ?? null];
      const problem = matcher && parseCondition(`it matches ${JSON.stringify(matcher)}`);
      if (typeof problem === "string" && problem) {
        report.error(
          "hook_matcher",
          layer.at("matcher"),
          `The matcher of the hook "${name}" is not valid: ${problem}.`,
          "Correct it.",
        );
      } else if (argv.length === 0 || !HOOK_EVENTS.some((it) => it === event)) {
        const why = argv.length === 0 ? "which is no script or command" : `on the event ${event}`;
        report.unsupported(layer.at(name), `the hook "${name}", ${why}`);
      } else {
        const blocking =
          typeof entry.blocking === "boolean" ? entry.blocking : BLOCKING_EVENTS.includes(event);
        const timeoutMs = parseDuration(String(entry.timeout)) ?? 60_000;
        hooks.set(entry.id ?? entry, { name, event, matcher, argv, blocking, timeoutMs });
      }
    }
  }
  return [...hooks.values()];
}
