import { noted } from "../../../kernel/common-events.ts";
import { Draft, type Machine } from "../../../kernel/machine.ts";
import { withAgentTasks } from "../../../steps/with-agent-tasks.ts";
import { withAttempts } from "./attempts/machine.ts";
import { type ChangeCommand, decideCommand } from "./commands.ts";
import { CHANGE_EVENTS, type ChangeDraft, type ChangeEvent } from "./events.ts";
import { begin, evolve } from "./evolve.ts";
import { timed } from "./history.ts";
import { leftInQueue } from "./merge-queue.ts";
import { outline } from "./outline.ts";
import { owed } from "./owed.ts";
import { decideResult } from "./results.ts";
import { proceed } from "./sequencer.ts";
import type { ChangeParams, ChangeState } from "./state.ts";
import { AWAITS_TURN, move } from "./todos.ts";
import { upgrade } from "./upgrade.ts";

export const change: Machine<ChangeState, ChangeEvent, ChangeParams, ChangeCommand> = {
  kind: "change",
  format: 2,
  upgrade,
  events: CHANGE_EVENTS,
  begin,
  evolve,
  owed,
  outline,
  ending: (state) => state.ending,
  despitePause: leftInQueue,
  decide(state, input) {
    const draft = new Draft(state, evolve);
    const refusal = input.type === "command" && decideCommand(draft, input.command);
    if (refusal) return refusal;
    if (input.type === "result") decideResult(draft, input);
    if (input.type === "start") start(draft);
    return timed(state, draft.events, input.at);
  },
};

function start(draft: ChangeDraft): void {
  const { hooks, adoption, notes, lane } = draft.state.params;
  draft.add(...notes.map(({ code, message }) => noted(code, message)));
  if (lane === "quick") draft.add({ type: "lane.chosen", lane, by: "flag", tasks: null });
  if (adoption?.progress) draft.add({ type: "progress.adopted", progress: adoption.progress });
  // Intake is active from the start, unless a hook must pass first. That needs the worktree.
  const first = adoption?.progress || hooks["intake.pre"] ? [] : [move("start", "intake")];
  proceed(draft, draft.state.settings.queued ? [AWAITS_TURN, ...first] : first);
}

/** One change through six stages, in the quick, the light or the full lane. */
export const changeMachine = withAgentTasks(withAttempts(change));
