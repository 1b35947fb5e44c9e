import * as requests from "../../client/requests.ts";
import { startingTool } from "../../server/operations/start.ts";

export const OPERATIONS = [
  startingTool("workflow", {
    name: "run_workflow",
    summary: "Run a DOT workflow of the repository",
    input: requests.workflow,
  }),
];
