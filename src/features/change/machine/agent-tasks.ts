import { invariant } from "../../../kernel/errors.ts";
import type { Role } from "../../../steps/agent.ts";
import { type Agent, allowing } from "../../../steps/agent.ts";
import type { AgentTaskSpec } from "../../../steps/agent-task.ts";
import { digests } from "../../../steps/context/memory.ts";
import {
  type ContextPlan,
  type ContextRequest,
  chooseContextPlan,
} from "../../../steps/context/plan.ts";
import { byPerson } from "../../../steps/decisions.ts";
import { withFallback } from "../../../steps/sandbox.ts";
import { briefing, goal, task } from "./prompts.ts";
import { type Brief, type ChangeState, workspaceOf } from "./state.ts";
import { answersSteering } from "./steering.ts";
import { DOCUMENTS, MEMORY_DIR, type SurveyRequest, survey } from "./survey.ts";
import { findingsToReview, toJudge } from "./test-changes.ts";

const MAX_CORRECTIONS = 2;

/** The documents that an agent task must write anew. */
const ANSWERS: Readonly<Partial<Record<Brief["for"], readonly string[]>>> = {
  review: [DOCUMENTS.result],
  triage: [DOCUMENTS.triage],
};

type StepName = "intake" | "plan" | "apply" | "review" | "hydrate" | "ship" | "review-pr";

const STEP_OF: Readonly<Record<Brief["for"], StepName>> = {
  intake: "intake",
  adopt: "intake",
  clarify: "intake",
  recheck: "intake",
  plan: "plan",
  apply: "apply",
  rework: "apply",
  repair: "apply",
  gaps: "apply",
  insist: "apply",
  revise: "apply",
  steer: "apply",
  resolve: "apply",
  review: "review",
  hydrate: "hydrate",
  reword: "ship",
  triage: "review-pr",
  ci: "review-pr",
};

/** These come back to a conversation after others have had the change. */
const RETURNS: readonly Brief["for"][] = [
  "rework",
  "repair",
  "gaps",
  "hydrate",
  "revise",
  "steer",
  "reword",
  "resolve",
  "triage",
  "ci",
];

export function stepOf(brief: Brief): StepName {
  return STEP_OF[brief.for];
}

/** Who does a step, and in which conversation. This is all that the lanes differ in. */
function placement(state: ChangeState, brief: Brief): { role: Role; context: ContextRequest } {
  const step = stepOf(brief);
  if (step === "review") return { role: "review", context: { fidelity: "truncate", thread: null } };
  const returns = RETURNS.includes(brief.for);
  const fidelity = returns ? "full:delta" : "full";
  // The lane is still open while the plan is written, unless the intake was plainly large.
  if (step === "intake" || state.lane !== "full") {
    return { role: "default", context: { fidelity, thread: "change" } };
  }
  return step === "hydrate"
    ? { role: "hydrate", context: { fidelity: "full", thread: "hydrate" } }
    : { role: "doing", context: { fidelity, thread: "apply" } };
}

export function agentFor(state: ChangeState, brief: Brief): Agent {
  const frozen = state.params.agents?.[placement(state, brief).role];
  invariant(frozen, "agents are chosen before one is sent");
  const { checks, sandboxFallback } = state.settings;
  const agent = allowing(
    frozen,
    checks.flatMap(({ command, others = [] }) => [command, ...others]),
  );
  return withFallback(agent, state.params.sandboxGaps, sandboxFallback);
}

export function contextPlanFor(state: ChangeState, brief: Brief): ContextPlan {
  return chooseContextPlan(placement(state, brief).context, agentFor(state, brief), state.memory);
}

export function agentTaskSpec(
  state: ChangeState,
  agentTask: { key: string; brief: Brief; recipe: ContextPlan },
): AgentTaskSpec {
  const { key, brief, recipe } = agentTask;
  const { limits, templates } = state.params;
  const step = stepOf(brief);
  return {
    call: {
      step,
      agent: agentFor(state, brief),
      workspace: workspaceOf(state),
      throwaway: step === "review" ? key : null,
      templates,
      timeoutMs: limits.turnTimeoutMs,
    },
    recipe,
    goal: goal(state, brief),
    steps: digests(state.memory),
    task: [briefing(state, brief, recipe), task(state, brief, { step, recipe })],
    blocks: "anywhere",
    clear: ANSWERS[brief.for] ?? [],
    inspector: { kind: survey.kind, spec: surveyRequest(state, brief) },
    slot: { resource: "agents", capacity: limits.maxAgents },
    maxAttempts: limits.maxAttempts,
    maxCorrections: MAX_CORRECTIONS,
    retryDelayMs: limits.retryDelayMs,
  };
}

function surveyRequest(state: ChangeState, brief: Brief): SurveyRequest {
  const { startTree, planBefore, isPlanless, shipped, delivery } = state;
  invariant(startTree, "the worktree is made before any errand");
  const free = (expect: SurveyRequest["expect"]): SurveyRequest => ({ expect, mayChange: null });
  const offered = shipped?.tree ?? startTree;
  const mayGrow = isPlanless && brief.for === "apply";
  const mayDecline = answersSteering(state, brief);
  const tasks = { for: "tasks", startTree, planBefore, isPlanless, mayGrow, mayDecline } as const;
  switch (brief.for) {
    case "intake":
      return free({ for: "intake", ...(brief.mayApply && { startTree }) });
    case "recheck":
    case "clarify":
      return free({ for: "intake" });
    case "adopt":
      return { expect: { for: "intake" }, mayChange: [] };
    case "plan":
      return free({ for: "plan" });
    case "review": {
      const said = state.decisions.filter(byPerson).map(({ words }) => words);
      const asked = [{ blob: state.params.request }, ...said];
      const judges = toJudge(findingsToReview(state));
      return { expect: { for: "verdict", judges, asked }, mayChange: [] };
    }
    case "hydrate":
      return { expect: { for: "memory" }, mayChange: [MEMORY_DIR] };
    case "triage":
      return free({ for: "triage", ids: delivery.round?.ids ?? [], startTree: offered });
    case "resolve":
      return free({ for: "resolution", files: brief.files });
    case "reword":
      return { expect: { for: "message", refused: brief.refused }, mayChange: [] };
    case "ci":
      return free({ ...tasks, startTree: offered });
    case "gaps":
      return free({ ...tasks, keepsAnswer: true });
    case "revise":
    case "steer":
    case "insist":
      return free(brief.tree ? { ...tasks, startTree: brief.tree, mayDecline: true } : tasks);
    default:
      return free(tasks);
  }
}
