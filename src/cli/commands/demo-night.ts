import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { COLLEAGUES_COMMIT, GOAL } from "../../app/demo/night.ts";
import { commitFiles, prepareNight } from "../../app/demo/prepare.ts";
import { DEMO_CHECK } from "../../app/demo/project.ts";
import { MISHAP_FILE } from "../../app/demo/queue.ts";
import { openApp } from "../../app/open.ts";
import { viewRun } from "../../app/views/run.ts";
import { planLines } from "../../features/goal/cli/render.ts";
import { startGoal } from "../../features/goal/start.ts";
import type { QueueCommand } from "../../features/queue/machine/commands.ts";
import { planFor } from "../../features/queue/plan.ts";
import { attend, report } from "../attend.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { narrator, showMorning } from "./demo-queue.ts";

/** From one goal to the morning: a plan, a conflict that its author resolves, and a question that waits. */
export async function demoNight(invocation: Invocation): Promise<number> {
  const began = Date.now();
  const place = await prepareNight(invocation.env);
  const shop = { ...place, cwd: join(place.cwd, "shop") };
  const app = openApp({ ...shop, kinds: invocation.kinds });
  const remark = narrator(invocation, "The queue, git and the tests");
  const unattended = { asks: false };

  remark("At six: drover queue plan goal.md --with-repo ../site");
  invocation.tell(GOAL.split("\n"));
  const request = { text: GOAL, repos: ["../site"], check: DEMO_CHECK, yes: true };
  const planned = await attend(invocation, app, (await startGoal(app, request)).id, unattended);
  const { goal } = planned.run;
  const first = goal?.changes[0]?.id;
  if (!goal?.queue || !first) return report(invocation, planned);
  invocation.tell(planLines(invocation.progressStyle, goal));

  remark(
    "The plan is accepted, and then: drover queue start\nWhile the first change is being written, the demo will edit the same line on main.",
  );
  const command: QueueCommand = {
    type: "start",
    plan: await planFor(place, {}, null),
    confirmed: true,
  };
  let isOver = false;
  const night = attend(invocation, app, goal.queue, { command, ...unattended }).finally(() => {
    isOver = true;
  });
  const atWork = join(app.home.documentsDir(first), MISHAP_FILE);
  while (!isOver && !existsSync(atWork)) await sleep(50);
  if (!isOver) {
    await commitFiles(shop, COLLEAGUES_COMMIT.files, COLLEAGUES_COMMIT.message);
    rmSync(atWork);
  }
  const ended = await night;
  if (ended.exitCode > EXIT.waiting) return report(invocation, ended);

  await showMorning(invocation, app, await viewRun(app, goal.queue), began);
  // The question is what this demo is there to show.
  return ended.run.reason?.code === "entries_waiting" ? EXIT.succeeded : ended.exitCode;
}
