import { invariant } from "../../../../kernel/errors.ts";
import {
  Draft,
  type EffectInput,
  type Input,
  isRefusal,
  type Machine,
} from "../../../../kernel/machine.ts";
import { agentTask } from "../../../../steps/agent-task.ts";
import { outgrow } from "../agent-task-results.ts";
import type { ChangeCommand } from "../commands.ts";
import type { ChangeDraft, ChangeEvent } from "../events.ts";
import { evolve as evolveChange } from "../evolve.ts";
import { timed } from "../history.ts";
import { decideResult } from "../results.ts";
import { endWork, proceed } from "../sequencer.ts";
import type { ChangeParams, ChangeState, Todo } from "../state.ts";
import { steer } from "../steer.ts";
import { fail } from "../todos.ts";
import { attemptsOf, factsOf, hasEnded, stateOf } from "./attempt.ts";
import { afterComparison, afterTieBreak, beginChoosing, stopChoosing } from "./choosing.ts";
import { crossTest, openAttempt, takeAttempt } from "./contracts.ts";
import {
  ATTEMPTS_EVENTS,
  type AttemptsDraft,
  type AttemptsEvent,
  recorded,
  shown,
  splitKey,
} from "./events.ts";
import { attemptNumbered, evolve } from "./evolve.ts";
import { measured, OPENING, owed } from "./owed.ts";
import { authorOf, leaders } from "./ranking.ts";

/**
 * Carries out a change's `attempts` work. Each attempt is the change's own machine over a copy of its
 * state, so retries, repairs, questions and steering are as they are for one author.
 */
export function withAttempts(
  change: Machine<ChangeState, ChangeEvent, ChangeParams, ChangeCommand>,
): Machine<ChangeState, AttemptsEvent, ChangeParams, ChangeCommand> {
  return {
    ...change,
    events: { ...change.events, ...ATTEMPTS_EVENTS },
    evolve,
    owed,
    decide(state, input) {
      if (!state.params.attempts) return change.decide(state, input);
      const draft = new Draft(state, evolve);
      if ("key" in input && attemptsOf(state).open.length > 0) {
        if (input.type === "result") absorb(draft, input);
      } else {
        const events = change.decide(state, input);
        if (isRefusal(events)) return events;
        draft.add(...events);
        passOn(draft, input, state.underway?.key);
      }
      carryOn(draft);
      return timed(state, draft.events, input.at);
    },
  };
}

function inChange(draft: AttemptsDraft, act: (own: ChangeDraft) => void): void {
  const own = new Draft(draft.state, evolveChange);
  act(own);
  draft.add(...own.events);
}

function inAttempt(draft: AttemptsDraft, number: number, act: (own: ChangeDraft) => void): void {
  const own = new Draft(stateOf(draft.state, attemptNumbered(draft.state, number)), evolveChange);
  act(own);
  draft.add(...recorded(number, own.events));
}

function absorb(draft: AttemptsDraft, input: EffectInput): void {
  const { choosing, choice } = attemptsOf(draft.state);
  if (choice) return take(draft, input);
  if (input.key === choosing?.key) return afterTieBreak(draft, agentTask.result(input));
  const owner = splitKey(input.key);
  invariant(owner, `${input.key} is not under way`);
  const { number, key } = owner;
  if (key === OPENING) {
    const summary = authorOf(factsOf(draft.state, attemptNumbered(draft.state, number)));
    draft.add({ type: "attempt.opened", number, ref: openAttempt.result(input) });
    endOpening(draft, number, "succeeded", summary);
  } else if (choosing) {
    draft.add({ type: "attempt.compared", number, against: crossTest.result(input) });
    afterComparison(draft);
  } else inAttempt(draft, number, (own) => decideResult(own, { ...input, key }));
}

function endOpening(draft: AttemptsDraft, number: number, outcome: string, summary: string): void {
  draft.add(shown(number, { type: "step.ended", key: OPENING, name: OPENING, outcome, summary }));
}

/** What a command means for the attempts. `before` is the key of the work that it found under way. */
function passOn(draft: AttemptsDraft, input: Input<ChangeCommand>, before?: string): void {
  const { open } = attemptsOf(draft.state);
  if (input.type !== "command" || open.length === 0) return;
  if (draft.state.underway?.key !== before) return drop(draft);
  const { command } = input;
  if (command.type === "steer")
    for (const { number } of open) inAttempt(draft, number, (own) => steer(own, command));
}

function drop(draft: AttemptsDraft): void {
  const summary = "the change went on without it";
  stopChoosing(draft, summary);
  for (const attempt of attemptsOf(draft.state).open) {
    const { number, ref } = attempt;
    if (ref === null) endOpening(draft, number, "cancelled", summary);
    if (!hasEnded(attempt)) inAttempt(draft, number, (own) => endWork(own, "cancelled", summary));
  }
  draft.add({ type: "attempts.closed" });
}

/** Begins whatever is now due: the attempts, the next work of each, or the choice among them. */
function carryOn(draft: AttemptsDraft): void {
  if (draft.state.underway?.work.do !== "attempts") return;
  const { open, choice } = attemptsOf(draft.state);
  if (open.length === 0) return begin(draft);
  if (choice || open.some(({ ref }) => ref === null)) return;
  for (const attempt of open) {
    const { ending, underway, steering, facts } = attempt.own;
    const hearsMore = hasEnded(attempt) && steering === "due" && !facts.tooBig;
    if (ending || (underway && !hearsMore)) continue;
    stopChoosing(draft, "you had something to add");
    inAttempt(draft, attempt.number, (own) => {
      endWork(own, "succeeded", "");
      proceed(own, []);
    });
  }
  const now = attemptsOf(draft.state);
  if (now.choosing || !now.open.every(hasEnded)) return;
  const [best] = leaders(measured(draft.state));
  if (best?.outcome !== "too_big") return beginChoosing(draft);
  // They are all made again, once the job has its plan.
  draft.add({ type: "attempts.closed" });
  goOn(draft, (own) => outgrow(own, best.summary));
  carryOn(draft);
}

function begin(draft: AttemptsDraft): void {
  const { length } = attemptsOf(draft.state).closed;
  const count = draft.state.params.attempts?.count ?? 0;
  const numbers = Array.from({ length: count }, (_, index) => length + index + 1);
  draft.add({ type: "attempts.began", numbers });
  for (const number of numbers)
    draft.add(shown(number, { type: "step.began", key: OPENING, name: OPENING, visit: 1 }));
}

function take(draft: AttemptsDraft, input: EffectInput): void {
  const { choice } = attemptsOf(draft.state);
  invariant(choice, "an attempt is chosen before it is taken");
  const reason = attemptNumbered(draft.state, choice.winner).own.ending?.reason;
  const step = { key: input.key, name: "winner" };
  const outcome = reason ? "failed" : "succeeded";
  const summary = `${choice.why} Its files are now in the change's own worktree.`;
  draft.add(
    { type: "attempt.taken", snapshot: takeAttempt.result(input) },
    { type: "attempts.closed" },
    { type: "step.began", ...step, visit: 1 },
    { type: "step.ended", ...step, outcome, summary },
  );
  goOn(draft, (own) => {
    own.add({ type: "work.ended" });
    return reason ? fail(own, { ...reason, message: `${choice.why}\n${reason.message}` }, []) : [];
  });
}

/** `finish` ends the change's `attempts` work, and gives what must come before the rest. */
function goOn(draft: AttemptsDraft, finish: (own: ChangeDraft) => Todo[]): void {
  const rest = draft.state.underway?.rest ?? [];
  inChange(draft, (own) => proceed(own, [...finish(own), ...rest]));
}
