import { z } from "zod";
import { sendAnswer } from "../../app/answer.ts";
import type { App } from "../../app/app.ts";
import { carry } from "../../app/background/start.ts";
import { cancelRun, findRun, untilReleased } from "../../app/runs.ts";
import { type RunView, viewRun } from "../../app/views/run.ts";
import { type Standing, viewStanding } from "../../app/views/standing.ts";
import * as replies from "../../client/replies.ts";
import * as requests from "../../client/requests.ts";
import { resumption } from "../../features/change/resume.ts";
import { mergeOrder, requireCommit, revision, say } from "../../features/change/verdicts.ts";
import { steerLoop } from "../../features/loop/steer.ts";
import { orderStop, steerQueue } from "../../features/queue/steer.ts";
import { steerAgent } from "../../features/workflow/steer.ts";
import { InputError } from "../../kernel/errors.ts";
import { hasEnded, type Status } from "../../kernel/run.ts";
import { describeFinding } from "../../steps/proof.ts";
import { ofRun, operation, type ServerContext } from "../operation.ts";

/** A yes to one of these starts a queue, merges one, or lets agents out of their sandbox. */
const WEIGHTY = ["confirm_queue", "confirm_merge", "sandbox_unavailable"];

/** Does something to a run, sees that it goes on if it now can, and says where it stands. */
function acting<Input extends { id: string }>(
  act: (app: App, id: string, input: Input) => Promise<unknown>,
  then: (app: App, id: string) => Promise<unknown> = carry,
): (context: ServerContext, input: Input) => Promise<Standing> {
  return async ({ app }, input) => {
    const id = await findRun(app, input.id);
    await act(app, id, input);
    await then(app, id);
    return viewStanding(app, id);
  };
}

const rest = async (): Promise<void> => {};

const look = async (app: App, prefix: string): Promise<RunView> =>
  viewRun(app, await findRun(app, prefix));

const named = ({ id, title }: RunView): string => `${id} (${JSON.stringify(title)})`;

/** The kernel passes over a command that comes too late, and a reply of 200 would say that it was done. */
async function refuseIfEnded(app: App, id: string, ...unless: Status[]): Promise<void> {
  const { status } = (await app.engine.view(id)).summary;
  if (!hasEnded(status) || unless.includes(status)) return;
  const how = status === "cancelled" ? "been cancelled" : status;
  throw new InputError("run_ended", `Run ${id} has already ${how}, so that changed nothing.`);
}

async function isOpenQueue(app: App, id: string): Promise<boolean> {
  const { kind, summary } = await app.engine.view(id);
  return kind === "queue" && !hasEnded(summary.status);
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
    caution: async ({ app }, { id, budget }) =>
      budget === undefined
        ? null
        : `This raises the budget of ${named(await look(app, id))} to ${budget}.`,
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
      if ((await app.engine.view(id)).kind === "loop") await steerLoop(app, id, text, standing);
      else await steerAgent(app, id, text, step);
    }, rest),
  }),
  operation({
    name: "pause_run",
    route: "POST /runs/{id}/pause",
    summary: "Pause a run until it is resumed. A queue lets the changes under way finish",
    input: z.strictObject(ofRun),
    output: replies.Standing,
    run: acting(async (app, id) => {
      if (await isOpenQueue(app, id)) return steerQueue(app, id, { type: "hold" });
      await app.engine.send(id, { type: "pause" });
      await untilReleased(app, id);
      await refuseIfEnded(app, id);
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
      if (!(await isOpenQueue(app, id))) {
        await cancelRun(app, id);
        return refuseIfEnded(app, id, "cancelled");
      }
      await orderStop(app, id, true);
      await untilReleased(app, id);
    }),
  }),
  operation({
    name: "accept_change",
    route: "POST /runs/{id}/accept",
    summary: "Say that the findings that hold a change's proof are fine, so that it can be merged",
    input: requests.accept.extend(ofRun),
    output: replies.Standing,
    destructive: true,
    async caution({ app }, { id, commit }) {
      const run = await look(app, id);
      await requireCommit(app, run.id, commit);
      const findings = (run.change?.proof?.findings ?? []).map(describeFinding);
      return [`This accepts what the proof of ${named(run)} found:`, ...findings].join("\n");
    },
    run: acting(async (app, id, { commit }) => {
      await requireCommit(app, id, commit);
      await say(app, id, { type: "accept", commit });
    }, rest),
  }),
  operation({
    name: "revise_change",
    route: "POST /runs/{id}/revise",
    summary: "Send a change back to its agent, to be put right, reviewed and proved again",
    input: requests.revise.extend(ofRun),
    output: replies.Standing,
    run: acting(async (app, id, { text }) => say(app, id, await revision(app, text))),
  }),
  operation({
    name: "reject_change",
    route: "POST /runs/{id}/reject",
    summary: "Give a change up, and close its pull request",
    input: requests.reject.extend(ofRun),
    output: replies.Standing,
    destructive: true,
    caution: async ({ app }, { id }) =>
      `This gives up ${named(await look(app, id))}, and closes its pull request if it has one.`,
    run: acting((app, id, { text }) =>
      say(app, id, { type: "reject", words: text?.trim() || null }),
    ),
  }),
  operation({
    name: "merge_change",
    route: "POST /runs/{id}/merge",
    summary: "Order one change merged. `change.merged` or `change.notMerged` says how that ends",
    input: requests.merge.extend(ofRun),
    output: replies.Standing,
    destructive: true,
    async caution({ app }, { id, commit }) {
      const run = await look(app, id);
      await requireCommit(app, run.id, commit);
      const { base, proof } = run.change ?? {};
      return `This merges ${named(run)} into ${base?.name ?? "its base"}, and cannot be undone. Its proof is ${proof?.verdict ?? "missing"}.`;
    },
    run: acting(async (app, id, { commit, ...terms }) => {
      await requireCommit(app, id, commit);
      await say(app, id, await mergeOrder(app, id, { ...terms, seen: commit }));
    }),
  }),
];
