import type { Reason } from "../../../kernel/errors.ts";
import { count } from "../../../kernel/text.ts";
import type { Verdict } from "../../../steps/proof.ts";
import type { Grade } from "../../../steps/strength.ts";
import { NO_SPEND, type Spend, sumSpend } from "../../../steps/usage.ts";
import { inOrder, parentsOf, unmerged, unmet } from "./dependencies.ts";
import { termsFor } from "./landing.ts";
import type { Entry, EntryState, Mode, Order, QueueState } from "./state.ts";

export interface EntryFacts {
  readonly id: string;
  readonly title: string;
  readonly repo: string;
  readonly state: EntryState;
  readonly reason: Reason | null;
  /** All that it depends on directly, whether it was told to or was chained. */
  readonly after: readonly string[];
  /** Those of `after` that it was told to follow. Absent if there are none. */
  readonly follows?: readonly string[];
  readonly confidence: number | null;
  readonly verdict: Verdict | null;
  /** Its proof's strength. Absent while it has no proof. */
  readonly grade?: Grade;
  readonly branch: string | null;
  readonly pr: string | null;
  readonly merged: string | null;
  /** Its merge is being proved ahead of its turn, or has been. */
  readonly ahead?: "proving" | "proved";
  /** Its change was rejected or cancelled. Only a full view has this and the next two. */
  readonly rejected?: true;
  /** The findings that held its proof were accepted. */
  readonly accepted?: true;
  /** Why it is not moving, naming other entries by their titles. */
  readonly waits?: string;
}

export interface GoalStanding {
  readonly id: string;
  readonly title: string;
  readonly entries: readonly string[];
  /** Its run's status and reason. Only a full view has them. */
  readonly status?: string;
  readonly reason?: Reason | null;
}

/** The `queue` part of a run's JSON. Scripts read it, so it only ever gains fields. */
export interface QueueFacts {
  /** Null until it is started. */
  readonly mode: Mode | null;
  readonly order: Order | null;
  readonly parallel: number | null;
  readonly deadline: string | null;
  /** When its work is to begin. Absent once that time has come. */
  readonly at?: string;
  readonly quota?: {
    readonly percent: number;
    /** Why no change begins, while the quota is used. */
    readonly reached: string | null;
    /** For each account that had no figure, a sentence that says so. */
    readonly unguarded: readonly string[];
  };
  /** A person has paused it. It goes on running until what was under way has finished. */
  readonly paused?: true;
  /** In the order in which they run and merge. */
  readonly entries: readonly EntryFacts[];
  /** The goals that some of them were planned for. Absent if there are none. */
  readonly goals?: readonly GoalStanding[];
}

export type QueueOutline = {
  readonly title: string;
  readonly repo: null;
  readonly spend: Spend;
  readonly queue: QueueFacts;
};

export function outline(state: QueueState): QueueOutline {
  const { plan, entries } = state;
  return {
    title: `Queue of ${count(entries.length, "change")}`,
    repo: null,
    spend: entries.reduce(
      (sum, { standing }) => sumSpend(sum, standing?.spend ?? NO_SPEND),
      NO_SPEND,
    ),
    queue: {
      mode: plan?.mode ?? null,
      order: plan?.order ?? null,
      parallel: plan?.parallel ?? null,
      deadline: plan?.deadlineMs ? new Date(plan.deadlineMs).toISOString() : null,
      ...(plan?.notBefore && { at: new Date(plan.notBefore.untilMs).toISOString() }),
      ...(plan?.quota && { quota: quotaFacts(state, plan.quota) }),
      ...(state.halt?.code === "paused" && { paused: true }),
      entries: inOrder(state).map((entry) => factsOf(state, entry)),
      ...(state.goals.length > 0 && {
        goals: state.goals.map(({ id, title, entries }) => ({ id, title, entries })),
      }),
    },
  };
}

function quotaFacts(
  { overQuota, unguarded }: QueueState,
  percent: number,
): NonNullable<QueueFacts["quota"]> {
  return {
    percent,
    reached: overQuota?.reason.message ?? null,
    unguarded: Object.entries(unguarded).map(
      ([account, changes]) =>
        `The account ${account} had not told how much of its limit was used, so the quota of ${percent}% did not guard ${count(changes, "change")}.`,
    ),
  };
}

const is = ({ state, conflict }: Entry): string => (conflict ? "has a conflict" : `is ${state}`);

function factsOf(state: QueueState, entry: Entry): EntryFacts {
  const { id, title, repo, standing } = entry;
  const { verdict = null, branch = null, pr = null, merged = null } = standing?.work ?? {};
  const guessed = entry.guess?.status;
  const awaited =
    entry.state === "ready"
      ? unmet(state, entry)
      : entry.state === "done" && termsFor(state, entry) && unmerged(state, entry);
  const waits: Reason | null = awaited
    ? { code: "dependency", message: `It waits for ${awaited.id}, which ${is(awaited)}.` }
    : null;
  return {
    ...{
      id,
      title,
      repo,
      state: entry.state,
      reason: waits ?? entry.reason ?? entry.conflict?.reason ?? null,
    },
    after: parentsOf(state, entry).map((parent) => parent.id),
    ...(entry.after.length > 0 && { follows: entry.after }),
    confidence: standing?.confidence ?? null,
    ...{ verdict, branch, pr, merged },
    ...(standing?.work?.grade && { grade: standing.work.grade }),
    ...((guessed === "proving" || guessed === "proved") && { ahead: guessed }),
  };
}
