import { invariant } from "../../../kernel/errors.ts";
import { type Agent, allowing } from "../../../steps/agent.ts";
import type { AgentTaskSpec } from "../../../steps/agent-task.ts";
import { EMPTY_MEMORY } from "../../../steps/context/memory.ts";
import { chooseContextPlan } from "../../../steps/context/plan.ts";
import { type Text, when } from "../../../steps/context/prompt.ts";
import { describeProof } from "../../../steps/proof.ts";
import { withFallback } from "../../../steps/sandbox.ts";
import { DOCUMENTS } from "../../change/machine/survey.ts";
import { BREAKDOWN_FILE } from "./breakdown.ts";
import { COPIES_DIR, readAnswer, type Shown } from "./contracts.ts";
import type { AgentStep, GoalState } from "./state.ts";

const MAX_CORRECTIONS = 2;

/** Shared among the repositories. The reviewer has their files for the rest. */
const MAX_DIFF_CHARS = 300_000;

export const ANSWER_FILES = { breakdown: BREAKDOWN_FILE, review: DOCUMENTS.result } as const;

export function agentFor({ params, together }: GoalState, step: AgentStep): Agent {
  const agent = params.agents[step === "review" ? step : "default"];
  const checks = together?.repos.flatMap((it) => it.checks.map(({ command }) => command)) ?? [];
  return withFallback(allowing(agent, checks), params.sandboxGaps, params.sandboxFallback);
}

/** The repositories that an agent is given: those that were named, and any other with a change. */
export function reposShown({ params, together }: GoalState): Shown[] {
  const combined = together?.repos ?? [];
  const named = params.repos.map((it) => {
    const base = combined.find(({ site }) => site.repo.root === it.repo.root)?.base;
    return { ...it, ...(base && { base }) };
  });
  const others = combined
    .filter(({ site }) => !named.some(({ repo }) => repo.root === site.repo.root))
    .map(({ name, site, base }) => ({ name, repo: site.repo, ref: null, base }));
  return [...named, ...others];
}

/** Each is a conversation of its own, and is told all that it needs. */
export function agentTaskSpec(state: GoalState, step: AgentStep): AgentTaskSpec {
  const { params, workspace } = state;
  invariant(workspace, "the worktree is made before an agent is sent");
  const { limits, templates, repos } = params;
  const agent = agentFor(state, step);
  const dir = workspace.documentsDir;
  const places = reposShown(state).map(({ name }, index) =>
    index === 0
      ? `- \`${name}\` is your working directory.`
      : `- \`${name}\` has its files in \`${dir}/${COPIES_DIR}/${name}\`.`,
  );
  const values = { dir, request: { blob: params.request }, repositories: places.join("\n") };
  return {
    call: { step, agent, workspace, throwaway: null, templates, timeoutMs: limits.turnTimeoutMs },
    recipe: chooseContextPlan({ fidelity: "truncate", thread: null }, agent, EMPTY_MEMORY),
    goal: { template: "whole-goal", values },
    steps: [],
    task: step === "breakdown" ? breakdown(state, dir) : review(state, dir),
    blocks: step === "breakdown" ? "anywhere" : undefined,
    clear: [ANSWER_FILES[step]],
    inspector: { kind: readAnswer.kind, spec: { step, repos } },
    slot: { resource: "agents", capacity: limits.maxAgents },
    maxAttempts: limits.maxAttempts,
    maxCorrections: MAX_CORRECTIONS,
    retryDelayMs: limits.retryDelayMs,
  };
}

function breakdown({ params, plan, feedback }: GoalState, dir: string): Text {
  const again = plan && {
    template: "breakdown-again",
    values: { plan: { blob: plan.document }, feedback: feedback.map((it) => `- ${it}`).join("\n") },
  };
  const values = { dir, first: params.repos[0]?.name ?? "", several: when(params.repos[1]) };
  return [{ template: "breakdown", values }, again ?? ""];
}

function review({ plan, queued, together, proofs }: GoalState, dir: string): Text {
  invariant(plan && queued && together, "only what has been combined is reviewed");
  const changes = plan.changes.map(({ key, title }) => {
    const isIn = Object.hasOwn(together.commits, queued.ids[key] ?? "");
    return `- ${title}${isIn ? "" : " (the person left this one out)"}`;
  });
  const most = Math.floor(MAX_DIFF_CHARS / together.repos.length);
  const work = together.repos.map(({ name, diff }, index) => {
    const proof = proofs[index];
    const result = proof ? [describeProof(proof), proof.failure?.lastLines ?? ""] : "";
    return { template: "goal-work", values: { name, result, diff: { blob: diff, most } } };
  });
  return { template: "goal-review", values: { dir, changes: changes.join("\n"), work } };
}
