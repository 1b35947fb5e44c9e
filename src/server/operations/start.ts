import type { z } from "zod";
import type { App } from "../../app/app.ts";
import { type StartRequest, startRun } from "../../app/start-run.ts";
import { type Standing, viewStanding } from "../../app/views/standing.ts";
import * as replies from "../../client/replies.ts";
import { at, type Operation, operation } from "../operation.ts";

export async function begin(
  app: App,
  start: StartRequest & { repo?: string | undefined },
  key?: string,
): Promise<{ run: Standing; isNew: boolean }> {
  const { id, isNew } = await startRun(at(app, start.repo), start, key);
  return { run: await viewStanding(app, id), isNew };
}

/** Over HTTP every kind starts by one route, `POST /runs`. An agent chooses better among a tool for each. */
export function startingTool(
  kind: string,
  tool: { name: string; summary: string; input: z.ZodObject },
): Operation {
  return operation({
    ...tool,
    route: null,
    writes: true,
    output: replies.Standing,
    run: async ({ app }, input) => (await begin(app, { ...input, kind })).run,
  });
}
