import { sendersFor } from "../../adapters/notify/notify.ts";
import type { App } from "../../app/app.ts";
import { loadConfig } from "../../app/config/load.ts";
import type { RunListing } from "../../kernel/engine.ts";
import { explain, type Reason } from "../../kernel/errors.ts";
import type { Notice } from "../../steps/notice.ts";
import { entriesOf, isQueue } from "../queue/record.ts";
import type { Schedule } from "../schedule/machine/state.ts";
import { fleetState, type Socket, tellFleet, untilFleet } from "./fleet.ts";
import { hasJob } from "./machine/state.ts";

/** Waits that a person asked for, that end by themselves, or that `announceQuestion` tells of. */
const EXPECTED = [
  "paused",
  "interrupted",
  "queued",
  "resource_busy",
  "pane_question",
  "stopped_at_stage",
  "review_timeout",
  "confirm_queue",
  "confirm_merge",
  "not_started",
  "stopped",
];

/** What a person who is away would want to be told of a run that has come to rest. */
function noticeOf(run: RunListing): Notice | null {
  const { id: about, summary } = run;
  const { status, reason, wakesAt } = summary;
  const repo = summary.root ?? null;
  if (isQueue(run) && (status === "succeeded" || status === "failed")) {
    const states = entriesOf(run).map(({ state }) => state);
    const tally = [...new Set(states)].map(
      (it) => `${states.filter((state) => state === it).length} ${it}`,
    );
    const told = `${tally.join(", ")}. ${reason?.message ?? ""}`.trim();
    return {
      about,
      repo,
      title: status === "failed" ? "queue halted" : "queue finished",
      summary: told,
      remedies: reason?.remedies,
    };
  }
  const rests = (status === "waiting" && wakesAt === undefined) || status === "failed";
  if (!rests || !reason || EXPECTED.includes(reason.code)) return null;
  const parked = isQueue(run) ? "queue halted" : status === "failed" ? "run failed" : "run parked";
  return {
    about,
    repo,
    title: reason.code === "login_needed" ? "login expired" : parked,
    summary: reason.message,
    remedies: reason.remedies,
  };
}

/** Hands a run's news to the fleet, once however many processes see it. False if there is none to send. */
export async function announce(app: App, socket: Socket, run: RunListing): Promise<boolean> {
  const notice = noticeOf(run);
  return notice !== null && hand(app, socket, notice, `announce:${run.id}:${run.updatedAt}`);
}

/** Only the first of the times in a row that start nothing is told of. */
export async function announceSchedule(
  app: App,
  socket: Socket,
  { name, repo, missed }: Schedule,
): Promise<void> {
  if (missed?.times !== 1) return;
  const { message: summary, remedies } = missed.reason;
  await hand(app, socket, { about: name, repo, title: "schedule passed over", summary, remedies });
}

async function hand(app: App, socket: Socket, notice: Notice, request?: string): Promise<boolean> {
  const { notify = {} } = await loadConfig(app.env, null);
  if (Object.keys(sendersFor(notify, app.env)).length === 0) return false;
  await tellFleet(app, socket, { type: "announce", notice }, request).catch((error: unknown) => {
    if (explain(error).code !== "request_reused") throw error;
  });
  return true;
}

/** For a run that a terminal was left to run, where there may be no operator to send the news. */
export async function announceNow(app: App, socket: Socket, id: string): Promise<void> {
  if (await announce(app, socket, await app.engine.view(id))) await untilSent(app, socket);
}

/** Told as it is asked, since a run does not wait while its other branches work. */
export async function announceQuestion(
  app: App,
  socket: Socket,
  about: string,
  { message, remedies }: Reason,
): Promise<void> {
  // The fleet answers, or tells of, what the panes that it follows ask.
  if ((await fleetState(app, socket)).followed.includes(about)) return;
  const repo = (await app.engine.view(about)).summary.root ?? null;
  const notice = {
    about,
    repo,
    title: "question for you",
    summary: app.world.redact(message),
    remedies,
  };
  if (await hand(app, socket, notice)) await untilSent(app, socket);
}

async function untilSent(app: App, socket: Socket): Promise<void> {
  await untilFleet(app, socket, (state) => !hasJob(state, (job) => job.do === "notify"));
}
