import type { Reason } from "../../../kernel/errors.ts";
import type { Ending } from "../../../kernel/machine.ts";
import { count } from "../../../kernel/text.ts";
import type { ChangeDraft } from "./events.ts";
import type { Stage, StatusEvent } from "./stages.ts";
import type { Brief, Move, Todo } from "./state.ts";

export const move = (event: StatusEvent, stage: Stage): Move => ({ do: "move", event, stage });

export const send = (brief: Brief): Todo => ({ do: "errand", brief });

export const holdFor = (reason: Reason): Todo => ({ do: "hold", reason });

export const AWAITS_TURN = holdFor({
  code: "queued",
  message: "It waits for its turn in the queue.",
});

/** Apply may be under way already, and an adopted change has skipped it. */
export function backToApply({ state }: ChangeDraft): Todo[] {
  return state.progress.apply === "active" ? [] : [move("reset", "apply")];
}

/** Sends the author back to fix what a check or a commit hook refused, within the bound. */
export function repair(draft: ChangeDraft, duty: Brief & { for: "repair" }, cause: Reason): Todo[] {
  const { repairs, params } = draft.state;
  const todos = backToApply(draft);
  draft.add({ type: "duty.assigned", duty });
  if (repairs < params.limits.maxRepairs) return todos;
  const message = `After ${count(repairs, "repair")}, ${duty.what}:\n${cause.message}`;
  return fail(draft, { code: cause.code, message }, todos);
}

/** Ends the change, and leaves the repair to `resume --retry`. */
export function repairIfAsked(draft: ChangeDraft, duty: Brief, reason: Reason): Todo[] {
  draft.add({ type: "duty.assigned", duty });
  return fail(draft, reason, backToApply(draft));
}

export function fail(draft: ChangeDraft, reason: Reason, retry: readonly Todo[]): Todo[] {
  return end(draft, { status: "failed", reason }, retry);
}

export function end(draft: ChangeDraft, ending: Ending, retry: readonly Todo[] = []): Todo[] {
  draft.add({ type: "change.ended", ending, retry });
  return [];
}

/** A rejection closed its pull request, and nobody can reopen a local one. */
export function reopen(draft: ChangeDraft): void {
  const { ending, delivery } = draft.state;
  if (!ending) return;
  draft.add({ type: "change.reopened" });
  const { rejected, forge } = delivery;
  if (rejected && forge.kind === "local") draft.add({ type: "forge.chosen", forge });
}

/** A person has had the chance to edit the worktree. */
export function expose(draft: ChangeDraft): void {
  const { snapshot, drift } = draft.state;
  if (snapshot && drift !== "anybody") draft.add({ type: "worktree.exposed", to: "anybody" });
}
