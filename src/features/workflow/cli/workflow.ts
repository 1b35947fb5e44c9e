import { writeFile } from "node:fs/promises";
import { extname, relative } from "node:path";
import { openApp } from "../../../app/app.ts";
import { workflowState } from "../../../app/machines.ts";
import { findRun } from "../../../app/runs.ts";
import { viewRun } from "../../../app/views/run.ts";
import { attend, report } from "../../../cli/attend.ts";
import { EXIT, type Invocation } from "../../../cli/invocation.ts";
import { heading } from "../../../cli/render/fields.ts";
import { type Style, safe } from "../../../cli/render/style.ts";
import { termFields } from "../../../cli/render/terms.ts";
import { mark } from "../../../cli/render/words.ts";
import { InputError } from "../../../kernel/errors.ts";
import { count } from "../../../kernel/text.ts";
import { toGraphviz, toMermaid } from "../dot/draw.ts";
import { forkWorkflow } from "../fork.ts";
import type { Loaded } from "../handlers/load.ts";
import { type LoadFlags, load, requireGraph } from "../load.ts";
import { startWorkflow, type WorkflowRequest } from "../start.ts";

const EXCERPT_COLUMNS = 70;

export interface Validated {
  readonly path: string;
  readonly ok: boolean;
  readonly diagnostics: Loaded["diagnostics"];
}

export async function validate(
  invocation: Invocation,
  paths: string[],
  flags: LoadFlags,
): Promise<number> {
  const files: Validated[] = [];
  for (const path of paths) {
    if (/\.ya?ml$/i.test(path))
      files.push(await (await import("../../loop/cli/loop.ts")).validated(invocation, path));
    else {
      const { graph, diagnostics } = await load(invocation, path, flags);
      files.push({ path, ok: graph !== null, diagnostics });
    }
  }
  return printValidation(invocation, files);
}

export function printValidation(invocation: Invocation, files: readonly Validated[]): number {
  invocation.print({ files }, (style) =>
    files.flatMap(({ path, ok, diagnostics }) => {
      const errors = diagnostics.filter(({ severity }) => severity === "error").length;
      const tally = [
        errors > 0 && count(errors, "error"),
        diagnostics.length > errors && count(diagnostics.length - errors, "warning"),
      ];
      const verdict = `${mark(style, ok ? "succeeded" : "failed")} ${safe(path)}  ${style.dim(tally.filter(Boolean).join(", "))}`;
      return [...diagnostics.flatMap((it) => diagnosticLines(style, it)), verdict.trimEnd()];
    }),
  );
  return files.every(({ ok }) => ok) ? EXIT.succeeded : EXIT.usage;
}

function diagnosticLines(style: Style, found: Loaded["diagnostics"][number]): string[] {
  const { file, line, column, severity, rule, message, fix, excerpt } = found;
  const paint = severity === "error" ? style.red : style.yellow;
  const from = Math.max(0, column - EXCERPT_COLUMNS + 20);
  const shown = safe(excerpt.replaceAll("\t", " ").slice(from, from + EXCERPT_COLUMNS));
  return [
    `${safe(relative(process.cwd(), file))}:${line}:${column}  ${paint(severity)}  ${style.dim(rule)}`,
    ...style.hanging("  ", message),
    ...(shown
      ? [
          `  ${style.dim("|")} ${shown}`,
          `  ${style.dim("|")} ${" ".repeat(column - 1 - from)}${paint("^")}`,
        ]
      : []),
    ...style.hanging("  ", fix, style.cyan),
    "",
  ];
}

function formatOf(output = ""): "svg" | "mermaid" {
  const ending = extname(output).toLowerCase();
  if (ending === "" || ending === ".svg") return "svg";
  if ([".mmd", ".md"].includes(ending)) return "mermaid";
  const message = `A graph is drawn as .svg or as Mermaid (.mmd), and not as ${ending}. Name such a file, or give --format.`;
  throw new InputError("usage", message);
}

export async function graph(
  invocation: Invocation,
  path: string,
  flags: LoadFlags & { format?: "svg" | "mermaid"; output?: string },
): Promise<number> {
  const { output, format = formatOf(output) } = flags;
  const loaded = requireGraph(await load(invocation, path, flags));
  const viz = format === "svg" && (await (await import("@viz-js/viz")).instance());
  const text = viz
    ? viz.renderString(toGraphviz(loaded), { format: "svg" }).trimEnd()
    : toMermaid(loaded);
  if (output) await writeFile(output, `${text}\n`);
  invocation.print({ format, text }, () => [safe(output ? `Wrote ${output}` : text)]);
  return EXIT.succeeded;
}

export async function run(
  invocation: Invocation,
  path: string,
  flags: WorkflowRequest & { wait: boolean },
): Promise<number> {
  const loaded = await load(invocation, path, flags);
  const app = openApp(invocation);
  const id = await startWorkflow(app, loaded, flags);
  const warnings = loaded.diagnostics.length;
  const hint = `${count(warnings, "warning")}: \`drover validate\` lists them.`;
  const style = invocation.progressStyle;
  invocation.tell([
    ...heading(style, await viewRun(app, id)),
    ...termFields(style, Object.values(workflowState(await app.engine.view(id)).params.agents)),
    ...(warnings > 0 ? [`  ${style.dim(hint)}`] : []),
  ]);
  return report(
    invocation,
    await attend(invocation, app, id, { skipTimers: !flags.wait, fromStart: true }),
  );
}

export async function fork(
  invocation: Invocation,
  prefix: string,
  step: string,
  flags: { wait: boolean },
): Promise<number> {
  const app = openApp(invocation);
  const id = await forkWorkflow(app, await findRun(app, prefix), step);
  invocation.tell(heading(invocation.progressStyle, await viewRun(app, id)));
  return report(
    invocation,
    await attend(invocation, app, id, { skipTimers: !flags.wait, fromStart: true }),
  );
}
