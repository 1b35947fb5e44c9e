import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { packageFile } from "../../adapters/files/package-file.ts";
import { isFile, isFolder } from "../../adapters/files/user-files.ts";
import type { Place } from "../../app/app.ts";
import type { LoadFlags } from "../../app/kind.ts";
import { requireFitting } from "../../app/text-limit.ts";
import { InputError, type ReasonCode } from "../../kernel/errors.ts";
import type { Diagnostic } from "./dot/diagnostics.ts";
import type { Graph } from "./dot/graph.ts";
import { type Loaded, loadWorkflow } from "./handlers/load.ts";
import { GRAPH_NAMES } from "./handlers/settings.ts";

/** A workflow that cannot be run, with all that is wrong with it. */
export class InvalidWorkflow extends InputError {
  constructor(code: ReasonCode, problems: readonly Diagnostic[]) {
    const lines = problems.map(
      ({ file, line, column, message, fix, rule }) =>
        `${file}:${line}:${column}: ${message} ${fix} [${rule}]`,
    );
    const all = problems.flatMap(({ remedies = [] }) => remedies);
    const remedies = [...new Map(all.map((it) => [JSON.stringify(it), it])).values()];
    super(code, lines.join("\n"), { remedies });
  }
}

export function load({ cwd, env }: Place, name: string, flags: LoadFlags): Promise<Loaded> {
  requireFitting(flags.goal ?? "", "The goal");
  return loadWorkflow(locate(cwd, name), {
    userHome: env.HOME || homedir(),
    templateWorker: packageFile("dist", "template-worker.js"),
    inputs: Object.fromEntries((flags.input ?? []).map(readInput)),
    goal: flags.goal,
    choice: { model: flags.model, effort: flags.effort },
  });
}

export function requireGraph({ graph, diagnostics }: Loaded): Graph {
  if (graph) return graph;
  throw new InvalidWorkflow(
    "invalid_workflow",
    diagnostics.filter(({ severity }) => severity === "error"),
  );
}

/** A file, a workflow's folder, or the name of one under `.fabro/workflows` here or above. */
function locate(cwd: string, name: string): string {
  const candidates = [resolve(name), resolve(cwd, name)];
  for (let dir = cwd; dir !== dirname(dir); dir = dirname(dir))
    candidates.push(join(dir, ".fabro", "workflows", name));
  const path = candidates.find((it) => isFile(it) || isFolder(it)) ?? resolve(name);
  if (!isFolder(path)) return path;
  return ["workflow.toml", ...GRAPH_NAMES].map((file) => join(path, file)).find(isFile) ?? path;
}

/** A value is a number or a boolean only if it reads back exactly as it was typed. */
function readInput(pair: string): [string, unknown] {
  const [, name, text = ""] = /^([\w.-]+)=(.*)$/s.exec(pair) ?? [];
  if (!name) throw new InputError("usage", `An input is name=value, and "${pair}" is not.`);
  if (text === "true" || text === "false") return [name, text === "true"];
  return [name, /^-?\d/.test(text) && String(Number(text)) === text ? Number(text) : text];
}
