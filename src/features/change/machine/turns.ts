import { noted } from "../../../kernel/common-events.ts";
import { type Reason, reasonOf } from "../../../kernel/errors.ts";
import { type Refusal, refuse } from "../../../kernel/machine.ts";
import { showRun } from "../../../kernel/remedy.ts";
import { some } from "../../../kernel/text.ts";
import { forkOf } from "../../../steps/forge.ts";
import type { Parent, ParentWork, refoot, StartingPoint } from "../../../steps/starting-point.ts";
import type { ChangeDraft } from "./events.ts";
import { endWork, proceed } from "./sequencer.ts";
import { currentStage } from "./stages.ts";
import { type Todo, type Work, workspaceOf } from "./state.ts";
import { expose, holdFor, move, reopen } from "./todos.ts";

const MAX_TOLD = 20;

/** What a queue says to a change. A queued change does its intake, and then waits for its turn. */
export type Turn =
  | { readonly type: "enqueue"; readonly follows?: readonly Parent[] }
  | {
      readonly type: "release";
      readonly footing: StartingPoint;
      readonly elsewhere?: readonly ParentWork[];
    }
  /** Moves what it has shipped onto this, and has its author resolve what conflicts. */
  | { readonly type: "catch-up"; readonly footing: StartingPoint }
  /** Drops an order to merge. `merged` is the commit, if the forge has merged it even so. */
  | { readonly type: "unmerge"; readonly merged: string | null };

export function decideTurn(draft: ChangeDraft, turn: Turn): Refusal | null {
  if (turn.type === "release") return release(draft, turn);
  if (turn.type === "catch-up") return catchUp(draft, turn.footing);
  if (turn.type === "unmerge") return unmerge(draft, turn.merged);
  // One that is past its intake keeps the base that it has.
  const { progress, params } = draft.state;
  const queued = progress.intake !== "done" && !params.adoption;
  const follows = turn.follows && { follows: turn.follows };
  draft.add({ type: "settings.changed", settings: { queued, until: null, ...follows } });
  return null;
}

function release(
  draft: ChangeDraft,
  { footing, elsewhere }: Turn & { type: "release" },
): Refusal | null {
  const { underway, progress, settings, run } = draft.state;
  if (!settings.queued || underway?.work.do !== "hold" || progress.intake !== "ready") {
    return refuse("not_queued", `Change ${run} is not waiting for its turn.`, showRun(run));
  }
  endWork(draft, "succeeded", "");
  proceed(draft, [{ do: "refoot", footing, elsewhere }, ...underway.rest]);
  return null;
}

export function afterRefoot(
  draft: ChangeDraft,
  { footing, elsewhere = [] }: Work & { do: "refoot" },
  result: ReturnType<typeof refoot.result>,
): Todo[] {
  draft.add({ type: "work.ended" });
  if ("conflict" in result)
    return [{ do: "hold", reason: reasonOf(result.conflict), conflict: result.conflict }];
  const { base } = result;
  const since = workspaceOf(draft.state).base.commit;
  const isSame = base.commit === since;
  if (footing.stack && forkOf(draft.state.delivery.forge)) {
    const message = `No pull request can go into a fork's branch, so this one goes into ${base.branch}, and also holds the changes that it builds on.`;
    draft.add(noted("not_stacked", message));
  }
  const holds = footing.ancestors.map(({ title }) => title).slice(-MAX_TOLD);
  if (!isSame || draft.state.settings.follows?.length)
    draft.add({ type: "queue.reached", since, holds, elsewhere });
  draft.add(
    { type: "settings.changed", settings: { queued: false } },
    { type: isSame ? "base.resolved" : "base.replaced", base },
  );
  if (isSame) return [];
  return draft.state.settings.checks.length > 0
    ? [{ do: "worktree" }, { do: "baseline" }]
    : [{ do: "worktree" }];
}

function catchUp(draft: ChangeDraft, footing: StartingPoint): Refusal | null {
  const { shipped, publication, delivery, base, run } = draft.state;
  if (!shipped || !publication || !base || delivery.merged || delivery.merging || delivery.rejected)
    return refuse("not_shipped", `Change ${run} has no commit to move.`, showRun(run));
  endWork(draft, "cancelled", "it has a conflict to resolve");
  reopen(draft);
  expose(draft);
  const target = base.carries?.target ?? base.branch ?? base.name;
  const others = footing.ancestors.flatMap((it) => (it.merged ? [] : it.run));
  const branch = others.length > 0 ? `${target} with ${some(others)}` : target;
  proceed(draft, [{ do: "sync" }, { do: "restack", onto: "base", branch, footing }]);
  return null;
}

function unmerge(draft: ChangeDraft, merged: string | null): null {
  const { delivery, publication, progress, ending } = draft.state;
  if (delivery.merged || !(delivery.merging || merged)) return null;
  const reason: Reason = { code: "merge_dropped", message: "Its queue dropped the merge." };
  endWork(draft, "cancelled", "its queue dropped the merge");
  if (ending) draft.add({ type: "change.reopened" });
  draft.add(
    merged
      ? { type: "change.merged", commit: merged, byDrover: true }
      : { type: "merge.declined", reason, conflictsWith: null },
  );
  // A commit that was moved and not yet pushed is still owed to its pull request.
  const isOver = currentStage(progress) === null;
  if (merged || (isOver && publication)) proceed(draft, []);
  else proceed(draft, [holdFor(reason), ...(isOver ? [move("reset", "review-pr")] : [])]);
  return null;
}
