import { noted } from "../../../kernel/common-events.ts";
import type { EffectInput } from "../../../kernel/machine.ts";
import { checkQuota } from "./contracts.ts";
import type { QueueDraft } from "./events.ts";
import { beginJob, endJob, lookAt } from "./jobs.ts";
import { type Delay, type Entry, inState, type QueueState } from "./state.ts";

// What a queue waits for by the clock: the time of its start, and the reset of a limit.

/** An entry that the quota lets begin. That holds only for the decision in which it is heard. */
export interface Leave {
  readonly id: string;
  readonly unknown: readonly string[];
}

/** What to sleep through, once nothing is under way. The deadline cuts it short. */
export function delayOf(state: QueueState, at: number): Delay | null {
  const { plan, overQuota, halt, stopping, landing } = state;
  if (!plan || halt || stopping || landing) return null;
  const isDue = plan.notBefore
    ? inState(state, "new", "ready", "parked", "done").length > 0
    : inState(state, "ready").length > 0;
  const delay = isDue && (plan.notBefore ?? overQuota);
  if (!delay) return null;
  const { deadlineMs } = plan;
  if (deadlineMs === null || deadlineMs <= at || deadlineMs >= delay.untilMs) return delay;
  const message = `${delay.reason.message} That is after the deadline.`;
  return { untilMs: deadlineMs, reason: { ...delay.reason, message } };
}

export function endPastDelays(draft: QueueDraft, at: number): void {
  const { plan, overQuota, confirmed, halt } = draft.state;
  if (overQuota && at >= overQuota.untilMs) draft.add({ type: "quota.reached", delay: null });
  if (!confirmed || !plan?.notBefore || at < plan.notBefore.untilMs) return;
  draft.add({ type: "queue.planned", plan: { ...plan, notBefore: null } });
  // A person may have answered an intake's question meanwhile.
  if (!halt) lookAt(draft, inState(draft.state, "parked"), false);
}

/** The accounts are looked at again before the next change begins. */
export function forgetQuota(draft: QueueDraft): void {
  if (draft.state.overQuota) draft.add({ type: "quota.reached", delay: null });
}

/** Whether the entry may begin now. If that is not known yet, it is asked. */
export function passesQuota(draft: QueueDraft, entry: Entry, leave: Leave | null): boolean {
  const { plan, jobs, overQuota } = draft.state;
  if (overQuota || Object.values(jobs).some(({ work }) => work.do === "check_quota")) return false;
  if (!plan?.quota) return true;
  if (leave?.id !== entry.id) {
    beginJob(draft, entry, { do: "check_quota", quota: plan.quota });
    return false;
  }
  for (const account of leave.unknown) draft.add({ type: "quota.unknown", account });
  return true;
}

export function hearQuota(
  draft: QueueDraft,
  { id }: Entry,
  quota: number,
  input: EffectInput,
): Leave | null {
  const { over, unknown } = checkQuota.result(input);
  endJob(draft, id, "", "");
  if (quota !== draft.state.plan?.quota) return null;
  if (!over) return { id, unknown };
  draft.add({ type: "quota.reached", delay: over }, noted("quota_reached", over.reason.message));
  return null;
}
