import { noted } from "../../kernel/common-events.ts";
import type { Reason } from "../../kernel/errors.ts";
import type { Ending } from "../../kernel/machine.ts";
import { count } from "../../kernel/text.ts";
import { GATE } from "./documents/confidence.ts";
import type { ChangeDraft } from "./events.ts";
import { currentStage, type Stage, type StatusEvent } from "./stages.ts";
import { type Brief, type ChangeState, type Move, type Todo, workspaceOf } from "./state.ts";

// What a change does next is read from its progress map and its facts, and from nothing else. So
// an interrupted change, or one that a person has moved by hand, carries on from where it stands.

export const move = (event: StatusEvent, stage: Stage): Move => ({ do: "move", event, stage });

const send = (brief: Brief): Todo => ({ do: "errand", brief });

/** Returns nothing only when it has ended the change. */
export function whatNext(draft: ChangeDraft): Todo[] {
  const { state } = draft;
  const stage = currentStage(state.progress);
  if (stage === null) return end(draft, conclusion(state));
  const preparation = unprepared(state);
  if (preparation) return [preparation];
  if (state.progress[stage] === "pending") return [move("start", stage)];
  if (state.drift !== "nobody") return [{ do: "sync" }];
  return IN_STAGE[stage](draft);
}

/** All of this comes before the first token is spent. */
function unprepared(state: ChangeState): Todo | null {
  const lacksSandbox = Object.keys(state.params.sandboxGaps).length > 0;
  if (lacksSandbox && !state.settings.sandboxFallback) return { do: "ask", topic: "sandbox" };
  if (!state.base) return { do: "base" };
  if (!state.snapshot) return { do: "worktree" };
  return state.baselined || state.settings.checks.length === 0 ? null : { do: "baseline" };
}

const IN_STAGE: Readonly<Record<Stage, (draft: ChangeDraft) => Todo[]>> = {
  intake({ state }) {
    const { progress, facts, settings, params } = state;
    if (progress.intake === "active" || !facts.intake) return [send({ for: "intake" })];
    const clear = facts.intake.confidence.score >= GATE && !params.reviewIntake;
    return clear || settings.force ? [move("finish", "intake")] : [{ do: "ask", topic: "gate" }];
  },

  apply(draft) {
    if (draft.state.progress.apply === "active") {
      chooseLane(draft);
      const { facts, duty } = draft.state;
      if (!facts.plan) return [send({ for: "plan" })];
      if (duty) return [send(duty)];
    }
    const { state } = draft;
    const { tree } = workspaceOf(state).snapshot;
    if (tree === state.startTree && state.facts.noChange)
      return [{ do: "ask", topic: "no-change" }];
    return isProved(state, tree) ? [move("finish", "apply")] : [{ do: "proof" }];
  },

  review({ state }) {
    if (state.progress.review === "failed") return [{ do: "ask", topic: "rework" }];
    // A review can fail only while it is active.
    if (state.progress.review === "ready") return [move("reset", "review")];
    return [send({ for: "review" })];
  },

  hydrate({ state }) {
    const wanted = state.params.hydrate ?? state.facts.hasMemory;
    const due = wanted && state.progress.hydrate === "active";
    return due ? [send({ for: "hydrate" })] : [move("finish", "hydrate")];
  },

  ship(draft) {
    const { state } = draft;
    const { snapshot, base } = workspaceOf(state);
    const { approved, shipped } = state;
    if (approved !== "by-hand" && approved !== snapshot.tree && shipped?.tree !== snapshot.tree) {
      const message = "The code was edited after its review, so it is reviewed again.";
      draft.add(noted("edited_after_review", message));
      return [move("reset", "review")];
    }
    if (shipped) {
      if (!isProved(state, shipped.tree)) return [{ do: "proof" }];
      return state.publication ? [move("finish", "ship")] : [{ do: "publish" }];
    }
    if (snapshot.tree === base.tree) {
      const reason = { code: "no_change", message: "The worktree does not differ from the base." };
      return fail(draft, reason, [move("reset", "apply")]);
    }
    return isProved(state, snapshot.tree) ? [{ do: "commit" }] : [{ do: "proof" }];
  },

  // Without a pull request there are no comments to wait for.
  "review-pr": ({ state }) => [
    move(state.progress["review-pr"] === "failed" ? "start" : "skip", "review-pr"),
  ],
};

function isProved({ proof }: ChangeState, tree: string): boolean {
  return proof?.tree === tree && proof.verdict !== "failed";
}

/** The one fork. It waits for the plan, because a task count is a fact and not a forecast. */
function chooseLane(draft: ChangeDraft): void {
  const { lane, facts, params } = draft.state;
  if (lane) return;
  if (facts.plan) {
    const { tasks } = facts.plan;
    const bySize = tasks <= params.limits.lightMaxTasks ? "light" : "full";
    const by = params.lane ? "flag" : "task_count";
    draft.add({ type: "lane.chosen", lane: params.lane ?? bySize, by, tasks });
  } else if (facts.intake?.large && params.lane !== "light") {
    draft.add({ type: "lane.chosen", lane: "full", by: "large_intake", tasks: null });
  }
}

/** Sends the author back to mend what a check or a commit hook refused, within the bound. */
export function repair(draft: ChangeDraft, duty: Brief & { for: "repair" }, cause: Reason): Todo[] {
  const { repairs, params, progress } = draft.state;
  const todos = progress.apply === "active" ? [] : [move("reset", "apply")];
  draft.add({ type: "duty.assigned", duty });
  if (repairs < params.limits.maxRepairs) return todos;
  const message = `After ${count(repairs, "repair")}, ${duty.what}:\n${cause.message}`;
  return fail(draft, { code: cause.code, message }, todos);
}

export function fail(draft: ChangeDraft, reason: Reason, retry: readonly Todo[]): Todo[] {
  return end(draft, { status: "failed", reason }, retry);
}

export function end(draft: ChangeDraft, ending: Ending, retry: readonly Todo[] = []): Todo[] {
  draft.add({ type: "change.ended", ending, retry });
  return [];
}

function conclusion({ publication }: ChangeState): Ending {
  if (publication) return { status: "succeeded", reason: null };
  const message = "Its stages were closed by hand before Drover had shipped a checked commit.";
  return { status: "cancelled", reason: { code: "not_shipped", message } };
}
