import { noted } from "../../../kernel/common-events.ts";
import { Draft, type Machine, type Refusal, refuse } from "../../../kernel/machine.ts";
import { withAgentTasks } from "../../../steps/with-agent-tasks.ts";
import { withShipStep } from "../../change/machine/ship-step.ts";
import { pauseOf, SUPERVISOR } from "./definition.ts";
import { LOOP_EVENTS, type LoopDraft, type LoopEvent } from "./events.ts";
import { begin, evolve } from "./evolve.ts";
import { finished } from "./finished.ts";
import { outline } from "./outline.ts";
import { owed } from "./owed.ts";
import { correctRows, type Resume, type Steer, steer } from "./owner.ts";
import { decideResult } from "./results.ts";
import { proceed } from "./schedule.ts";
import { hasNode, type LoopParams, type LoopState, nodeOf } from "./state.ts";
import { upgrade } from "./upgrade.ts";

function decideCommand(draft: LoopDraft, command: Steer | Resume): Refusal | null {
  if (command.type === "steer") return steer(draft, command);
  if (command.type === "resume") return correctRows(draft, command.rows ?? {});
  return refuse(
    "unknown_command",
    "A loop can be steered, answered, paused, resumed or cancelled.",
  );
}

const loop: Machine<LoopState, LoopEvent, LoopParams, Steer | Resume> = {
  kind: "loop",
  format: 2,
  upgrade,
  events: LOOP_EVENTS,
  begin,
  evolve,
  owed,
  outline,
  ending: (state) => state.ending,
  decide(state, input) {
    const draft = new Draft(state, evolve);
    if (input.type === "start") {
      draft.add(...state.params.notes.map(({ code, message }) => noted(code, message)));
      if (hasNode(state, SUPERVISOR)) {
        const dueAt = input.at + pauseOf(nodeOf(state, SUPERVISOR));
        draft.add({ type: "node.moved", node: SUPERVISOR, changes: { dueAt } });
      }
    } else if (input.type === "command") {
      const { command } = input;
      if (command.type === "resume" && !command.rows) return [];
      const refusal = decideCommand(draft, command);
      if (refusal) return refusal;
    } else if (input.type === "result") decideResult(draft, input);
    proceed(draft, input.at);
    return draft.events;
  },
};

/** An executor, a supervisor and scouts on one long goal, over typed edges. */
export const loopMachine = withAgentTasks(withShipStep(loop, { ended: "loop.ended", finished }));
