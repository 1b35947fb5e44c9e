import { noted } from "../../../kernel/common-events.ts";
import { invariant } from "../../../kernel/errors.ts";
import { clip, count, some } from "../../../kernel/text.ts";
import type { AgentTaskOutcome } from "../../../steps/agent-task.ts";
import { noteIfMade } from "./apply-in-intake.ts";
import { awaitMessage } from "./commit.ts";
import { recordReplies } from "./decisions.ts";
import { doubtOf } from "./documents/intake.ts";
import type { ChangeDraft } from "./events.ts";
import { recordAnswer } from "./gaps.ts";
import { mayPropose, propose } from "./lessons.ts";
import { MAX_FIX_CODE_STREAK } from "./prompts.ts";
import { afterCiRepair, afterTriage } from "./review-pr.ts";
import { endWork } from "./sequencer.ts";
import { type Brief, isHandedBack, type Todo, workspaceOf } from "./state.ts";
import { fail, move } from "./todos.ts";

type Success = AgentTaskOutcome & { succeeded: true };

/** By now the agent task's last inspection is in the state's facts. */
export function afterAgentTask(
  draft: ChangeDraft,
  brief: Brief,
  outcome: AgentTaskOutcome,
): Todo[] {
  if (brief.for === "gaps") recordAnswer(draft, outcome);
  if (!outcome.succeeded) {
    endWork(draft, "failed", outcome.reason.message.split("\n")[0] ?? "");
    if (brief.for === "gaps") return [];
    if (brief.for === "reword") return [awaitMessage(draft.state, outcome.reason.message)];
    return fail(draft, outcome.reason, brief.for === "clarify" ? [{ do: "errand", brief }] : []);
  }
  recordReplies(draft, brief, outcome);
  if (mayPropose(brief)) propose(draft, draft.state.facts.lesson);
  switch (brief.for) {
    case "intake":
    case "adopt":
    case "clarify":
      return afterIntake(draft);
    case "recheck":
      return afterRecheck(draft, brief);
    case "plan":
      return afterPlan(draft);
    case "review":
      return afterReview(draft);
    case "gaps":
    case "reword":
      endWork(draft, "succeeded", outcome.gist);
      return [];
    case "hydrate":
      endWork(draft, "succeeded", outcome.gist);
      return [move("finish", "hydrate")];
    case "triage":
      endWork(draft, "succeeded", outcome.gist);
      return afterTriage(draft);
    case "ci":
      endWork(draft, draft.state.facts.noChange ? "no_change_needed" : "succeeded", outcome.gist);
      return afterCiRepair(draft, brief);
    case "resolve":
      draft.add({ type: "conflicts.resolved" }, noted("conflict_resolved", resolved(brief)));
      // Entering apply brings the plan's duty with it, which was done long ago.
      if (draft.state.duty?.for === "apply")
        draft.add({ type: "duty.done", reply: null, action: null });
      endWork(draft, "succeeded", outcome.gist);
      return [];
    default:
      return afterApply(draft, brief, outcome);
  }
}

const resolved = ({ onto, files }: Brief & { for: "resolve" }): string =>
  `It conflicted with ${onto}, in ${some(files)}. Its author resolved that.`;

function afterIntake(draft: ChangeDraft): Todo[] {
  const { facts, progress } = draft.state;
  invariant(facts.intake, "an intake errand succeeds only with an intake");
  const { confidence, title, unscored } = facts.intake;
  draft.add({ type: "confidence.scored", score: confidence.score });
  const score = `confidence ${confidence.score.toFixed(1)} of 5`;
  const said = noteIfMade(draft) ? `${score}; small, and made in this turn` : score;
  endWork(draft, "succeeded", title ? `${title} (${said})` : said);
  if (unscored > 0) {
    const message = `The score leaves out ${count(unscored, "assumption")} with no readable scores.`;
    draft.add(noted("assumptions_unscored", message));
  }
  return progress.intake === "active" ? [move("advance", "intake")] : [];
}

/** Doubts that a person has let pass do not stop the change again. */
function afterRecheck(draft: ChangeDraft, { was }: Brief & { for: "recheck" }): Todo[] {
  afterIntake(draft);
  const now = doubtOf(draft.state.facts.intake);
  const isWorse =
    now.score < was.score || now.unresolved.some((it) => !was.unresolved.includes(it));
  return isWorse ? [] : [move("finish", "intake")];
}

function afterPlan(draft: ChangeDraft): Todo[] {
  const { plan } = draft.state.facts;
  invariant(plan, "a plan errand succeeds only with a plan");
  const size = `${count(plan.tasks, "task")}, ${count(plan.acceptance, "acceptance item")}`;
  endWork(draft, "succeeded", size);
  return [];
}

function afterApply(draft: ChangeDraft, brief: Brief, { reply, gist }: Success): Todo[] {
  const { facts, fixCodeStreak } = draft.state;
  const { action, noChange, declined, tooBig, title } = facts;
  if (tooBig) return outgrow(draft, tooBig);
  if (title && !facts.intake) draft.add({ type: "work.named", title });
  draft.add({ type: "duty.done", reply, action });
  const account = title ? gist.replace(/\W*\bCommit\W*:.*/, ".") : gist;
  // Steering may well be met already, and the reviewer will see whether it is.
  const isAskedAgain = brief.for === "revise" || (brief.for === "insist" && brief.tree);
  if (declined || (noChange && isAskedAgain)) {
    endWork(draft, "declined", clip(declined ?? noChange ?? "", 200));
    return [{ do: "ask", topic: "declined" }];
  }
  endWork(
    draft,
    noChange ? "no_change_needed" : "succeeded",
    noChange ? clip(noChange, 500) : account,
  );
  const wasToldToRevise = brief.for === "rework" && !brief.action;
  if (wasToldToRevise && action === "fix-code" && fixCodeStreak >= MAX_FIX_CODE_STREAK) {
    const message = "The agent was told to revise the plan this time, and again changed only code.";
    draft.add(noted("plan_not_revised", message));
  }
  return [];
}

/** The author has said that the job is bigger than it looked, so it gets the steps that it went without. */
export function outgrow(draft: ChangeDraft, why: string): Todo[] {
  endWork(draft, "too_big", clip(why, 500));
  draft.add({ type: "lane.chosen", lane: "light", by: "author", tasks: null });
  return draft.state.facts.intake ? [] : [move("reset", "intake")];
}

function afterReview(draft: ChangeDraft): Todo[] {
  const { facts, cycles, params, delivery } = draft.state;
  const { review } = facts;
  invariant(review, "a review errand succeeds only with a verdict");
  draft.add({ type: "review.given", review });
  if (review.passed) {
    draft.add({ type: "tree.approved", tree: workspaceOf(draft.state).snapshot.tree });
    const others = review.others > 0 ? `, with ${count(review.others, "suggestion")}` : "";
    endWork(draft, "succeeded", `passed${others}`);
    return [move("finish", "review")];
  }
  endWork(draft, "failed", `${count(review.mustFix, "must-fix finding")}: ${review.headlines[0]}`);
  const isSpent = cycles - delivery.cyclesBefore >= params.limits.maxCycles;
  if (isSpent || isHandedBack(draft.state)) return [move("fail", "review")];
  draft.add({ type: "duty.assigned", duty: { for: "rework", action: null, words: null } });
  return [move("fail", "review"), move("reset", "apply")];
}
