import * as requests from "../../client/requests.ts";
import { startingTool } from "../../server/operations/start.ts";

export const OPERATIONS = [
  startingTool("generate", {
    name: "generate_project",
    summary: "Generate a new project from a description or a schema",
    input: requests.generation,
  }),
];
