import type { Effect } from "../../../kernel/effect.ts";
import { invariant } from "../../../kernel/errors.ts";
import { remedy } from "../../../kernel/remedy.ts";
import { count, lastPart, some } from "../../../kernel/text.ts";
import { hold, type Question, question } from "../../../kernel/waits.ts";
import { agentTask } from "../../../steps/agent-task.ts";
import { prove } from "../../../steps/proof.ts";
import { sandboxQuestion } from "../../../steps/sandbox.ts";
import { agentTaskSpec, reposShown } from "./agent-tasks.ts";
import { checkOut, combine, enqueue } from "./contracts.ts";
import { type GoalState, type Plan, unnamedRepos } from "./state.ts";

export function owed(state: GoalState): Effect[] {
  if (!state.underway) return [];
  const { params, plan, queued, together, proofs } = state;
  const { key, work } = state.underway;
  const { title, request, terms, repos, site } = params;
  switch (work.do) {
    case "ask-sandbox":
      return [question.owe(key, sandboxQuestion(params.sandboxGaps, Object.values(params.agents)))];
    case "checkout": {
      // Planning only reads, so it does not wait for set-up.
      const furnishing = { ...site.furnishing, ...(!together && { setup: [], copy: [] }) };
      return [checkOut.owe(key, { site: { ...site, furnishing }, repos: reposShown(state) })];
    }
    case "agent":
      return [agentTask.owe(key, agentTaskSpec(state, work.step))];
    case "hold":
      return [hold.owe(key, { reason: work.reason })];
    case "ask":
      invariant(plan, "a plan is made before it is offered");
      return [question.owe(key, planQuestion(state, plan))];
    case "enqueue": {
      invariant(plan, "a plan is made before it is accepted");
      const named = repos.map(({ repo }) => repo.root);
      return [enqueue.owe(key, { title, request, plan, terms, named })];
    }
    case "combine":
      invariant(queued, "changes are queued before they are combined");
      return [combine.owe(key, { ...queued, site, repos })];
    case "proof": {
      const next = together?.repos[proofs.length];
      invariant(next, "each repository is proved once");
      const { checks, base, since } = next;
      return [prove.owe(key, { site: next.site, checks, commit: base.commit, base: since })];
    }
  }
}

function planQuestion(state: GoalState, { changes }: Plan): Question {
  const unnamed = unnamedRepos(state);
  const warning =
    unnamed.length > 0 ? ` It also changes ${some(unnamed)}, which you did not name.` : "";
  return {
    reason: {
      code: "confirm_plan",
      message: `Put this plan of ${count(changes.length, "change")} on the queue?${warning}`,
      remedies: [remedy("Edit it", "edit_plan", { id: state.run })],
    },
    details: changes.map(
      ({ key, title, repo, after }) =>
        `${key}: ${title} (${[lastPart(repo), ...(after.length > 0 ? [`after ${after.join(", ")}`] : [])].join(", ")})`,
    ),
    options: [
      { id: "accept", label: "Accept it" },
      { id: "drop", label: "Drop the goal" },
    ],
    text: "what to change, to send it back",
  };
}
