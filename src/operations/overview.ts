import { viewNeeds } from "../app/views/needs.ts";
import { askingPanes } from "../features/fleet/overview.ts";
import { plainOperation } from "./operation.ts";

const HOUR_MS = 3_600_000;

export const OVERVIEW = plainOperation({
  name: "get_updates",
  route: "GET /needs",
  forAgents: true,
  summary:
    "What needs a person, is ready to merge, has failed, waits and is running, in every repository",
  input: ({ requests }) => requests.needs,
  output: ({ replies }) => replies.Needs,
  async run(app, { hours = 72, limit = 20 }) {
    const sinceMs = Date.now() - hours * HOUR_MS;
    const needs = await viewNeeds(app, await app.index.read(), { sinceMs, limit });
    return { ...needs, panes: await askingPanes(app) };
  },
});
