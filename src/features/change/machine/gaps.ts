import { noted } from "../../../kernel/common-events.ts";
import { count } from "../../../kernel/text.ts";
import type { AgentTaskOutcome } from "../../../steps/agent-task.ts";
import type { Proof } from "../../../steps/proof.ts";
import type { ChangeDraft } from "./events.ts";
import type { Todo } from "./state.ts";
import { send } from "./todos.ts";

// The one turn in which an author is shown what its tests would not notice.

/** What a proof's step adds to its summary, which explains the turn that may follow. */
export function gradeNote({ strength }: Proof): string {
  if (!strength || strength.caught + strength.missed === 0) return "";
  const { grade, gaps } = strength;
  return `; ${grade.replace("_", " ")}${gaps.length > 0 ? `, with ${count(gaps.length, "gap")}` : ""}`;
}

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
