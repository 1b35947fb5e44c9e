import { Draft, type Machine } from "../../kernel/machine.ts";
import { mount } from "../../kernel/mount.ts";
import { errandStep } from "../../steps/errand.ts";
import { addTurn, type Spend } from "../../steps/usage.ts";
import { type ChangeCommand, decideCommand } from "./commands.ts";
import { CHANGE_EVENTS, type ChangeEvent } from "./events.ts";
import { begin, evolve } from "./evolve.ts";
import { move } from "./next.ts";
import { owed } from "./owed.ts";
import { decideResult } from "./results.ts";
import { proceed } from "./sequencer.ts";
import { currentStage, type Progress, type Stage } from "./stages.ts";
import type { ChangeParams, ChangeState, Lane } from "./state.ts";

export type ChangeOutline = {
  readonly title: string;
  readonly repo: string;
  readonly branch: string;
  readonly worktree: string;
  readonly stage: Stage | null;
  readonly lane: Lane | null;
  readonly progress: Progress;
  readonly spend: Spend;
};

function outline(state: ChangeState): ChangeOutline {
  const { params, facts, progress, lane, spend, spending } = state;
  const { repo, branch, worktree } = params.site;
  return {
    title: facts.intake?.title ?? params.title,
    repo: repo.gitDir,
    branch,
    worktree,
    stage: currentStage(progress),
    lane,
    progress,
    spend: spending ? addTurn(spend, spending) : spend,
  };
}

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
