import { z } from "zod";
import { sendAnswer } from "../../app/answer.ts";
import type { App } from "../../app/app.ts";
import { cancelRun, pauseRun, resumption, steerRun } from "../../app/control.ts";
import { viewRun } from "../../app/views/run.ts";
import * as replies from "../../client/replies.ts";
import * as requests from "../../client/requests.ts";
import { InputError } from "../../kernel/errors.ts";
import { hasEnded, type Status } from "../../kernel/run.ts";
import { ofRun, operation } from "../operation.ts";
import { acting, look, named, rest } from "./acting.ts";

/** A yes to one of these starts a queue, merges one, or lets agents out of their sandbox. */
const WEIGHTY = ["confirm_queue", "confirm_merge", "sandbox_unavailable"];

/** The kernel passes over a command that comes too late, and a reply of 200 would say that it was done. */
async function refuseIfEnded(app: App, id: string, ...unless: Status[]): Promise<void> {
  const { status } = (await app.engine.view(id)).summary;
  if (!hasEnded(status) || unless.includes(status)) return;
  const how = status === "cancelled" ? "been cancelled" : status;
  throw new InputError("run_ended", `Run ${id} has already ${how}, so that changed nothing.`);
}

export const STEERS = [
  operation({
    name: "answer_run",
    route: "POST /runs/{id}/answer",
    summary: "Answer one of a run's questions with the person's own choice or words",
    input: requests.answer.extend(ofRun),
    output: replies.Standing,
    async caution({ app }, { id, key, option }) {
      const asked = (await look(app, id)).questions.find((it) => it.key === key);
      if (!asked || !WEIGHTY.includes(asked.reason.code) || option === "no") return null;
      return [asked.reason.message, ...asked.details, `The answer would be: ${option}`].join("\n");
    },
    run: acting(async (app, id, { key, option = null, text = null }) => {
      const run = await viewRun(app, id);
      const question = run.questions.find((it) => it.key === key) ?? null;
      await sendAnswer(app, { ...run, question }, { option, text });
    }),
  }),
  operation({
    name: "resume_run",
    route: "POST /runs/{id}/resume",
    summary: "Carry on with a paused, parked or interrupted run or queue, or retry a failed change",
    input: requests.resume.extend(ofRun),
    output: replies.Standing,
    async caution({ app }, { id, budget, verify }) {
      if (budget === undefined && verify === undefined) return null;
      const run = named(await look(app, id));
      return [
        budget && `This raises the budget of ${run} to ${budget}.`,
        verify && `This changes what decides that ${run} is done, to: ${verify.join("; ")}.`,
      ]
        .filter(Boolean)
        .join(" ");
    },
    run: acting(async (app, id, request) => {
      const hadEnded = hasEnded((await app.engine.view(id)).summary.status);
      await app.engine.send(id, await resumption(app, id, request));
      if (hadEnded) await refuseIfEnded(app, id);
    }),
  }),
  operation({
    name: "steer_run",
    route: "POST /runs/{id}/steer",
    summary: "Tell a loop's executor, or the agent at work in a workflow, something",
    input: requests.steer.extend(ofRun),
    output: replies.Standing,
    run: acting(async (app, id, { text, step = null, standing = false }) => {
      await steerRun(app, id, { text, step, standing });
    }, rest),
  }),
  operation({
    name: "pause_run",
    route: "POST /runs/{id}/pause",
    summary: "Pause a run until it is resumed. A queue lets the changes under way finish",
    input: z.strictObject(ofRun),
    output: replies.Standing,
    run: acting(async (app, id) => {
      if (!(await pauseRun(app, id))) await refuseIfEnded(app, id);
    }, rest),
  }),
  operation({
    name: "cancel_run",
    route: "POST /runs/{id}/cancel",
    summary: "Stop a run for good, keeping its work",
    input: z.strictObject(ofRun),
    output: replies.Standing,
    destructive: true,
    caution: async ({ app }, { id }) =>
      `This stops ${named(await look(app, id))} for good. Its work is kept, but it cannot be resumed.`,
    run: acting(async (app, id) => {
      if (!(await cancelRun(app, id))) await refuseIfEnded(app, id, "cancelled");
    }),
  }),
];
