import { writeFile } from "node:fs/promises";
import { extname } from "node:path";
import type { LoadFlags } from "../../../app/kind.ts";
import { openApp } from "../../../app/open.ts";
import { findRun } from "../../../app/runs.ts";
import { viewRun } from "../../../app/views/run.ts";
import { attend, report } from "../../../cli/attend.ts";
import { commandFor } from "../../../cli/command.ts";
import { EXIT, type Invocation } from "../../../cli/invocation.ts";
import { heading } from "../../../cli/render/fields.ts";
import { safe } from "../../../cli/render/style.ts";
import { termFields } from "../../../cli/render/terms.ts";
import { printValidation, type Validated } from "../../../cli/render/validation.ts";
import { InputError } from "../../../kernel/errors.ts";
import { count } from "../../../kernel/text.ts";
import { toGraphviz, toMermaid } from "../dot/draw.ts";
import { forkWorkflow } from "../fork.ts";
import { load, requireGraph } from "../load.ts";
import { RUN_WORKFLOW } from "../operations.ts";
import { workflowState } from "../record.ts";
import type { WorkflowRequest } from "../start.ts";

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

export const run = commandFor(
  RUN_WORKFLOW,
  async (
    invocation,
    { app, perform },
    path: string,
    flags: WorkflowRequest & { wait: boolean },
  ) => {
    const { id, warnings } = await perform({ ...flags, file: path });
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
  },
);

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
