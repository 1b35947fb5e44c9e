import { plainOperation } from "../../operations/operation.ts";
import { NOTES } from "./operations/notes.ts";
import { PANES } from "./operations/panes.ts";
import { WATCHES } from "./operations/watches.ts";
import { viewOverviews } from "./overview.ts";

export const OPERATIONS = [
  plainOperation({
    name: "get_fleet",
    route: "GET /fleet",
    forAgents: true,
    summary:
      "The enrolled panes with their questions, the watches, the notes and the operator's log",
    input: ({ requests }) => requests.nothing,
    output: ({ replies }) => replies.Fleets,
    run: async (app) => ({ fleets: await viewOverviews(app) }),
  }),
  ...PANES,
  ...WATCHES,
  ...NOTES,
];
