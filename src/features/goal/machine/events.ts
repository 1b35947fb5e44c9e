import type { CommonEvent } from "../../../kernel/common-events.ts";
import type { Draft, Ending, EventTypes } from "../../../kernel/machine.ts";
import type { Mounted } from "../../../kernel/mount.ts";
import { incremented } from "../../../kernel/record.ts";
import type { AgentTaskEvent } from "../../../steps/agent-task.ts";
import type { BlobHash } from "../../../steps/context/prompt.ts";
import type { Proof } from "../../../steps/proof.ts";
import type { PickConflict } from "../../../steps/starting-point.ts";
import type { Workspace } from "../../../steps/workspace.ts";
import type { Answered } from "./contracts.ts";
import type { GoalParams, GoalState, Plan, Queued, Together, Work } from "./state.ts";

type OwnEvent =
  | { readonly type: "goal.moved"; readonly key: string; readonly work: Work }
  | { readonly type: "sandbox.chosen"; readonly fallback: GoalParams["sandboxFallback"] }
  | { readonly type: "worktree.made"; readonly workspace: Workspace }
  | { readonly type: "plan.explained"; readonly note: BlobHash | null }
  | { readonly type: "plan.edited"; readonly plan: Plan }
  | { readonly type: "plan.sent_back"; readonly words: string }
  | { readonly type: "plan.queued"; readonly queued: Queued }
  | { readonly type: "check.began" }
  | { readonly type: "changes.conflicted"; readonly conflict: PickConflict }
  | { readonly type: "changes.combined"; readonly together: Together }
  | { readonly type: "changes.proved"; readonly proof: Proof }
  | { readonly type: "goal.ended"; readonly ending: Ending };

export type GoalEvent = OwnEvent | CommonEvent | Mounted<AgentTaskEvent<Answered>>;

export type GoalDraft = Draft<GoalState, GoalEvent>;

export const GOAL_EVENTS: EventTypes<OwnEvent> = {
  "goal.moved": true,
  "sandbox.chosen": true,
  "worktree.made": true,
  "plan.explained": true,
  "plan.edited": true,
  "plan.sent_back": true,
  "plan.queued": true,
  "check.began": true,
  "changes.conflicted": true,
  "changes.combined": true,
  "changes.proved": true,
  "goal.ended": true,
};

const UNCHECKED = { conflict: null, together: null, proofs: [], review: null };

export function begin(params: GoalParams, run: string): GoalState {
  return {
    ...{ run, params, underway: null, serial: 0, visits: {}, workspace: null },
    ...{ plan: null, note: null, feedback: [], queued: null, ...UNCHECKED, ending: null },
  };
}

export function evolve(state: GoalState, event: GoalEvent): GoalState {
  return { ...state, ...changed(state, event) };
}

function changed(state: GoalState, event: GoalEvent): Partial<GoalState> {
  switch (event.type) {
    case "goal.moved": {
      const { key, work } = event;
      return { underway: { key, work }, serial: state.serial + 1, ending: null };
    }
    case "sandbox.chosen":
      return { params: { ...state.params, sandboxFallback: event.fallback } };
    case "worktree.made":
      return { workspace: event.workspace };
    case "turn.inspected":
      return event.inspection.facts;
    case "plan.explained":
      return { note: event.note };
    case "plan.edited":
      return { plan: event.plan };
    case "plan.sent_back":
      return { feedback: [...state.feedback, event.words] };
    case "plan.queued":
      return { queued: event.queued };
    case "check.began":
      return UNCHECKED;
    case "changes.conflicted":
      return { conflict: event.conflict };
    case "changes.combined":
      return { together: event.together };
    case "changes.proved":
      return { proofs: [...state.proofs, event.proof] };
    case "goal.ended":
      return { ending: event.ending, underway: null };
    case "step.began":
      return { visits: incremented(state.visits, event.name) };
    default:
      return {};
  }
}
