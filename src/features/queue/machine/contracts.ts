import { effectKind } from "../../../kernel/effect.ts";
import type { Reason } from "../../../kernel/errors.ts";
import type { Finding } from "../../../steps/finding.ts";
import type { MergeMethod } from "../../../steps/forge.ts";
import type { Verdict } from "../../../steps/proof.ts";
import type { Ancestor, PickConflict, StartingPoint } from "../../../steps/starting-point.ts";
import type { Grade } from "../../../steps/strength.ts";
import type { Spend } from "../../../steps/usage.ts";

/** What a queue needs to know of a change. It never reads the change's documents or its code. */
export interface ChangeStatus {
  /**
   * `queued` waits for its turn, with its intake done. `shipped` has a commit on its forge. `waiting`
   * needs a person, and `sleeping` only a clock. `closed` was given up, or needed no change.
   */
  readonly at: "queued" | "sleeping" | "waiting" | "shipped" | "merged" | "failed" | "closed";
  readonly reason: Reason | null;
  readonly wakesAt: number | null;
  /** Its turn has come, or it never had to wait for one. */
  readonly released: boolean;
  /** It waits where a merge that was cut short left it, so another order to merge is all it needs. */
  readonly isMergeCut?: true;
  /** Why it could not begin when its turn came. */
  readonly conflict?: PickConflict;
  readonly title: string;
  readonly confidence: number | null;
  readonly spend: Spend;
  readonly work: {
    readonly from: string;
    readonly commit: string;
    readonly digest?: string | undefined;
    /** It is being reworked, so `from` may be a newer base than the one that `commit` is on. */
    readonly isReworked?: true;
    readonly branch: string;
    readonly pr: string | null;
    /** Null if it has been edited since it was proved. */
    readonly verdict: Verdict | null;
    readonly grade?: Grade;
    readonly isProvedAhead?: true;
    /** The findings that nobody has accepted. */
    readonly holds: readonly Finding[];
    readonly allowed?: Ancestor["allowed"];
    readonly merged: string | null;
  } | null;
}

export type Task =
  /** Lets it go on as far as it can. `resume` also ends what a person may have put right meanwhile. */
  | { readonly do: "follow"; readonly resume: boolean }
  | { readonly do: "release" | "catch-up"; readonly footing: StartingPoint }
  /** Has its author put right the conflict, or the failed check, that stopped its merge. */
  | { readonly do: "resolve" | "repair" }
  | {
      readonly do: "merge";
      readonly method: MergeMethod | null;
      readonly allowUnchecked: boolean;
      /** The commit that a person's order was for. Under merge-auto any that is proved will do. */
      readonly seen?: string;
      /** The skipped changes that it was built on, and is to be merged without. */
      readonly without?: readonly string[];
    };

/** Gives a change its task, once whatever happens, and runs it until it rests. */
export const tend = effectKind<
  { readonly change: string; readonly task: Task; readonly workedMs: number },
  { readonly standing: ChangeStatus; readonly refused: Reason | null; readonly workedMs: number }
>("tend");

/** Drops a change's order to merge, and has its forge forget it too. */
export const disarm = effectKind<{ readonly change: string }, { readonly merged: string | null }>(
  "disarm",
);

/**
 * What a guess came to. `failed` showed something that the change's own proof had not. `none` could
 * not be made or finished, and `impossible` is that none can be made in that repository.
 */
export type GuessOutcome = "proved" | "failed" | "none" | "impossible";

/**
 * Proves what a change will be once the changes `ahead` of it have landed, and keeps that for its
 * merge to find. It tells no change anything, and moves no ref.
 */
export const proveAhead = effectKind<
  {
    readonly change: string;
    readonly ahead: readonly string[];
    readonly allowUnchecked: boolean;
    readonly seen?: string;
  },
  { readonly outcome: GuessOutcome; readonly summary: string }
>("prove-ahead");

/** Forgets a change's proof ahead, and removes any checkout that a crash left of it. */
export const discardGuess = effectKind<{ readonly change: string }, null>("discard-guess");

/** Holds what is known of the accounts that a change would use against a quota, in percent. */
export const checkQuota = effectKind<
  { readonly change: string; readonly quota: number },
  {
    readonly over: { readonly untilMs: number; readonly reason: Reason } | null;
    /** The accounts for which there is no figure. */
    readonly unknown: readonly string[];
  }
>("check_quota");

/** Has a goal check its changes together, and runs it until it rests. Unless it `begins`, it only goes on. */
export const conclude = effectKind<
  { readonly goal: string; readonly begins: boolean },
  {
    readonly status: string;
    readonly reason: Reason | null;
    readonly wakesAt: number | null;
    readonly conflict: PickConflict | null;
  }
>("conclude");
