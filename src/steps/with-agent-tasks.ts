import type { Command, Event, Machine } from "../kernel/machine.ts";
import { type Mounted, mount, type WithSteps } from "../kernel/mount.ts";
import { type AgentTaskEvent, agentTaskStep } from "./agent-task.ts";
import { addTurn, NO_SPEND, NO_USAGE, type Spend, type Usage } from "./usage.ts";

interface Tally {
  readonly spent: Spend;
  /** What each agent task's turn in flight has used so far. */
  readonly spending: Readonly<Record<string, Usage>>;
}

/** Gives a machine agent tasks to owe, and adds what their turns have used to its outline. */
export function withAgentTasks<State, E extends Event, Params, C extends Command>(
  parent: Machine<State, E, Params, C>,
): Machine<WithSteps<State> & Tally, E, Params, C> {
  const mounted = mount(parent, [agentTaskStep]);
  return {
    ...mounted,
    begin: (params, run) => ({ ...mounted.begin(params, run), spent: NO_SPEND, spending: {} }),
    evolve(state, event) {
      const { own, steps } = mounted.evolve(state, event);
      let { spent } = state;
      const spending: Record<string, Usage> = {};
      const turn = event as Event as Mounted<AgentTaskEvent>;
      for (const [path, usage] of Object.entries(state.spending)) {
        // A turn that was dropped midway has still been paid for.
        if (Object.hasOwn(steps, path)) spending[path] = usage;
        else spent = addTurn(spent, usage);
      }
      if (turn.type === "turn.began") spending[turn.path] = NO_USAGE;
      else if (turn.type === "turn.progressed") spending[turn.path] = turn.usage;
      else if (turn.type === "turn.ended") {
        delete spending[turn.path];
        spent = addTurn(spent, turn.usage);
      }
      return { own, steps, spent, spending };
    },
    outline: (state) => ({
      ...mounted.outline(state),
      spend: Object.values(state.spending).reduce(addTurn, state.spent),
    }),
  };
}
