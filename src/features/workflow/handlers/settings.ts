import { dirname, join, resolve } from "node:path";
import { isFile } from "../../../adapters/files/user-files.ts";
import { exported } from "../../../adapters/process/variables.ts";
import { parseDuration } from "../../../kernel/duration.ts";
import { own } from "../../../kernel/record.ts";
import { shellWord } from "../../../kernel/text.ts";
import type { McpServer, Variables } from "../../../steps/tool-settings.ts";
import type { ShellCommand } from "../../../steps/workspace.ts";
import type { Position, Report } from "../dot/diagnostics.ts";
import { giveInput } from "../dot/diagnostics.ts";
import type { RunChoice } from "../dot/graph.ts";
import { folderInside } from "../dot/reader.ts";
import type { Attribute } from "../dot/source.ts";
import type { Hook } from "../machine/contracts.ts";
import type { Files } from "./files.ts";
import { hooksOf } from "./hook-settings.ts";
import { checkKeys } from "./keys.ts";
import { argvOf, type Found, Layer, Layers, table, tables, text } from "./layer.ts";

/** In a list of fallbacks, this stands for the list of the next weaker file. */
const INHERITED = "...";

/** What a folder's graph is called, where nothing names it. */
export const GRAPH_NAMES = ["workflow.fabro", "workflow.dot", "graph.dot"];

/** What `workflow.toml` and the project's `.fabro/project.toml` say. */
export interface Settings {
  /** Null if the settings name none that exists, which has been reported. */
  readonly graphFile: string | null;
  /** The files that the rest comes from, strongest first. */
  readonly layers: readonly Layer[];
  readonly goal: Attribute | null;
  readonly inputs: Readonly<Record<string, unknown>>;
  readonly vars: Readonly<Record<string, unknown>>;
  readonly choice: RunChoice;
  /** By model, with `*` for any. Each is a model, a provider, or `provider:model`. */
  readonly fallbacks: Readonly<Record<string, readonly string[]>>;
  readonly dryRun: boolean;
  readonly autoApprove: boolean;
  /** Where in the worktree the run works. Empty for its top. */
  readonly dir: string;
  readonly env: Variables;
  readonly mcp: Readonly<Record<string, McpServer>>;
  readonly prepare: readonly ShellCommand[];
  readonly hooks: readonly Hook[];
}

interface Tools {
  readonly files: Files;
  readonly report: Report;
  /** From the command line. */
  readonly inputs: Readonly<Record<string, unknown>>;
}

type ReadVariables = (table: unknown, at: Position) => Variables;

/** `path` is a graph, which takes a `workflow.toml` beside it that points at it, or such a file. */
export function loadSettings(path: string, tools: Tools): Settings {
  const { report } = tools;
  const { graphFile, layers } = openLayers(path, tools);
  for (const layer of layers.all) checkKeys(layer, report);
  const [pullRequest] = layers.every("run.pull_request.enabled");
  if (pullRequest?.value === true) report.unsupported(pullRequest.at, pullRequest.name);

  const declared = tables(layers.get("inputs"))
    .filter((it) => it.default !== undefined)
    .map((it) => [it.name, it.default]);
  const inputs = { ...Object.fromEntries(declared), ...table(layers.get("run.inputs", "vars")) };
  const vars = table(layers.get("vars"));
  const variables = variableReader({ ...vars, ...inputs, ...tools.inputs }, report);
  const choice = {
    model: text(layers.get("run.model.name", "llm.model")),
    provider: text(layers.get("run.model.provider", "llm.provider")),
    effort: text(layers.get("run.model.controls.reasoning_effort")),
    speed: text(layers.get("run.model.controls.speed")),
  };
  const dir = workingDir(layers, report);
  const env = environment(layers, variables, report);
  const [steps] = layers.every("run.prepare.steps");
  const prepare = tables(steps?.value).map((step) => ({
    command: [
      ...exported({ ...env, ...(steps && variables(step.env, steps.at)) }),
      ...argvOf(step).map(shellWord),
    ].join(" "),
    dir,
    timeoutMs: parseDuration(String(layers.get("run.prepare.timeout"))) ?? 300_000,
  }));
  return {
    ...{ graphFile, inputs, vars, choice, dir, env, prepare },
    layers: layers.all,
    goal: goalOf(layers.every("run.goal", "goal")[0]),
    fallbacks: fallbacksOf(layers),
    dryRun: layers.get("run.execution.mode") === "dry_run",
    autoApprove: layers.get("run.execution.approval") === "auto",
    mcp: serversOf(layers, variables, report),
    hooks: hooksOf(layers, { report, choice, variables }),
  };
}

