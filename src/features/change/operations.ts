import { plainOperation } from "../../operations/operation.ts";
import { viewCharts } from "./charts.ts";
import { ADD_LESSON, DROP_LESSON, KEEP_LESSON, LIST_LESSONS } from "./operations/lessons.ts";
import { CONTINUE_CHANGE, FINISH_STAGE, PUSH_CHANGE } from "./operations/onward.ts";
import { START_CHANGE } from "./operations/start.ts";
import {
  ACCEPT_CHANGE,
  MERGE_CHANGE,
  REJECT_CHANGE,
  REVISE_CHANGE,
} from "./operations/verdicts.ts";

export const OPERATIONS = [
  START_CHANGE,
  plainOperation({
    name: "get_stats",
    route: "GET /stats",
    forAgents: true,
    summary: "Rework by plan size, the lanes compared, and spend by day and account",
    input: ({ requests }) => requests.stats,
    output: ({ replies }) => replies.Stats,
    run: async (app, { repo }) => viewCharts(app, await app.index.read(), repo),
  }),
  ACCEPT_CHANGE,
  REVISE_CHANGE,
  REJECT_CHANGE,
  MERGE_CHANGE,
  PUSH_CHANGE,
  CONTINUE_CHANGE,
  FINISH_STAGE,
  LIST_LESSONS,
  ADD_LESSON,
  KEEP_LESSON,
  DROP_LESSON,
];
