import { findRun } from "../app/runs.ts";
import { viewRun } from "../app/views/run.ts";
import { viewStep } from "../app/views/step.ts";
import { operation } from "./operation.ts";

export const GET_RUN = operation({
  name: "get_run",
  route: "GET /runs/{id}",
  forAgents: true,
  summary: "One run: where it stands, its steps, its proof and its questions",
  input: ({ requests, ofRun }) => requests.detail.extend(ofRun),
  output: ({ replies }) => replies.Run,
  run: async (app, { id, all = false }: { id: string; all?: boolean | undefined }) =>
    viewRun(app, await findRun(app, id), all),
  reply: async ({ app, perform }, request) =>
    (await import("../app/views/standing.ts")).withDocuments(app, await perform(request)),
});

export const GET_STEP = operation({
  name: "get_step",
  route: "GET /runs/{id}/steps/{step}",
  forAgents: true,
  summary: "One step: its model, why its session was or was not reused, and its exact prompts",
  input: ({ z, ofRun }) =>
    z.strictObject({
      ...ofRun,
      step: z.string().describe("Its name for the latest visit, or name@2 for the second"),
    }),
  output: ({ replies }) => replies.StepDetail,
  async run(app, { id, step }: { id: string; step: string }) {
    const view = (run: string) => viewRun(app, run, true);
    const run = await view(await findRun(app, id));
    return { ...run, step: await viewStep(run, step, view) };
  },
  reply: async ({ perform }, request) => (await perform(request)).step,
});
