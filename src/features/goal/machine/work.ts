import type { Ending } from "../../../kernel/machine.ts";
import { agentDetail } from "../../../steps/agent.ts";
import { isSandboxUnsettled } from "../../../steps/sandbox.ts";
import { agentFor } from "./agent-tasks.ts";
import type { GoalDraft } from "./events.ts";
import type { Work } from "./state.ts";

/** The name under which `show` lists a piece of work. Waits and bookkeeping have none. */
function stepName(work: Work): string | null {
  if (work.do === "agent") return work.step;
  return work.do === "proof" ? work.do : null;
}

export function beginWork(draft: GoalDraft, work: Work): void {
  const { state } = draft;
  const name = stepName(work);
  const key = `${state.serial + 1}-${name ?? work.do}`;
  draft.add({ type: "goal.moved", key, work });
  if (name === null) return;
  const detail = work.do === "agent" && { detail: agentDetail(agentFor(state, work.step)) };
  draft.add({ type: "step.began", key, name, visit: (state.visits[name] ?? 0) + 1, ...detail });
}

export function endStep(draft: GoalDraft, outcome: string, summary: string): void {
  const { underway } = draft.state;
  const name = underway && stepName(underway.work);
  if (name) draft.add({ type: "step.ended", key: underway.key, name, outcome, summary });
}

export function beginPlanning(draft: GoalDraft): void {
  const { sandboxGaps, sandboxFallback } = draft.state.params;
  const mustAsk = isSandboxUnsettled(sandboxGaps, sandboxFallback);
  beginWork(draft, mustAsk ? { do: "ask-sandbox" } : { do: "checkout", step: "breakdown" });
}

export function beginCheck(draft: GoalDraft): void {
  draft.add({ type: "check.began" });
  beginWork(draft, { do: "combine" });
}

export function end(draft: GoalDraft, ending: Ending): void {
  draft.add({ type: "goal.ended", ending });
}