function openLayers(
  path: string,
  { files, report }: Tools,
): { graphFile: string | null; layers: Layers } {
  const isToml = /\.toml$/i.test(path);
  const file = isToml ? path : join(dirname(path), "workflow.toml");
  const beside = new Layers(isToml || isFile(file) ? [new Layer(file, files, report)] : []);
  const stated = text(beside.get("workflow.graph", "graph"));
  const graphs = (stated ? [stated] : GRAPH_NAMES).map((name) => resolve(dirname(file), name));
  const named = graphs.find(isFile) ?? graphs[0] ?? path;
  const project = projectFile(dirname(path));
  const layers = new Layers([
    ...(isToml || named === path ? beside.all : []),
    ...(project ? [new Layer(project, files, report)] : []),
  ]);
  if (!isToml || isFile(named)) return { graphFile: isToml ? named : path, layers };
  const at = beside.every("workflow.graph", "graph")[0]?.at ?? { file, line: 1, column: 1 };
  const fix = 'Name it under [workflow], as graph = "flow.dot".';
  // A file that cannot be read may well have named one.
  if (!report.failed) report.error("unreadable", at, `Its graph, ${named}, does not exist.`, fix);
  return { graphFile: null, layers };
}

function projectFile(dir: string): string | null {
  const file = join(dir, ".fabro", "project.toml");
  if (isFile(file)) return file;
  return dirname(dir) === dir ? null : projectFile(dirname(dir));
}

function goalOf(found: Found | undefined): Attribute | null {
  const file = text(table(found?.value).file);
  const value = text(found?.value) ?? (file && `@${file}`);
  return found && value ? { value, raw: "", at: found.at } : null;
}

/** Puts inputs into a table's values. `{{ env.NAME }}` stays, to be filled in where it is used. */
function variableReader(known: Readonly<Record<string, unknown>>, report: Report): ReadVariables {
  const fill = (value: unknown, at: Position): string =>
    String(value).replace(/\{\{\s*((?:inputs|vars)\.(\w+))\s*\}\}/g, (_all, name, key: string) => {
      if (!Object.hasOwn(known, key))
        report.warn("template_undefined_variable", at, `${name} has no value.`, ...giveInput(key));
      return String(own(known, key) ?? "");
    });
  return (given, at) =>
    Object.fromEntries(Object.entries(table(given)).map(([name, it]) => [name, fill(it, at)]));
}

function workingDir(layers: Layers, report: Report): string {
  const [found] = layers.every("run.working_dir");
  const dir = folderInside(text(found?.value) ?? "");
  if (found && dir === null)
    report.unsupported(found.at, "a run.working_dir outside the repository");
  return dir ?? "";
}

/** The variables of a sandbox elsewhere, such as its PATH, would be wrong here. */
function environment(layers: Layers, variables: ReadVariables, report: Report): Variables {
  const id = text(layers.get("run.environment.id")) ?? "default";
  const places = [["run", "environment"], ["environments", id], ["run", "sandbox"], ["sandbox"]];
  const under = (key: string): string[][] => places.map((place) => [...place, key]);
  const [provider] = layers.every(...under("provider"));
  const [named] = layers.every("run.environment.id");
  if (provider && provider.value !== "local") {
    report.unsupported(
      provider.at,
      `${provider.name} = "${provider.value}", or that sandbox's variables`,
    );
    return {};
  }
  if (named && !["default", "local"].includes(id) && !layers.get(["environments", id]))
    report.unsupported(named.at, `the environment "${id}", which these files do not define`);
  const [network] = layers.every(...under("network"));
  if (network && (table(network.value).mode ?? network.value) !== "allow_all")
    report.unsupported(network.at, network.name);
  const entries = [...layers.entries(...under("env"))];
  return Object.assign(
    {},
    ...entries.map(([name, { value, at }]) => variables({ [name]: value }, at)),
  );
}

function fallbacksOf(layers: Layers): Record<string, string[]> {
  const lists = new Map<string, string[]>();
  for (const { value } of layers.every("run.model.fallbacks").reverse()) {
    for (const [model, list] of Object.entries(
      Array.isArray(value) ? { "*": value } : table(value),
    )) {
      const names = Array.isArray(list) ? list.map(String) : [];
      lists.set(
        model,
        names.flatMap((name) => (name === INHERITED ? (lists.get(model) ?? []) : name)),
      );
    }
  }
  return Object.fromEntries(lists);
}

function serversOf(
  layers: Layers,
  variables: ReadVariables,
  report: Report,
): Record<string, McpServer> {
  const servers = new Map<string, McpServer>();
  for (const [name, { value, at }] of layers.entries("run.agent.mcps")) {
    const entry = table(value);
    const [command, url] = [argvOf(entry), text(entry.url)];
    if (entry.enabled === false) continue;
    if (entry.port !== undefined || url?.includes("{{")) {
      report.unsupported(
        at,
        `the MCP server ${name}, which has a port or a template for its address`,
      );
    } else if (!/^[\w-]{1,24}$/.test(name) || !url === !command[0]) {
      const fix = "Name it by at most 24 letters, digits, _ or -, and give it a command or a url.";
      report.error("mcp_valid", at, `The MCP server ${name} cannot be used.`, fix);
    } else if (url) servers.set(name, { url, headers: variables(entry.headers, at) });
    else servers.set(name, { command, env: variables(entry.env, at) });
  }
  return Object.fromEntries(servers);
}
