import { openApp } from "../../app/open.ts";
import type { LogEntry } from "../../app/run-log.ts";
import { findRun } from "../../app/runs.ts";
import { GET_RUN, GET_STEP } from "../../operations/show.ts";
import { commandFor } from "../command.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { logLines } from "../render/progress.ts";
import { details, stepDetails } from "../render/show.ts";
import { showing } from "../showing.ts";

export const show = commandFor(
  GET_RUN,
  async (invocation, { app, perform }, prefix: string, flags: { all?: boolean; step?: string }) => {
    if (flags.step !== undefined) {
      const found = await GET_STEP.run(app, { id: prefix, step: flags.step });
      invocation.print(found, (style) => stepDetails(style, found.step));
      return EXIT.succeeded;
    }
    const run = await perform({ id: prefix, all: flags.all });
    const how = await showing(invocation, run);
    invocation.print(run, (style) => details(style, run, how));
    return EXIT.succeeded;
  },
);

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
