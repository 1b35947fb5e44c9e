import type { Agent } from "../../../../steps/agent.ts";
import type { Verdict } from "../../../../steps/proof.ts";
import type { Grade } from "../../../../steps/strength.ts";

/** Each attempt is run against the tests of every other, so the cost of choosing grows with the square. */
export const MAX_ATTEMPTS = 5;

/** What was asked for. The agents take turns, and with none each attempt has the usual author. */
export interface AttemptsAsked {
  readonly count: number;
  readonly agents: readonly Agent[];
}

/** Every agent that a change may run: those of its roles, and its attempts' authors. */
export function everyAgent(change: {
  readonly agents: Readonly<Record<string, Agent>> | null;
  readonly attempts?: AttemptsAsked | undefined;
}): Agent[] {
  return [...Object.values(change.agents ?? {}), ...(change.attempts?.agents ?? [])];
}

/** How one attempt's code did under the tests that another added or changed. */
export interface Fared {
  /** The attempt whose tests they are. */
  readonly attempt: number;
  readonly passed: number;
  readonly failed: number;
  /** Tests or files that could not load, or that use a name which this code lacks. They decide nothing. */
  readonly unfit: number;
  /** The names of the first few that failed. */
  readonly failures: readonly string[];
}

/** One attempt, as a run's JSON gives it. Scripts read it, so it only ever gains fields. */
export interface AttemptFacts {
  readonly number: number;
  readonly provider: string;
  readonly model: string | null;
  /** One that has not ended is `unfinished`, or `dropped` if a person moved the change on without it. */
  readonly outcome: Verdict | "no_change" | "too_big" | "unfinished" | "dropped";
  /** Its proof's result, or else why it has none. */
  readonly summary: string;
  /** The findings that hold its proof, without those of the changes that it builds on. */
  readonly findings: number;
  readonly strength: Grade | null;
  /** How many faults in its code its tests did not notice. */
  readonly missed: number;
  readonly against: readonly Fared[];
  /** Holds its files. Null until it has a worktree. */
  readonly ref: string | null;
  /** The commit that it started from. */
  readonly base: string;
}

export interface Choice {
  readonly winner: number;
  /** `order` is that nothing told them apart, so the first was taken. */
  readonly by: "verdict" | "measurement" | "reviewer" | "order";
  readonly why: string;
}

export interface AttemptsFacts {
  readonly count: number;
  /** Null until one is chosen. */
  readonly choice: Choice | null;
  readonly all: readonly AttemptFacts[];
}

/** `Own` is what an attempt has of a change's state for itself. */
export interface Attempt<Own> {
  readonly number: number;
  readonly own: Own;
  readonly ref: string | null;
  /** Null until it has been run against the others' tests. */
  readonly against: readonly Fared[] | null;
}

export interface Attempts<Own> {
  readonly open: readonly Attempt<Own>[];
  readonly closed: readonly AttemptFacts[];
  /** The step that is under way once every attempt has ended. */
  readonly choosing: { readonly step: "compare" | "choose"; readonly key: string } | null;
  /** What the reviewer of a tie has written. */
  readonly preferred: Preference | null;
  readonly choice: Choice | null;
  /** The winner's files are in the change's own worktree. Until then its choice can be dropped. */
  readonly isTaken?: true;
}

export interface Preference {
  readonly winner: number;
  readonly reason: string;
}
