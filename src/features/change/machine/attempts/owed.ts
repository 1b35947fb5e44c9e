import type { Effect } from "../../../../kernel/effect.ts";
import { question } from "../../../../kernel/waits.ts";
import { agentTask } from "../../../../steps/agent-task.ts";
import type { Text } from "../../../../steps/context/prompt.ts";
import { agentTaskSpec, contextPlanFor } from "../agent-tasks.ts";
import { owed as owedByChange } from "../owed.ts";
import { type ChangeState, siteOf, workspaceOf } from "../state.ts";
import { DOCUMENTS } from "../survey.ts";
import { attemptsOf, factsOf, type OpenAttempt, stateOf } from "./attempt.ts";
import { CHOICE_FILE, crossTest, openAttempt, readChoice, takeAttempt } from "./contracts.ts";
import { keyFor, stepFor } from "./events.ts";
import { attemptNumbered } from "./evolve.ts";
import { describeAttempt, leaders, unbeaten } from "./ranking.ts";
import type { AttemptFacts } from "./state.ts";

export const OPENING = "setup";

export const AS_REVIEWER = { for: "review" } as const;

export function owed(state: ChangeState): readonly Effect[] {
  const { open, choosing, choice } = attemptsOf(state);
  const { underway } = state;
  if (open.length === 0 || underway?.work.do !== "attempts") return owedByChange(state);
  const workspaceFor = (it: OpenAttempt): ReturnType<typeof workspaceOf> =>
    workspaceOf(stateOf(state, it));

  // No agent starts until every folder is there to be hidden from it.
  const unopened = open.filter(({ ref }) => ref === null);
  if (unopened.length > 0)
    return unopened.map((it) =>
      openAttempt.owe(keyFor(it.number, OPENING), { workspace: workspaceFor(it) }),
    );
  if (choice) {
    const { snapshot: winner } = workspaceFor(attemptNumbered(state, choice.winner));
    const spec = { workspace: workspaceOf(state), winner, attempts: open.map(workspaceFor) };
    return [takeAttempt.owe(underway.key, spec)];
  }
  if (choosing?.step === "compare") return comparisons(state, choosing.key);
  if (choosing) return [tieBreak(state, choosing.key)];
  // A run that waits gives the reason of its first wait, and a question matters most.
  const asks = ({ own }: OpenAttempt): number => Number(own.blockedOn !== null);
  return open
    .toSorted((a, b) => asks(b) - asks(a))
    .flatMap((it) => owedByChange(stateOf(state, it)).map((own) => named(it.number, own)));
}

/** Several may ask at once, and a person answers each by the name of its step. */
function named(number: number, effect: Effect): Effect {
  const key = keyFor(number, effect.key);
  const name = stepFor(number, "apply");
  if (effect.kind === agentTask.kind)
    return agentTask.owe(key, { ...agentTask.spec(effect), name });
  if (effect.kind === question.kind)
    return question.owe(key, { ...question.spec(effect), step: name });
  return { ...effect, key };
}

export const measured = (state: ChangeState): AttemptFacts[] =>
  attemptsOf(state).open.map((it) => factsOf(state, it));

const commitOf = (state: ChangeState, number: number): string =>
  workspaceOf(stateOf(state, attemptNumbered(state, number))).snapshot.commit;

function comparisons(state: ChangeState, key: string): Effect[] {
  const rivals = leaders(measured(state)).map(({ number }) => ({
    number,
    commit: commitOf(state, number),
  }));
  return rivals.flatMap(({ number, commit }) => {
    const attempt = attemptNumbered(state, number);
    if (attempt.against) return [];
    return crossTest.owe(keyFor(number, key), {
      site: siteOf(stateOf(state, attempt)),
      checks: state.settings.checks,
      base: workspaceOf(state).base.commit,
      commit,
      others: rivals.filter((it) => it.number !== number),
    });
  });
}

/** The reviewer is not told which agent wrote which. */
function tieBreak(state: ChangeState, key: string): Effect {
  const tied = unbeaten(leaders(measured(state)));
  const { base, snapshot, documentsDir } = workspaceOf(state);
  const attempts = tied.map((it): Text => {
    const commit = commitOf(state, it.number);
    const diff = { diff: { from: base.commit, to: commit }, file: `attempt-${it.number}.diff` };
    const values = { number: String(it.number), commit, diff, measured: describeAttempt(it) };
    return { template: "choose-attempt", values };
  });
  const plan = snapshot.documents[DOCUMENTS.plan];
  const among = tied.map(({ number }) => number);
  const values = {
    ...{ attempts, plan: plan ? { blob: plan } : "" },
    ...{ file: `${documentsDir}/${CHOICE_FILE}`, numbers: among.join(", ") },
  };
  const recipe = contextPlanFor(state, AS_REVIEWER);
  const heard = { ...state, decided: state.decisions.length };
  const review = agentTaskSpec(heard, { key, brief: AS_REVIEWER, recipe });
  return agentTask.owe(key, {
    ...review,
    call: { ...review.call, step: "choose" },
    task: { template: "choose", values },
    blocks: undefined,
    clear: [CHOICE_FILE],
    inspector: { kind: readChoice.kind, spec: { among } },
  });
}
