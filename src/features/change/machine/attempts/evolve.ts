import { invariant } from "../../../../kernel/errors.ts";
import type { Inspection } from "../../../../steps/agent-task.ts";
import { byPerson, withDecision } from "../../../../steps/decisions.ts";
import type { Snapshot } from "../../../../steps/workspace.ts";
import { decisionIn } from "../decisions.ts";
import type { ChangeEvent } from "../events.ts";
import { evolve as evolveChange } from "../evolve.ts";
import type { ChangeState, OwnState } from "../state.ts";
import {
  agentsOf,
  attemptsOf,
  factsOf,
  newAttempt,
  type OpenAttempt,
  ownPart,
  stateOf,
} from "./attempt.ts";
import { type AttemptsEvent, splitKey } from "./events.ts";
import type { AttemptFacts, Attempts, Preference } from "./state.ts";

export function evolve(state: ChangeState, event: AttemptsEvent): ChangeState {
  if ("attempt" in event && event.type.startsWith("step.")) return state;
  const { open, closed, choosing } = attemptsOf(state);
  switch (event.type) {
    case "attempts.began":
      return having(state, { open: event.numbers.map((it) => newAttempt(state, it)) });
    case "attempt.opened":
      return altered(state, event.number, { ref: event.ref });
    case "attempt.advanced":
      return advanced(state, event.number, event.event);
    case "attempts.choosing": {
      // With no step, the attempts are at work again, and what was measured is of their old code.
      const kept = event.choosing ? open : open.map((it) => ({ ...it, against: null }));
      return having(state, { open: kept, choosing: event.choosing, preferred: null });
    }
    case "attempt.compared":
      return altered(state, event.number, { against: event.against });
    case "attempt.chosen":
      return having(state, { choice: event.choice, choosing: null });
    case "attempt.taken":
      return taken(state, event.snapshot);
    case "attempts.closed": {
      const ended = open.map((it): AttemptFacts => {
        const facts = factsOf(state, it);
        return facts.outcome === "unfinished" ? { ...facts, outcome: "dropped" } : facts;
      });
      const choice = state.attempts?.isTaken ? state.attempts.choice : null;
      return having(state, { open: [], closed: [...closed, ...ended], choosing: null, choice });
    }
    default:
      break;
  }
  if (!("path" in event) || open.length === 0) return evolveChange(state, event);
  if (event.path !== choosing?.key) {
    const owner = splitKey(event.path);
    invariant(owner, `${event.path} is no attempt's`);
    return advanced(state, owner.number, event);
  }
  if (event.type !== "turn.inspected") return state;
  const { facts } = event.inspection as Inspection;
  return having(state, { preferred: facts as Preference | null });
}

function having(state: ChangeState, more: Partial<Attempts<OwnState>>): ChangeState {
  return { ...state, attempts: { ...attemptsOf(state), ...more } };
}

function altered(state: ChangeState, number: number, more: Partial<OpenAttempt>): ChangeState {
  const open = attemptsOf(state).open.map((it) => (it.number === number ? { ...it, ...more } : it));
  return having(state, { open });
}

export function attemptNumbered(state: ChangeState, number: number | undefined): OpenAttempt {
  const attempt = attemptsOf(state).open.find((it) => it.number === number);
  invariant(attempt, `attempt ${number} is not open`);
  return attempt;
}

/** An answer to one attempt steers the others, so that all are held to the same words. */
function advanced(state: ChangeState, number: number, event: ChangeEvent): ChangeState {
  const before = stateOf(state, attemptNumbered(state, number));
  const next = altered(state, number, { own: ownPart(evolveChange(before, event)) });
  const said = decisionIn(before, event);
  if (!said || !byPerson(said) || event.type === "steering.given") return next;
  const open = attemptsOf(next).open.map((it): OpenAttempt => {
    if (it.number === number) return it;
    const { decisions, blockedOn, steering } = it.own;
    // One that waits with a question of its own is about to hear from the person anyway.
    const due = blockedOn ? steering : "due";
    return { ...it, own: { ...it.own, decisions: withDecision(decisions, said), steering: due } };
  });
  return having({ ...next, decisions: withDecision(state.decisions, said) }, { open });
}

/** The change goes on from where the winner stands, but with none of its proof. */
function taken(state: ChangeState, snapshot: Snapshot): ChangeState {
  const { number, own } = attemptNumbered(state, attemptsOf(state).choice?.winner);
  const { facts, title, duty, repairs, steering, decisions, meanwhile, lessons } = own;
  return having(
    {
      ...{ ...state, facts, title, duty, repairs, steering, decisions, meanwhile, lessons },
      ...{ snapshot, drift: "nobody", proof: null },
      params: { ...state.params, agents: agentsOf(state, number) },
    },
    { isTaken: true },
  );
}
