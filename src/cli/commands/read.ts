import { openApp } from "../../app/open.ts";
import type { LogEntry } from "../../app/run-log.ts";
import { findRun } from "../../app/runs.ts";
import { viewRun } from "../../app/views/run.ts";
import { viewStep } from "../../app/views/step.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { logLines } from "../render/progress.ts";
import { details, stepDetails } from "../render/show.ts";
import { showing } from "../showing.ts";

export async function show(
  invocation: Invocation,
  prefix: string,
  flags: { all?: boolean; step?: string },
): Promise<number> {
  const app = openApp(invocation);
  const run = await viewRun(app, await findRun(app, prefix), flags.all || flags.step !== undefined);
  if (flags.step !== undefined) {
    const step = await viewStep(run, flags.step, (id) => viewRun(app, id, true));
    invocation.print({ ...run, step }, (style) => stepDetails(style, step));
    return EXIT.succeeded;
  }
  const how = await showing(invocation, run);
  invocation.print(run, (style) => details(style, run, how));
  return EXIT.succeeded;
}

/** With `--json`, what is followed goes to stderr as it comes, and the document follows at the end. */
export async function logs(
  invocation: Invocation,
  prefix: string,
  flags: { follow?: boolean },
): Promise<number> {
  const app = openApp(invocation);
  const id = await findRun(app, prefix);
  const entries: LogEntry[] = [];
  for await (const entry of app.log.read(id, flags.follow ?? false)) {
    if (!invocation.json) invocation.print(entry, (style) => logLines(style, entry));
    else if (entries.push(entry) && flags.follow)
      invocation.tell(logLines(invocation.progressStyle, entry));
  }
  const dated = entries.map((entry) => ({ ...entry, at: new Date(entry.at).toISOString() }));
  if (invocation.json) invocation.print({ id, entries: dated }, () => []);
  return EXIT.succeeded;
}
