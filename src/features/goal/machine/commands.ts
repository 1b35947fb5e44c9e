import { type Refusal, refuse } from "../../../kernel/machine.ts";
import { showRun } from "../../../kernel/remedy.ts";
import type { GoalDraft } from "./events.ts";
import type { Plan } from "./state.ts";
import { beginCheck, beginPlanning, beginWork } from "./work.ts";

export type GoalCommand = { readonly wakes?: true } & (
  | { readonly type: "resume"; readonly retry?: boolean }
  /** Replaces the plan that is on offer. `key` is that of the question which offered it. */
  | { readonly type: "edit"; readonly plan: Plan; readonly key: string }
);

export function decideCommand(draft: GoalDraft, command: GoalCommand): Refusal | null {
  const { run, ending, queued, underway } = draft.state;
  switch (command.type) {
    case "resume":
      if (!command.retry || !ending || ending.status === "cancelled") return null;
      (queued ? beginCheck : beginPlanning)(draft);
      return null;
    case "edit":
      if (underway?.work.do !== "ask" || underway.key !== command.key) return notOnOffer(run);
      draft.add({ type: "plan.edited", plan: command.plan });
      beginWork(draft, { do: "ask" });
      return null;
    default:
      return refuse("wrong_kind", `Run ${run} is a goal, and cannot take that.`);
  }
}

export function notOnOffer(run: string): Refusal {
  const message = `That plan of ${run} no longer waits for you, so it cannot be edited.`;
  return refuse("plan_not_open", message, showRun(run));
}
