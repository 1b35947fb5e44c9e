import { decideRun } from "../../src/kernel/decide-run.ts";
import { intended, summarize } from "../../src/kernel/run.ts";
import { acceptedActions, usualOffers } from "../../src/steps/actions.ts";

const GIVING_UP = ["cancel", "reject", "pause"];

/**
 * Says what is wrong if a run that nobody attends waits with no clock, no question and no offered
 * action that moves it. Giving up is no way on.
 */
export function deadEnd(machine, run, offersOf = (_state, situation) => usualOffers(situation)) {
  const summary = summarize(machine, run);
  const asks = intended(machine, run).some(({ kind }) => kind === "question");
  if (summary.status !== "waiting" || asks || summary.wakesAt) return null;
  const offers = offersOf(run.state.own ?? run.state, { summary, attended: false, asks });
  const actions = acceptedActions(machine, run, offers, 0);
  const moves = (name) =>
    decideRun(machine, run, { type: "command", at: 0, command: offers[name] }).length > 0;
  if (actions.some((name) => !GIVING_UP.includes(name) && moves(name))) return null;
  return `It waits with ${summary.reason?.code}, and offers only [${actions}].`;
}
