import { Draft, type Machine } from "../../kernel/machine.ts";
import { mount } from "../../kernel/mount.ts";
import { errandStep } from "../../steps/errand.ts";
import { type ChangeCommand, decideCommand } from "./commands.ts";
import { CHANGE_EVENTS, type ChangeEvent } from "./events.ts";
import { begin, evolve } from "./evolve.ts";
import { move } from "./next.ts";
import { outline } from "./outline.ts";
import { owed } from "./owed.ts";
import { decideResult } from "./results.ts";
import { proceed } from "./sequencer.ts";
import type { ChangeParams, ChangeState } from "./state.ts";

const change: Machine<ChangeState, ChangeEvent, ChangeParams, ChangeCommand> = {
  kind: "change",
  format: 1,
  events: CHANGE_EVENTS,
  begin,
  evolve,
  owed,
  outline,
  ending: (state) => state.ending,
  decide(state, input) {
    const draft = new Draft(state, evolve);
    if (input.type === "command") return decideCommand(draft, input.command) ?? draft.events;
    if (input.type === "result") decideResult(draft, input);
    // Intake is active from the start, unless a hook must pass first. That needs the worktree.
    if (input.type === "start") {
      proceed(draft, state.params.hooks["intake.pre"] ? [] : [move("start", "intake")]);
    }
    return draft.events;
  },
};

/** One change through six stages, in the light or the full lane. */
export const changeMachine = mount(change, [errandStep]);
