import { Draft, type Machine } from "../../../kernel/machine.ts";
import { withAgentTasks } from "../../../steps/with-agent-tasks.ts";
import { decideCommand, type GoalCommand } from "./commands.ts";
import { begin, evolve, GOAL_EVENTS, type GoalEvent } from "./events.ts";
import { outline } from "./outline.ts";
import { owed } from "./owed.ts";
import { decideResult } from "./results.ts";
import type { GoalParams, GoalState } from "./state.ts";
import { beginPlanning } from "./work.ts";

const goal: Machine<GoalState, GoalEvent, GoalParams, GoalCommand> = {
  kind: "goal",
  format: 1,
  events: GOAL_EVENTS,
  begin,
  evolve,
  owed,
  outline,
  ending: (state) => state.ending,
  decide(state, input) {
    const draft = new Draft(state, evolve);
    const refusal = input.type === "command" && decideCommand(draft, input.command);
    if (refusal) return refusal;
    if (input.type === "start") beginPlanning(draft);
    if (input.type === "result") decideResult(draft, input);
    return draft.events;
  },
};

/** Has a goal cut into changes, puts them on the queue, and checks them together once they have shipped. */
export const goalMachine = withAgentTasks(goal);
