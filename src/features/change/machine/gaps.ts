import { noted } from "../../../kernel/common-events.ts";
import type { AgentTaskOutcome } from "../../../steps/agent-task.ts";
import type { ChangeDraft } from "./events.ts";
import type { Todo } from "./state.ts";
import { send } from "./todos.ts";

// The one turn in which an author is shown what its tests would not notice.

/** For a change whose code has just been proved in apply. Null if no such turn is due. */
export function showGaps(draft: ChangeDraft): Todo[] | null {
  const { proof, gapsShown, progress } = draft.state;
  const gaps = proof?.strength?.gaps ?? [];
  if (gaps.length === 0 || gapsShown || progress.apply !== "active") return null;
  draft.add({ type: "gaps.shown" });
  return [send({ for: "gaps", gaps })];
}

/** Gaps never stop a change, so a turn that failed is only noted. What it edited is proved like any edit. */
export function recordAnswer(draft: ChangeDraft, outcome: AgentTaskOutcome): void {
  const { answer } = draft.state.facts;
  if (!outcome.succeeded) {
    const message = `The author gave no answer about the gaps in its tests. ${outcome.reason.message}`;
    draft.add(noted("gaps_unanswered", message));
  } else if (answer) draft.add({ type: "gaps.answered", answer });
}
