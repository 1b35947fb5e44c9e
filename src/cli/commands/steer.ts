import { askedBy, openQuestion, readAnswer, sendAnswer } from "../../app/answer.ts";
import { cancelRun, resumption, steerRun } from "../../app/control.ts";
import type { ResumeRequest } from "../../app/kind.ts";
import { openApp } from "../../app/open.ts";
import { findRun } from "../../app/runs.ts";
import { viewRun } from "../../app/views/run.ts";
import { askPerson, attend, report } from "../attend.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { heading } from "../render/fields.ts";
import { laneOf, type RunFlags } from "../run-flags.ts";
import { wordsOrStdin } from "../stdin.ts";

export async function resume(
  invocation: Invocation,
  prefix: string,
  flags: Omit<ResumeRequest, "lane"> & RunFlags & { budget?: string },
): Promise<number> {
  const app = openApp(invocation);
  const id = await findRun(app, prefix);
  const command = await resumption(app, id, { ...flags, lane: laneOf(flags), now: flags.force });
  const { title } = (await app.engine.view(id)).summary;
  invocation.tell(heading(invocation.progressStyle, { id, title }));
  const options = { command, force: flags.force, skipTimers: !flags.wait };
  return report(invocation, await attend(invocation, app, id, options));
}

export async function answer(
  invocation: Invocation,
  prefix: string,
  words: string[],
  flags: { resume: boolean; wait: boolean; step?: string },
): Promise<number> {
  const app = openApp(invocation);
  const id = await findRun(app, prefix);
  const run = askedBy(await viewRun(app, id), flags.step);
  const question = openQuestion(run);
  if (words.length > 0) await sendAnswer(app, run, readAnswer(question, await wordsOrStdin(words)));
  else {
    const exitCode = invocation.interactive ? await askPerson(app, run) : EXIT.waiting;
    if (exitCode !== null) return report(invocation, { run, exitCode });
  }

  const ownedElsewhere = (await app.engine.view(id)).ownerPid !== null;
  if (!flags.resume || ownedElsewhere) {
    const next = ownedElsewhere ? "The run goes on." : `\`drover resume ${id}\` carries on.`;
    invocation.print(await viewRun(app, id), () => [`Answered. ${next}`]);
    return EXIT.succeeded;
  }
  invocation.tell(heading(invocation.progressStyle, run));
  return report(invocation, await attend(invocation, app, id, { skipTimers: !flags.wait }));
}

export async function cancel(invocation: Invocation, prefix: string): Promise<number> {
  const app = openApp(invocation);
  const id = await findRun(app, prefix);
  const isAttended = (await app.engine.view(id)).ownerPid !== null;
  // A kind that stops in its own way has work left to do, and with no process on it this one does that.
  if ((await cancelRun(app, id)) && !isAttended)
    await attend(invocation, app, id, { skipTimers: true });
  return report(invocation, { run: await viewRun(app, id), exitCode: EXIT.succeeded });
}

export async function steer(
  invocation: Invocation,
  prefix: string,
  words: string[],
  flags: { step?: string },
): Promise<number> {
  const app = openApp(invocation);
  const id = await findRun(app, prefix);
  const text = (await wordsOrStdin(words)).join(" ");
  const said = await steerRun(app, id, { text, step: flags.step ?? null, standing: false });
  invocation.print(await viewRun(app, id), () => [said]);
  return EXIT.succeeded;
}
