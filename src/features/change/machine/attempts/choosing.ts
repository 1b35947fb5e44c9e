import { invariant } from "../../../../kernel/errors.ts";
import { count } from "../../../../kernel/text.ts";
import { agentDetail } from "../../../../steps/agent.ts";
import type { AgentTaskOutcome } from "../../../../steps/agent-task.ts";
import { agentFor, contextPlanFor } from "../agent-tasks.ts";
import { attemptsOf } from "./attempt.ts";
import type { AttemptsDraft } from "./events.ts";
import { attemptNumbered } from "./evolve.ts";
import { AS_REVIEWER, measured } from "./owed.ts";
import {
  byMeasurement,
  byVerdict,
  hasPassed,
  leaders,
  numbersOf,
  unbeaten,
  withoutReviewer,
} from "./ranking.ts";
import type { AttemptFacts, Choice } from "./state.ts";

// From the end of the last attempt to the choice of one: verdicts, then measurement, then a reviewer.

export function beginChoosing(draft: AttemptsDraft): void {
  const all = measured(draft.state);
  const best = leaders(all);
  const hasWritten = (it: AttemptFacts): boolean => treeOf(draft, it) !== draft.state.startTree;
  const first = best.find(hasWritten) ?? best[0];
  invariant(first, "there are attempts to choose among");
  if (best.length === 1 || !hasPassed(first)) choose(draft, byVerdict(first, all));
  else if (draft.state.settings.checks.length === 0 || areAlike(draft, best)) breakTie(draft);
  else beginStep(draft, "compare");
}

export function afterComparison(draft: AttemptsDraft): void {
  const rivals = leaders(measured(draft.state));
  if (rivals.some(({ number }) => !attemptNumbered(draft.state, number).against)) return;
  const fared = rivals.flatMap(({ against }) => against);
  const total = (what: "passed" | "failed" | "unfit"): number =>
    fared.reduce((sum, it) => sum + it[what], 0);
  const unfit = total("unfit") > 0 ? `, ${total("unfit")} did not fit` : "";
  const figures = `${count(total("passed"), "test")} passed, ${total("failed")} failed${unfit}`;
  const hasRun = total("passed") + total("failed") + total("unfit") > 0;
  const summary = hasRun ? `under each other's tests: ${figures}` : "have no new tests";
  endStep(draft, "succeeded", `${numbersOf(rivals)} ${summary}`);
  breakTie(draft);
}

function breakTie(draft: AttemptsDraft): void {
  const all = measured(draft.state);
  const tied = unbeaten(leaders(all));
  const [first] = tied;
  invariant(first, "some attempt is unbeaten");
  if (tied.length === 1) choose(draft, byMeasurement(first, all));
  else if (areAlike(draft, tied)) choose(draft, withoutReviewer(tied, "wrote the same code"));
  else beginStep(draft, "choose");
}

/** Each of them has passed, so a reviewer that gives no answer need not stop the change. */
export function afterTieBreak(draft: AttemptsDraft, outcome: AgentTaskOutcome): void {
  const tied = unbeaten(leaders(measured(draft.state)));
  const { preferred } = attemptsOf(draft.state);
  if (!outcome.succeeded || !preferred) {
    endStep(
      draft,
      "failed",
      outcome.succeeded ? "" : (outcome.reason.message.split("\n")[0] ?? ""),
    );
    choose(draft, withoutReviewer(tied, "went to a reviewer, who gave no answer"));
    return;
  }
  const { winner, reason } = preferred;
  endStep(draft, "succeeded", `attempt ${winner}`);
  const why = `Attempt ${winner} won by a reviewer's choice, as measurement did not decide between ${numbersOf(tied)}. ${reason}`;
  choose(draft, { winner, by: "reviewer", why });
}

const choose = (draft: AttemptsDraft, choice: Choice): void =>
  draft.add({ type: "attempt.chosen", choice });

const treeOf = ({ state }: AttemptsDraft, { number }: AttemptFacts): string | undefined =>
  attemptNumbered(state, number).own.snapshot?.tree;

const areAlike = (draft: AttemptsDraft, attempts: readonly AttemptFacts[]): boolean =>
  new Set(attempts.map((it) => treeOf(draft, it))).size === 1;

function beginStep(draft: AttemptsDraft, step: "compare" | "choose"): void {
  const { state } = draft;
  const visit = (state.visits[step] ?? 0) + 1;
  const key = `${state.serial}-${step}-${visit}`;
  const detail = step === "choose" && {
    purpose: step,
    ...agentDetail(agentFor(state, AS_REVIEWER)),
    context: contextPlanFor(state, AS_REVIEWER).record,
  };
  draft.add(
    { type: "attempts.choosing", choosing: { step, key } },
    { type: "step.began", key, name: step, visit, ...(detail && { detail }) },
  );
}

function endStep(draft: AttemptsDraft, outcome: string, summary: string): void {
  const { choosing } = attemptsOf(draft.state);
  if (choosing)
    draft.add({ type: "step.ended", key: choosing.key, name: choosing.step, outcome, summary });
}

export function stopChoosing(draft: AttemptsDraft, summary: string): void {
  if (!attemptsOf(draft.state).choosing) return;
  endStep(draft, "cancelled", summary);
  draft.add({ type: "attempts.choosing", choosing: null });
}
