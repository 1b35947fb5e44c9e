import { askedBy, openQuestion, readAnswer } from "../../app/answer.ts";
import type { ResumeRequest } from "../../app/kind.ts";
import { findRun } from "../../app/runs.ts";
import { viewRun } from "../../app/views/run.ts";
import { ANSWER_RUN, CANCEL_RUN, RESUME_RUN, STEER_RUN } from "../../operations/steer.ts";
import { askPerson, attend, report } from "../attend.ts";
import { commandFor } from "../command.ts";
import { EXIT } from "../invocation.ts";
import { heading } from "../render/fields.ts";
import { steered } from "../render/reason.ts";
import { laneOf, type RunFlags } from "../run-flags.ts";
import { wordsOrStdin } from "../stdin.ts";

export const resume = commandFor(
  RESUME_RUN,
  async (
    invocation,
    { app, perform },
    prefix: string,
    flags: Omit<ResumeRequest, "lane"> & RunFlags & { budget?: string },
  ) => {
    const { id, command } = await perform({
      ...flags,
      id: prefix,
      lane: laneOf(flags),
      now: flags.force,
    });
    const { title } = (await app.engine.view(id)).summary;
    invocation.tell(heading(invocation.progressStyle, { id, title }));
    const options = { command, force: flags.force, skipTimers: !flags.wait };
    return report(invocation, await attend(invocation, app, id, options));
  },
);

export const answer = commandFor(
  ANSWER_RUN,
  async (
    invocation,
    { app, perform },
    prefix: string,
    words: string[],
    flags: { resume: boolean; wait: boolean; step?: string },
  ) => {
    const id = await findRun(app, prefix);
    const run = askedBy(await viewRun(app, id), flags.step);
    const question = openQuestion(run);
    if (words.length > 0) {
      const given = readAnswer(question, await wordsOrStdin(words));
      await perform({ id, key: question.key, asker: question.run, ...given });
    } else {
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
  },
);

export const cancel = commandFor(
  CANCEL_RUN,
  async (invocation, { app, perform }, prefix: string) => {
    const { id, needsProcess } = await perform({ id: prefix });
    if (needsProcess) await attend(invocation, app, id, { skipTimers: true });
    return report(invocation, { run: await viewRun(app, id), exitCode: EXIT.succeeded });
  },
);

export const steer = commandFor(
  STEER_RUN,
  async (
    invocation,
    { app, perform },
    prefix: string,
    words: string[],
    flags: { step?: string },
  ) => {
    const text = (await wordsOrStdin(words)).join(" ");
    const { id, said } = await perform({ id: prefix, text, step: flags.step });
    const run = await viewRun(app, id);
    invocation.print(run, () => steered(said, run));
    return EXIT.succeeded;
  },
);
