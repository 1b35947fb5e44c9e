import { digests } from "../../context/memory.ts";
import type { Text } from "../../context/prompt.ts";
import { type ContextRequest, chooseRecipe, type Recipe } from "../../context/recipe.ts";
import { invariant } from "../../kernel/errors.ts";
import type { Agent } from "../../steps/agent.ts";
import type { ErrandSpec } from "../../steps/errand.ts";
import { describeFinding } from "../../steps/proof.ts";
import { type Brief, type ChangeState, type Role, workspaceOf } from "./state.ts";
import { DOCUMENTS, MEMORY_DIR, type SurveyRequest, survey } from "./survey.ts";

/** After this many reworks in a row that only fixed code, the plan itself must be questioned. */
export const MAX_FIX_CODE_STREAK = 2;

const MAX_CORRECTIONS = 2;

type StepName = "intake" | "plan" | "apply" | "review" | "hydrate";

const STEP_OF: Readonly<Record<Brief["for"], StepName>> = {
  intake: "intake",
  clarify: "intake",
  plan: "plan",
  apply: "apply",
  rework: "apply",
  repair: "apply",
  insist: "apply",
  review: "review",
  hydrate: "hydrate",
};

export function stepOf(brief: Brief): StepName {
  return STEP_OF[brief.for];
}

/** Who does a step, and in which conversation. This is all that the lanes differ in. */
function placement(state: ChangeState, brief: Brief): { role: Role; context: ContextRequest } {
  const step = stepOf(brief);
  if (step === "review") return { role: "review", context: { fidelity: "truncate", thread: null } };
  const returns = ["rework", "repair", "hydrate"].includes(brief.for);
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
  const frozen = state.params.agents[placement(state, brief).role];
  // Whatever else it may not do, an agent can always run the check and read its own diff.
  const checks = state.settings.checks.map(({ command }) => command);
  const agent = { ...frozen, allow: [...checks, "git diff", "git status", ...frozen.allow] };
  if (!Object.hasOwn(state.params.sandboxGaps, agent.provider)) return agent;
  const permissions = state.settings.sandboxFallback;
  invariant(permissions, "a missing sandbox is settled before any agent runs");
  return { ...agent, permissions };
}

export function recipeFor(state: ChangeState, brief: Brief): Recipe {
  return chooseRecipe(placement(state, brief).context, agentFor(state, brief), state.memory);
}

export function errandSpec(
  state: ChangeState,
  errand: { key: string; brief: Brief; recipe: Recipe },
): ErrandSpec {
  const { key, brief, recipe } = errand;
  const { limits, templates, request } = state.params;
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
    goal: { template: "goal", values: { ...commonValues(state), request: { blob: request } } },
    steps: digests(state.memory),
    task: task(state, brief),
    clear: step === "review" ? [DOCUMENTS.result] : [],
    inspector: { kind: survey.kind, spec: surveyRequest(state, step) },
    slot: { resource: "agents", capacity: limits.maxAgents },
    maxAttempts: limits.maxAttempts,
    maxCorrections: MAX_CORRECTIONS,
    retryDelayMs: limits.retryDelayMs,
  };
}

function surveyRequest(state: ChangeState, step: StepName): SurveyRequest {
  const { startTree, planBefore } = state;
  invariant(startTree, "the worktree is made before any errand");
  switch (step) {
    case "intake":
    case "plan":
      return { expect: { for: step }, mayChange: null };
    case "apply":
      return { expect: { for: "tasks", startTree, planBefore }, mayChange: null };
    case "review":
      return { expect: { for: "verdict" }, mayChange: [] };
    case "hydrate":
      return { expect: { for: "nothing" }, mayChange: [MEMORY_DIR] };
  }
}

function commonValues({ params, settings }: ChangeState): Record<string, Text> {
  const checks = settings.checks.map(({ command, dir }) =>
    dir ? `\`${command}\` (in \`${dir}\`)` : `\`${command}\``,
  );
  return { dir: params.site.documentsDir, check: checks.join(", ") || "(none is set up)" };
}

function task(state: ChangeState, brief: Brief): Text {
  const values = { ...commonValues(state), ...briefValues(state, brief) };
  return { template: brief.for, values };
}

function briefValues(state: ChangeState, brief: Brief): Record<string, Text> {
  const { base, snapshot } = workspaceOf(state);
  const document = (name: string): Text => {
    const blob = snapshot.documents[name];
    return blob ? { blob } : "(There is none.)";
  };
  switch (brief.for) {
    case "intake":
    case "plan":
      return {};
    case "hydrate":
      return { memory: MEMORY_DIR, base: base.commit };
    case "clarify":
      return { questions: list(state.facts.intake?.questions ?? []), answer: brief.words };
    case "insist":
      return { answer: brief.words };
    case "apply":
      return { plan: document(DOCUMENTS.plan) };
    case "repair":
      return { what: brief.what, output: { blob: brief.output } };
    case "rework": {
      const findings = state.reviews.at(-1)?.findings;
      return {
        findings: findings ? { blob: findings } : "(A person failed the review.)",
        direction: direction(state, brief),
      };
    }
    case "review":
      return {
        type: state.facts.intake?.type ?? "feat",
        base: base.commit,
        plan: document(DOCUMENTS.plan),
        diff: { diff: { from: base.commit, to: snapshot.commit } },
        proof: proofFindings(state),
        earlier: earlierReviews(state),
      };
  }
}

function direction(state: ChangeState, { action, words }: Brief & { for: "rework" }): Text {
  const mustRevise = !action && state.fixCodeStreak >= MAX_FIX_CODE_STREAK;
  return [
    action ? `The person who asked for this change chose the action: **${action}**.` : "",
    words ? `They add: ${words}` : "",
    mustRevise ? "Fixing code alone has not been enough, so choose one of the other two." : "",
  ];
}

function proofFindings({ proof, snapshot }: ChangeState): Text {
  const findings = proof?.tree === snapshot?.tree ? proof?.findings : undefined;
  return findings
    ? { template: "proof-findings", values: { findings: list(findings.map(describeFinding)) } }
    : "";
}

function earlierReviews({ reviews }: ChangeState): Text {
  return reviews.map(({ findings, response }, index) => ({
    template: "earlier-review",
    values: {
      number: String(index + 1),
      findings: { blob: findings },
      response: response ? { blob: response } : "(No reply.)",
    },
  }));
}

function list(items: readonly string[]): string {
  return items.map((item) => `- ${item}`).join("\n") || "(No particular question.)";
}
