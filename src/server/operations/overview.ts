import { viewNeeds } from "../../app/views/needs.ts";
import * as replies from "../../client/replies.ts";
import * as requests from "../../client/requests.ts";
import { askingPanes } from "../../features/fleet/overview.ts";
import { operation } from "../operation.ts";

const HOUR_MS = 3_600_000;

export const OVERVIEW = operation({
  name: "get_updates",
  route: "GET /needs",
  summary:
    "What needs a person, is ready to merge, has failed, waits and is running, in every repository",
  input: requests.needs,
  output: replies.Needs,
  run: async ({ app, index }, { hours = 72, limit = 20 }) => ({
    ...(await viewNeeds(app, await index.read(), { sinceMs: Date.now() - hours * HOUR_MS, limit })),
    panes: await askingPanes(app),
  }),
});
