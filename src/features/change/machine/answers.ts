import { noted } from "../../../kernel/common-events.ts";
import type { Answer } from "../../../kernel/waits.ts";
import type { ReworkAction } from "./documents/plan.ts";
import type { ChangeDraft } from "./events.ts";
import { type Settings, type Todo, type Topic, workspaceOf } from "./state.ts";
import { end, move } from "./todos.ts";

/** The kernel has checked that the answer fits its question. */
export function afterAnswer(draft: ChangeDraft, topic: Topic, answer: Answer): Todo[] {
  const { option, text } = answer;
  const { noChange } = draft.state.facts;
  draft.add({ type: "question.answered", topic, answer }, { type: "work.ended" });
  if (draft.state.snapshot) draft.add({ type: "worktree.exposed", to: "anybody" });

  switch (topic) {
    case "sandbox": {
      const sandboxFallback = option as Settings["sandboxFallback"];
      draft.add({ type: "settings.changed", settings: { sandboxFallback } });
      return [];
    }
    case "gate": {
      const clarify: Todo[] = text
        ? [{ do: "errand", brief: { for: "clarify", words: text } }]
        : [];
      return option ? [...clarify, move("finish", "intake")] : clarify;
    }
    case "rework":
      return grantCycle(draft, option as ReworkAction | null, text);
    case "declined":
      if (!option && text) {
        const { tree } = workspaceOf(draft.state).snapshot;
        draft.add({ type: "duty.assigned", duty: { for: "insist", words: text, tree } });
      }
      return [];
    case "no-change": {
      if (!option && text) {
        draft.add({ type: "duty.assigned", duty: { for: "insist", words: text } });
        return [];
      }
      const message = `You agreed that no change is needed: ${noChange}`;
      return end(draft, { status: "succeeded", reason: { code: "no_change_needed", message } });
    }
  }
}

/** One more rework cycle, for a change whose budget is spent. */
export function grantCycle(
  draft: ChangeDraft,
  action: ReworkAction | null,
  words: string | null,
): Todo[] {
  draft.add(noted("cycle_granted", "You granted one more rework cycle."));
  draft.add({ type: "duty.assigned", duty: { for: "rework", action, words } });
  return [move("reset", "apply")];
}
