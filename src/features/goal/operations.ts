import type { App } from "../../app/app.ts";
import { findRun } from "../../app/runs.ts";
import { InputError } from "../../kernel/errors.ts";
import { type Acted, standing } from "../../operations/acting.ts";
import { operation } from "../../operations/operation.ts";
import { starting } from "../../operations/start.ts";
import type { GoalCommand } from "./machine/commands.ts";
import { storePlan } from "./plan.ts";
import { GOAL, goalState } from "./record.ts";
import { type GoalRequest, startGoal } from "./start.ts";

export const PLAN_GOAL = starting(GOAL, {
  name: "plan_goal",
  summary: "Have a large goal cut into changes for the queue. The plan then waits to be accepted",
  input: ({ requests }) => requests.goal,
  run: (app, request: GoalRequest) => startGoal(app, request),
  inputOf: (request, _app, once) => ({ ...request, id: once?.id }),
});

interface Edit {
  readonly id: string;
  readonly key: string;
  readonly changes: unknown;
}

export const EDIT_PLAN = operation({
  name: "edit_plan",
  route: "POST /runs/{id}/plan",
  summary: "Replace the changes of a goal's plan. It then waits to be accepted as before",
  input: ({ requests, ofRun }) => requests.plan.extend(ofRun),
  output: ({ replies }) => replies.Standing,
  async run(app: App, { id: prefix, key, changes }: Edit): Promise<Acted> {
    const id = await findRun(app, prefix);
    const { repos } = goalState(await app.engine.view(id)).params;
    const plan = await storePlan(app.world, repos, { changes });
    if (typeof plan === "string")
      throw new InputError("invalid_plan", `The plan is as it was. ${plan}`);
    const command: GoalCommand = { type: "edit", plan, key };
    await app.engine.send(id, command);
    return { id };
  },
  reply: standing,
});

export const OPERATIONS = [PLAN_GOAL, EDIT_PLAN];
