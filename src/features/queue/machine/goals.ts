import type { EffectInput } from "../../../kernel/machine.ts";
import { afterPickConflict } from "./conflicts.ts";
import { conclude } from "./contracts.ts";
import { hasShipped, isDropped, lineage } from "./dependencies.ts";
import type { QueueDraft } from "./events.ts";
import { halt, stopsAll } from "./halt.ts";
import { beginJob, endJob, lookAt } from "./jobs.ts";
import {
  type Entry,
  entryOf,
  type Goal,
  inState,
  type Job,
  putOff,
  type QueueState,
} from "./state.ts";

// A goal is a run of its own. Once its changes have shipped, the queue has it check them together.

/** Its entries with all that they depend on, but for what a person has left out. */
export function entriesUnder(state: QueueState, goal: Goal): Entry[] {
  const isKept = (it: Entry): boolean => !isDropped(it);
  const own = goal.entries.flatMap((id) => entryOf(state, id) ?? []);
  return lineage(state, own.filter(isKept)).filter(isKept);
}

export const goalsDue = (state: QueueState): Goal[] => state.goals.filter((it) => isDue(state, it));

/** What a start would go on with, after a stop. */
export const leftByStop = (state: QueueState): (Entry | Goal)[] => [
  ...putOff(state),
  ...inState(state, "new", "ready"),
  ...goalsDue(state),
];

export function beginConclusions(draft: QueueDraft): void {
  for (const goal of goalsDue(draft.state))
    beginJob(draft, goal, { do: "conclude", begins: true }, "goal");
}

function isDue(state: QueueState, goal: Goal): boolean {
  if (goal.isChecked || state.jobs[goal.id]) return false;
  const entries = entriesUnder(state, goal);
  return (
    entries.length > 0 &&
    entries.every((it) => hasShipped(it) && !it.conflict && !state.jobs[it.id])
  );
}

export function absorbGoal(draft: QueueDraft, goal: Goal, { work }: Job, input: EffectInput): void {
  if (work.do === "wait") return beginJob(draft, goal, { do: "conclude", begins: false });
  const { status, reason, wakesAt, conflict } = conclude.result(input);
  if (wakesAt !== null && reason)
    return beginJob(draft, goal, { do: "wait", untilMs: wakesAt, reason });
  endJob(draft, goal.id, status, reason?.message ?? "its changes do all that it asks");
  if (status === "waiting" && reason) {
    if (stopsAll(reason)) return halt(draft, reason);
    if (conflict && afterPickConflict(draft, conflict)) return;
    // A person has taken one of its changes up again, and the queue had not heard.
    const unmerged = entriesUnder(draft.state, goal).filter((it) =>
      ["done", "halted"].includes(it.state),
    );
    if (reason.code === "queued" && unmerged.length > 0) return lookAt(draft, unmerged, false);
  }
  draft.add({ type: "goal.checked", id: goal.id, unmet: status === "cancelled" ? null : reason });
}
