import { invariant } from "../../../../kernel/errors.ts";
import { clip } from "../../../../kernel/text.ts";
import { countFindings, describeProof } from "../../../../steps/proof.ts";
import type { Account } from "../../../../steps/ship.ts";
import { INHERITED } from "../../../../steps/starting-point.ts";
import { agentFor } from "../agent-tasks.ts";
import { type Agents, type ChangeState, type OwnState, workspaceOf } from "../state.ts";
import { saysNoChange } from "./due.ts";
import { authorOf, describeAttempt } from "./ranking.ts";
import type { Attempt, AttemptFacts, Attempts, AttemptsFacts } from "./state.ts";

// An attempt is the change itself, carried on through apply in a worktree of its own.

export type OpenAttempt = Attempt<OwnState>;

const NONE: Attempts<OwnState> = {
  ...{ open: [], closed: [] },
  ...{ choosing: null, preferred: null, choice: null },
};

export const attemptsOf = (state: ChangeState): Attempts<OwnState> => state.attempts ?? NONE;

export function ownPart({ params: _p, settings: _s, attempts: _a, ...own }: ChangeState): OwnState {
  return own;
}

/** No conversation is shared, since each would hear the others' turns. Only the winner is shown its gaps. */
export function newAttempt(state: ChangeState, number: number): OpenAttempt {
  const own: OwnState = {
    ...ownPart(state),
    ...{ isAttempt: true, underway: null, visits: {}, history: [], gapsShown: { answer: null } },
    memory: { ...state.memory, threads: {} },
  };
  return { number, own, ref: null, against: null };
}

/** The change's agents, with an attempt's own as the author. */
export function agentsOf({ params }: ChangeState, number: number): Agents | null {
  const { count = 1, agents = [] } = params.attempts ?? {};
  const author = agents[((number - 1) % count) % agents.length];
  return author && params.agents
    ? { ...params.agents, default: author, doing: author }
    : params.agents;
}

/** The state that the change's machine is given for an attempt. Hooks run for the change alone. */
export function stateOf(state: ChangeState, { number, own }: OpenAttempt): ChangeState {
  const { attempts: _asked, ...params } = state.params;
  const foldersOf = (it: number): { worktree: string; documentsDir: string } => ({
    worktree: `${params.site.worktree}-attempt-${it}`,
    documentsDir: `${params.site.documentsDir}-attempt-${it}`,
  });
  const apart = attemptsOf(state)
    .open.filter((it) => it.number !== number)
    .flatMap((it) => Object.values(foldersOf(it.number)));
  const site = { ...params.site, ...foldersOf(number), offshoot: `attempt-${number}`, apart };
  return {
    ...own,
    settings: state.settings,
    params: { ...params, site, agents: agentsOf(state, number), hooks: {}, folder: null },
  };
}

export const hasEnded = ({ own }: OpenAttempt): boolean =>
  own.ending !== null || own.underway?.work.do === "attempts";

export function factsOf(change: ChangeState, attempt: OpenAttempt): AttemptFacts {
  const state = stateOf(change, attempt);
  const { provider, model } = agentFor(state, { for: "apply" });
  const { outcome, summary } = hasEnded(attempt)
    ? endOf(state)
    : ({ outcome: "unfinished", summary: "" } as const);
  const proof = outcome === state.proof?.verdict && outcome !== "failed" ? state.proof : null;
  return {
    ...{ number: attempt.number, provider, model, outcome, summary: clip(summary, 300) },
    findings: countFindings(proof?.findings?.filter(({ code }) => code !== INHERITED)),
    strength: proof?.strength?.grade ?? null,
    missed: proof?.strength?.missed ?? 0,
    against: attempt.against ?? [],
    ref: attempt.ref,
    base: workspaceOf(state).base.commit,
  };
}

function endOf(state: ChangeState): Pick<AttemptFacts, "outcome" | "summary"> {
  const { ending, facts, proof } = state;
  if (ending) return { outcome: "failed", summary: ending.reason?.message.split(/:?\n/)[0] ?? "" };
  if (facts.tooBig) return { outcome: "too_big", summary: facts.tooBig };
  if (saysNoChange(state)) return { outcome: "no_change", summary: facts.noChange ?? "" };
  invariant(proof, "an attempt that wrote code ends with its proof");
  return { outcome: proof.verdict, summary: describeProof(proof) };
}

/** Nothing, for a change that was not asked for attempts. */
export function attemptsFacts(state: ChangeState): { attempts?: AttemptsFacts } {
  if (!state.params.attempts) return {};
  const { open, closed, choice } = attemptsOf(state);
  const all = [...closed, ...open.map((it) => factsOf(state, it))];
  return { attempts: { count: state.params.attempts.count, choice, all } };
}

/** What its pull request says of them. */
export function attemptsAccount(state: ChangeState): Pick<Account, "attempts"> {
  const { closed, choice } = attemptsOf(state);
  const each = closed.map((it) => `Attempt ${it.number} (${authorOf(it)}): ${describeAttempt(it)}`);
  return choice ? { attempts: { why: choice.why, each } } : {};
}
