import { constants } from "node:os";
import type { App } from "../app/app.ts";
import { writeCopies } from "../app/kinds.ts";
import type { RunView } from "../app/run-view.ts";
import { stayAwake } from "../app/stay-awake.ts";
import { briefOf } from "../app/views/brief.ts";
import { viewRun } from "../app/views/run.ts";
import { relayPaneQuestions } from "../features/fleet/pane-questions.ts";
import type { DriveOptions } from "../kernel/engine.ts";
import { DroverError, explain, InputError } from "../kernel/errors.ts";
import { hasEnded } from "../kernel/run.ts";
import { EXIT, type Invocation } from "./invocation.ts";
import { terminalOf } from "./render/kind.ts";
import { showLogged, showProgress } from "./render/progress.ts";
import { verdict } from "./render/run.ts";
import { showing } from "./showing.ts";
import { socketOf } from "./socket.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

const MAY_SLEEP =
  "This machine would not let Drover keep it awake. If it sleeps, the run goes on when it wakes.";

type Signal = (typeof SIGNALS)[number];

export interface Attended {
  readonly run: RunView;
  readonly exitCode: number;
}

export const exitCodeOf = (signal: Signal): number => 128 + constants.signals[signal];

/** Runs a run in the foreground, asking its questions if a person is there, until it must be left. */
export async function attend(
  invocation: Invocation,
  app: App,
  id: string,
  {
    fromStart,
    asks = true,
    ...first
  }: Omit<DriveOptions, "signal"> & { fromStart?: boolean; asks?: boolean },
): Promise<Attended> {
  if (fromStart) await showLogged(app, id, invocation.progressStyle);
  for (let options = first; ; options = { skipTimers: first.skipTimers }) {
    const signal = await drive(invocation, app, id, options);
    const run = await viewRun(app, id);
    if (signal && !hasEnded(run.status)) return { run, exitCode: exitCodeOf(signal) };
    if (run.status !== "succeeded" || run.repo === null) await tellOf(invocation, app, id);
    if (!run.question || !asks || !invocation.interactive)
      return { run, exitCode: EXIT[run.status] };
    const exitCode = await askPerson(app, run);
    if (exitCode !== null) return { run, exitCode };
  }
}

/** Whoever started it may have gone to bed. A notification that fails changes nothing. */
async function tellOf(invocation: Invocation, app: App, id: string): Promise<void> {
  const { announceNow } = await import("../features/fleet/announce.ts");
  await announceNow(app, socketOf(invocation, {}), id).catch(() => {});
}

/** Returns an exit code if the question was left open. */
export async function askPerson(app: App, run: RunView): Promise<number | null> {
  const { id, question } = run;
  if (!question) return EXIT.waiting;
  const answer = await (await import("./ask.ts")).ask(question);
  if (answer === "later") return EXIT.waiting;
  if (answer === "interrupted") return exitCodeOf("SIGINT");
  const { ANSWER_RUN } = await import("../operations/steer.ts");
  await ANSWER_RUN.run(app, { id, key: question.key, asker: question.run, ...answer });
  return null;
}

export async function report(invocation: Invocation, { run, exitCode }: Attended): Promise<number> {
  const how = await showing(invocation, run);
  invocation.print(run, (style) => ["", ...verdict(style, run, how)]);
  return exitCode;
}

/** Returns the signal that cut it short, if one did. A second signal exits at once. */
export async function drive(
  invocation: Invocation,
  app: App,
  id: string,
  options: Omit<DriveOptions, "signal">,
): Promise<Signal | null> {
  const controller = new AbortController();
  const onSignal = (signal: Signal): void => {
    if (controller.signal.aborted && signal === "SIGINT") process.exit(exitCodeOf(signal));
    controller.abort(signal);
  };
  for (const signal of SIGNALS) process.on(signal, onSignal);
  const style = invocation.progressStyle;
  const record = await app.engine.view(id);
  const view = style.live ? await terminalOf(invocation, record) : {};
  const stopShowing = showProgress(
    app,
    id,
    style,
    (summary) => view.heading?.(style, briefOf(app, { ...record, summary })).track,
  );
  const stopRelaying = relayPaneQuestions(app, socketOf(invocation, {}));
  const letSleep = await stayAwake(app, () => invocation.tell([MAY_SLEEP]));
  try {
    await app.engine.drive(id, { ...options, signal: controller.signal });
    const signal = (controller.signal.reason as Signal | undefined) ?? null;
    // Only a person pauses a run. After any other signal it is free to be adopted.
    if (signal === "SIGINT") await app.engine.send(id, { type: "pause" });
    await writeCopies(app, id);
    await app.log.catchUp(id);
    return signal;
  } catch (error) {
    const { code, message, remedies } = explain(error);
    if (error instanceof InputError || code.startsWith("run_")) throw error;
    throw new DroverError(
      code,
      `${message}\nThe run is saved: \`drover resume ${id}\` carries it on.`,
      { cause: error, remedies },
    );
  } finally {
    letSleep();
    stopShowing();
    stopRelaying();
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}
