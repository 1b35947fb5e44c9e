import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { App } from "../../app/app.ts";
import { prepareNight } from "../../app/demo/prepare.ts";
import { DEMO_CHECK } from "../../app/demo/project.ts";
import { MISHAP_FILE, QUEUED } from "../../app/demo/queue.ts";
import { openApp } from "../../app/open.ts";
import type { RunView } from "../../app/run-view.ts";
import { viewRun } from "../../app/views/run.ts";
import { operatorArgv } from "../../features/fleet/operator/service.ts";
import { addToQueue } from "../../features/queue/add.ts";
import type { QueueCommand } from "../../features/queue/machine/commands.ts";
import { planFor } from "../../features/queue/plan.ts";
import { DroverError } from "../../kernel/errors.ts";
import { shellWord } from "../../kernel/text.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { heading } from "../render/fields.ts";
import { reportPage } from "../render/report.ts";
import { buildReport } from "../report.ts";

/** A night in small: a usage limit, a weakened test and a killed operator, and then the morning's report. */
export async function demoQueue(invocation: Invocation): Promise<number> {
  const style = invocation.progressStyle;
  const began = Date.now();
  const place = await prepareNight(invocation.env);
  const app = openApp({ ...place, kinds: invocation.kinds });
  const remark = narrator(invocation, "The operator, git and the tests");

  let queue = "";
  let slow = "";
  for (const { repo, request, mishap } of QUEUED) {
    const added = await addToQueue(
      { ...app, cwd: join(place.cwd, repo) },
      { texts: [request], after: [], check: DEMO_CHECK },
    );
    const [id = ""] = added.ids;
    [queue, slow] = [added.queue, mishap === "slow" ? id : slow];
    invocation.tell(heading(style, { id, title: `${request} (${repo})` }));
  }
  const command: QueueCommand = {
    type: "start",
    plan: await planFor(place, {}, null),
    confirmed: true,
  };
  await app.engine.send(queue, command);

  const isOver = async (): Promise<boolean> => {
    const { summary, ownerPid } = await app.engine.view(queue);
    return (
      ownerPid === null && summary.wakesAt === undefined && summary.reason?.code !== "interrupted"
    );
  };
  async function operate(until: () => Promise<boolean>, signal: NodeJS.Signals): Promise<void> {
    const [program = "", ...args] = operatorArgv(null);
    const operator = spawn(program, args, {
      env: place.env,
      stdio: ["ignore", "ignore", "inherit"],
    });
    const exited = once(operator, "exit");
    while (!(await until())) {
      if (operator.exitCode !== null)
        throw new DroverError(
          "operator_silent",
          "The demo's operator stopped. Run the demo again.",
        );
      await sleep(100);
    }
    operator.kill(signal);
    await exited;
  }
  remark("The queue is left to the operator.");
  await operate(
    async () => existsSync(join(app.home.documentsDir(slow), MISHAP_FILE)) || isOver(),
    "SIGKILL",
  );
  remark(
    "The demo has killed the operator in the middle of a turn, with SIGKILL. It starts another.",
  );
  await operate(isOver, "SIGTERM");

  const run = await viewRun(app, queue);
  await showMorning(invocation, app, run, began);
  return EXIT[run.status];
}

/** Says what is scripted and what is `real`, and gives a function that tells of the demo's own doings. */
export function narrator(invocation: Invocation, real: string): (text: string) => void {
  const style = invocation.progressStyle;
  const preface = `This demo's agent is scripted: it calls no model and needs no account. ${real} are real, in two scratch repositories.`;
  invocation.tell([...style.hanging("", preface, style.dim), ""]);
  return (text) => invocation.tell(["", ...style.hanging("", text, style.bold), ""]);
}

export async function showMorning(
  invocation: Invocation,
  app: App,
  queue: RunView,
  sinceMs: number,
): Promise<void> {
  const style = invocation.progressStyle;
  invocation.tell(["", style.bold("In the morning: drover report"), ""]);
  const page = await buildReport(app, invocation.kinds, sinceMs);
  const look = `To try those commands: export DROVER_HOME=${shellWord(app.home.dir)}`;
  if (invocation.json) invocation.tell([...reportPage(style, page), "", look]);
  invocation.print(queue, (out) => [...reportPage(out, page), "", out.dim(look)]);
}
