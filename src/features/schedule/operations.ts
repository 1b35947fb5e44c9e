import { at, operation, plainOperation } from "../../operations/operation.ts";
import { type Addition, addSchedule } from "./add.ts";
import { tellSchedules } from "./store.ts";
import { viewSchedules } from "./view.ts";

export const LIST_SCHEDULES = plainOperation({
  name: "list_schedules",
  route: "GET /schedules",
  summary: "The recurring requests, with their next times and why any was passed over",
  input: ({ requests }) => requests.nothing,
  output: ({ replies }) => replies.Schedules,
  run: (app) => viewSchedules(app),
});

export const ADD_SCHEDULE = operation({
  name: "add_schedule",
  route: "POST /schedules/add",
  summary: "Have the operator start a change for one request at each time of a cron line",
  input: ({ requests }) => requests.scheduleAdd,
  output: ({ replies }) => replies.Schedules,
  caution: async (app, { repo, cron, text, check }) =>
    `This has agents start work in ${at(app, repo).cwd}, unasked, at each time of "${cron}"${check ? `, and check it with \`${check}\`` : ""}: ${text}`,
  run: (app, { repo, ...addition }: Addition & { repo?: string }) =>
    addSchedule(at(app, repo), addition),
  async reply({ app, perform }, request) {
    await perform(request);
    return viewSchedules(app);
  },
});

export const REMOVE_SCHEDULE = plainOperation({
  name: "remove_schedule",
  route: "POST /schedules/remove",
  summary: "Remove a schedule. Its changes go on",
  input: ({ requests }) => requests.schedule,
  output: ({ replies }) => replies.Schedules,
  destructive: true,
  caution: async (_, { name }) => `This removes the schedule ${name}, with its request.`,
  async run(app, { name }) {
    await tellSchedules(app, { type: "remove", name });
    return viewSchedules(app);
  },
});

export const OPERATIONS = [LIST_SCHEDULES, ADD_SCHEDULE, REMOVE_SCHEDULE];
