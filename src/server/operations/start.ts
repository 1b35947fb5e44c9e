import type { z } from "zod";
import type { App } from "../../app/app.ts";
import { type RunRequest, startRun } from "../../app/start-run.ts";
import { type Standing, viewStanding } from "../../app/views/standing.ts";
import * as replies from "../../client/replies.ts";
import * as requests from "../../client/requests.ts";
import { at, operation } from "../operation.ts";

type Start = z.output<typeof requests.start>;

function toRequest(start: Start): RunRequest {
  if (start.kind === "generate") return { ...start, text: start.text ?? "" };
  if (start.kind === "change") return start;
  const input = Object.entries(start.inputs ?? {}).map(([name, value]) => `${name}=${value}`);
  return { ...start, input };
}

export async function begin(
  app: App,
  start: Start,
  key?: string,
): Promise<{ run: Standing; isNew: boolean }> {
  const { id, isNew } = await startRun(at(app, start.repo), toRequest(start), key);
  return { run: await viewStanding(app, id), isNew };
}

/** Over HTTP these are one route, `POST /runs`. An agent chooses better among three tools. */
export const STARTS = [
  operation({
    name: "start_change",
    route: null,
    writes: true,
    summary: "Start one change now. For several, or for the night, use the queue",
    input: requests.change,
    output: replies.Standing,
    run: async ({ app }, input) => (await begin(app, { ...input, kind: "change" })).run,
  }),
  operation({
    name: "run_workflow",
    route: null,
    writes: true,
    summary: "Run a DOT workflow of the repository",
    input: requests.workflow,
    output: replies.Standing,
    run: async ({ app }, input) => (await begin(app, { ...input, kind: "workflow" })).run,
  }),
  operation({
    name: "generate_project",
    route: null,
    writes: true,
    summary: "Generate a new project from a description or a schema",
    input: requests.generation,
    output: replies.Standing,
    run: async ({ app }, input) => (await begin(app, { ...input, kind: "generate" })).run,
  }),
];
