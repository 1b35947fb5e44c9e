import * as requests from "../../client/requests.ts";
import { startingTool } from "../../server/operations/start.ts";

export const OPERATIONS = [
  startingTool("loop", {
    name: "start_loop",
    summary: "Start a loop: verified rounds toward a long goal, until its commands pass",
    input: requests.loop,
  }),
];
