import { openApp } from "../../../app/open.ts";
import type { RunView } from "../../../app/run-view.ts";
import { untilReleased } from "../../../app/runs.ts";
import { viewRun } from "../../../app/views/run.ts";
import { drive } from "../../../cli/attend.ts";
import { EXIT, type Invocation } from "../../../cli/invocation.ts";
import { verdict } from "../../../cli/render/run.ts";
import { showing } from "../../../cli/showing.ts";
import { findChangeRun } from "../find.ts";
import { historyLines } from "../handlers/status-text.ts";
import { historyOf } from "../history.ts";
import type { Stage, StatusEvent } from "../machine/stages.ts";
import { moveStage, refreshChange } from "../status-events.ts";
import { track } from "./render.ts";

export function statusEvent(
  event: StatusEvent,
): (invocation: Invocation, prefix: string, stage: Stage) => Promise<number> {
  return async (invocation, prefix, stage) => {
    const app = openApp(invocation);
    const id = await findChangeRun(app, prefix);
    await moveStage(app, id, event, stage);
    // The move's hooks run now, here or in the process that has the run.
    if (await untilReleased(app, id)) await drive(invocation, app, id, { skipTimers: true });
    const run = await viewRun(app, id);
    await printProgress(invocation, run);
    return run.status === "waiting" && run.reason?.code !== "moved_by_hand"
      ? EXIT.failed
      : EXIT.succeeded;
  };
}

export async function refresh(invocation: Invocation, prefix: string): Promise<number> {
  const app = openApp(invocation);
  const id = await findChangeRun(app, prefix);
  await refreshChange(app, id);
  const run = await viewRun(app, id);
  const { type, confidence, tasks } = run.change ?? {};
  invocation.print(run, (style) =>
    style.table([
      ["type", type ?? "unknown"],
      ["confidence", confidence?.toFixed(1) ?? "unknown"],
      ["tasks", tasks ? `${tasks.done} of ${tasks.total} done` : "no plan yet"],
    ]),
  );
  return EXIT.succeeded;
}

export async function history(invocation: Invocation, prefix: string): Promise<number> {
  const app = openApp(invocation);
  const entries = historyLines(historyOf(await app.engine.view(await findChangeRun(app, prefix))));
  invocation.print({ history: entries }, (style) =>
    style.table(
      entries.map(({ ts, event, ...rest }) => [
        style.dim(ts),
        event,
        Object.entries(rest)
          .map(([key, value]) => `${style.dim(`${key}=`)}${value}`)
          .join(" "),
      ]),
    ),
  );
  return EXIT.succeeded;
}

async function printProgress(invocation: Invocation, run: RunView): Promise<void> {
  const how = await showing(invocation, run);
  invocation.print(run, (style) => [
    ...(run.change ? [track(style, run.change.progress), ""] : []),
    ...verdict(style, run, how),
  ]);
}
