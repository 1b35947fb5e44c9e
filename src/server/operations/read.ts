import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { findRun, rootHere } from "../../app/runs.ts";
import { viewDiff } from "../../app/views/diff.ts";
import { viewGraph } from "../../app/views/graph.ts";
import { viewRun } from "../../app/views/run.ts";
import { reposOf, searchRuns } from "../../app/views/search.ts";
import { viewDetail, viewStanding } from "../../app/views/standing.ts";
import { viewStep } from "../../app/views/step.ts";
import * as replies from "../../client/replies.ts";
import * as requests from "../../client/requests.ts";
import { ofRun, operation } from "../operation.ts";
import { logPage } from "../streams/run.ts";

const WAIT_POLL_MS = 250;

export const READS = [
  operation({
    name: "list_runs",
    route: "GET /runs",
    summary: "Search the runs of every repository, newest first",
    input: requests.search,
    output: replies.RunPage,
    run: async ({ app, index }, search) => searchRuns(app, await index.read(), search),
  }),
  operation({
    name: "list_repos",
    route: "GET /repos",
    summary: "The repository that the server was started in, and those that have runs",
    input: requests.nothing,
    output: replies.Repos,
    run: async ({ app, index }) => ({
      here: await rootHere(app),
      repos: reposOf(await index.read()),
    }),
  }),
  operation({
    name: "get_run",
    route: "GET /runs/{id}",
    summary: "One run: where it stands, its steps, its proof and its questions",
    input: requests.detail.extend(ofRun),
    output: replies.Run,
    run: async ({ app }, { id, all = false }) => viewDetail(app, await findRun(app, id), all),
  }),
  operation({
    name: "wait_for_run",
    route: null,
    summary: "Wait until a run ends or must wait, or the time is up, and say where it stands",
    input: z.strictObject({ ...ofRun, seconds: z.int().min(1).max(50).default(50) }),
    output: replies.Standing,
    async run({ app }, { id: prefix, seconds }) {
      const id = await findRun(app, prefix);
      const deadline = Date.now() + seconds * 1000;
      while (Date.now() < deadline) {
        const { ownerPid, summary } = await app.engine.view(id);
        const isSettling = ownerPid !== null && summary.wakesAt === undefined;
        if (summary.status !== "running" && !isSettling) break;
        if (summary.reason?.code === "pane_question") break;
        await sleep(WAIT_POLL_MS);
      }
      return viewStanding(app, id);
    },
  }),
  operation({
    name: "get_step",
    route: "GET /runs/{id}/steps/{step}",
    summary: "One step: its model, why its session was or was not reused, and its exact prompts",
    input: z.strictObject({
      ...ofRun,
      step: z.string().describe("Its name for the latest visit, or name@2 for the second"),
    }),
    output: replies.StepDetail,
    async run({ app }, { id, step }) {
      const view = (run: string) => viewRun(app, run, true);
      return viewStep(await view(await findRun(app, id)), step, view);
    },
  }),
  operation({
    name: "get_graph",
    route: "GET /runs/{id}/graph",
    tool: false,
    summary: "The run's machine or graph, with the path taken",
    input: z.strictObject(ofRun),
    output: replies.Graph,
    run: async ({ app }, { id }) => viewGraph(app, await findRun(app, id)),
  }),
  operation({
    name: "get_diff",
    route: "GET /runs/{id}/diff",
    summary: "What a change, a workflow or a loop has changed, by file",
    input: z.strictObject(ofRun),
    output: replies.Diff,
    run: async ({ app }, { id }) => viewDiff(app, await findRun(app, id)),
  }),
  operation({
    name: "get_log",
    route: "GET /runs/{id}/log",
    summary: "The last page of a run's log, or an earlier one",
    input: requests.log.extend(ofRun),
    output: replies.Log,
    run: async ({ app }, { id, before }) => logPage(app, await findRun(app, id), before),
  }),
];
