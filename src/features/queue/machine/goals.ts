import type { EffectInput } from "../../../kernel/machine.ts";
import { afterPickConflict } from "./conflicts.ts";
import { conclude } from "./contracts.ts";
import { hasShipped, isDropped } from "./dependencies.ts";
import type { QueueDraft } from "./events.ts";
import { beginJob, endJob } from "./jobs.ts";
import { type Entry, entryOf, type Goal, type Job, type QueueState } from "./state.ts";

// A goal is a run of its own. Once its changes have shipped, the queue has it check them together.

export const entriesFor = (state: QueueState, goal: Goal): Entry[] =>
  goal.entries.flatMap((id) => entryOf(state, id) ?? []);

export function beginConclusions(draft: QueueDraft): void {
  for (const goal of draft.state.goals.filter((it) => isDue(draft.state, it)))
    beginJob(draft, goal, { do: "conclude", begins: true }, "goal");
}

function isDue(state: QueueState, goal: Goal): boolean {
  if (goal.isChecked || state.jobs[goal.id]) return false;
  const kept = entriesFor(state, goal).filter((it) => !isDropped(it));
  const repos = new Set(kept.map(({ repo }) => repo));
  // Any change of those repositories may be one that they are built on.
  const isResolving = state.entries.some(
    ({ id, repo, conflict }) =>
      repos.has(repo) &&
      (conflict || ["resolve", "repair"].includes(state.jobs[id]?.step?.name ?? "")),
  );
  return (
    kept.length > 0 && !isResolving && kept.every((it) => hasShipped(it) && !state.jobs[it.id])
  );
}

export function absorbGoal(draft: QueueDraft, goal: Goal, { work }: Job, input: EffectInput): void {
  if (work.do === "wait") return beginJob(draft, goal, { do: "conclude", begins: false });
  const { status, reason, wakesAt, conflict } = conclude.result(input);
  if (wakesAt !== null && reason)
    return beginJob(draft, goal, { do: "wait", untilMs: wakesAt, reason });
  endJob(draft, goal.id, status, reason?.message ?? "its changes do all that it asks");
  if (conflict && afterPickConflict(draft, conflict)) return;
  draft.add({ type: "goal.checked", id: goal.id, unmet: status === "cancelled" ? null : reason });
}
