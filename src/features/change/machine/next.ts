import type { Reason } from "../../../kernel/errors.ts";
import type { Ending } from "../../../kernel/machine.ts";
import { shortSha } from "../../../kernel/text.ts";
import { isSandboxUnsettled } from "../../../steps/sandbox.ts";
import { intakeBrief, isAlreadyMade } from "./apply-in-intake.ts";
import { areAttemptsDue, hasAttemptEnded } from "./attempts/due.ts";
import { deliver, isProved } from "./deliver.ts";
import { passesGate } from "./documents/intake.ts";
import type { ChangeDraft } from "./events.ts";
import { showGaps } from "./gaps.ts";
import { chooseLane } from "./lane.ts";
import { towardMerge } from "./merge.ts";
import { inReviewPr } from "./review-pr.ts";
import { joinSideBaseline } from "./side-baseline.ts";
import { currentStage, type Stage } from "./stages.ts";
import { type ChangeState, type Todo, workspaceOf } from "./state.ts";
import { actOnSteering } from "./steering.ts";
import { end, move, send } from "./todos.ts";

// What a change does next is read from its progress map and its facts, and from nothing else. So
// an interrupted change, or one that a person has moved by hand, carries on from where it stands.

/** Returns nothing only when it has changed the state, so that asking again gets further. */
export function whatNext(draft: ChangeDraft): Todo[] {
  const { state } = draft;
  const stage = currentStage(state.progress);
  const { merging, merged } = state.delivery;
  if (merging) return towardMerge(draft, merging);
  const steered = actOnSteering(draft);
  if (steered) return steered;
  if (hasAttemptEnded(state)) return [{ do: "attempts" }];
  if (stage === null || (merged && stage !== "review-pr")) return end(draft, conclusion(state));
  const joined = joinSideBaseline(draft);
  if (joined) return joined;
  const preparation = unprepared(state);
  if (preparation) return [preparation];
  if (state.progress[stage] === "pending") return [move("start", stage)];
  if (state.drift !== "nobody" && !merged) return [{ do: "sync" }];
  return IN_STAGE[stage](draft);
}

/** All of this is begun before the first token is spent. */
function unprepared(state: ChangeState): Todo | null {
  if (isSandboxUnsettled(state.params.sandboxGaps, state.settings.sandboxFallback))
    return { do: "ask", topic: "sandbox" };
  if (!state.base) return { do: "base" };
  if (!state.snapshot) return { do: "worktree" };
  const isDue = !state.baselined && !state.sideBaseline && state.settings.checks.length > 0;
  return isDue ? { do: "baseline" } : null;
}

const IN_STAGE: Readonly<Record<Stage, (draft: ChangeDraft) => Todo[]>> = {
  intake({ state }) {
    const { progress, facts, settings, params } = state;
    // A queue gives a change its turn once its intake is ready, so that state is passed through.
    if (state.lane === "quick")
      return [move(progress.intake === "active" ? "advance" : "finish", "intake")];
    if (progress.intake === "active" || !facts.intake)
      return [send(entersLate(state) ? { for: "adopt" } : intakeBrief(state))];
    const clear = passesGate(facts.intake) && !params.reviewIntake;
    return clear || settings.force ? [move("finish", "intake")] : [{ do: "ask", topic: "gate" }];
  },

  apply(draft) {
    if (entersLate(draft.state) && !draft.state.lane) return passOverApply(draft);
    if (draft.state.progress.apply === "active") {
      chooseLane(draft);
      if (isAlreadyMade(draft.state)) draft.add({ type: "duty.done", reply: null, action: null });
      const { facts, duty, delivery, params, isPlanless } = draft.state;
      if (delivery.conflicts) return [send({ for: "resolve", ...delivery.conflicts })];
      if (!facts.plan && !params.origin && !isPlanless) return [send({ for: "plan" })];
      if (areAttemptsDue(draft.state)) return [{ do: "attempts" }];
      if (duty) return [send(duty)];
    }
    const { state } = draft;
    const { tree } = workspaceOf(state).snapshot;
    if (tree === state.startTree && state.facts.noChange)
      return [{ do: "ask", topic: "no-change" }];
    if (!isProved(state, tree)) return [{ do: "proof" }];
    return showGaps(draft) ?? [move("finish", "apply")];
  },

  review({ state }) {
    if (state.progress.review === "failed") return [{ do: "ask", topic: "rework" }];
    // A review can fail only while it is active.
    if (state.progress.review === "ready") return [move("reset", "review")];
    // The reviewer is told what the proof found. Code from outside, or edited since, has had none.
    const isUnproved = state.proof
      ? state.proof.tree !== state.snapshot?.tree
      : state.params.adoption || state.delivery.pull;
    return isUnproved ? [{ do: "proof" }] : [send({ for: "review" })];
  },

  hydrate({ state }) {
    const wanted = state.params.hydrate ?? state.facts.hasMemory;
    const due = wanted && state.progress.hydrate === "active";
    return due ? [send({ for: "hydrate" })] : [move("finish", "hydrate")];
  },

  ship: (draft) => deliver(draft) ?? [move("finish", "ship")],

  "review-pr": inReviewPr,
};

const entersLate = ({ params }: ChangeState): boolean => params.adoption?.progress === null;

/** Review's hook goes first, so that no watcher ever sees the later stages skipped. */
function passOverApply(draft: ChangeDraft): Todo[] {
  draft.add({ type: "lane.chosen", lane: "full", by: "adoption", tasks: null });
  return [
    { do: "hook", stage: "review", when: "pre" },
    move("skip", "apply"),
    { ...move("reset", "review"), hooked: true },
  ];
}

export function conclusion({ publication, delivery, base, params, shipped }: ChangeState): Ending {
  if (delivery.merged) {
    const went = `It went into ${base?.branch} as ${shortSha(delivery.merged)}`;
    const reason: Reason = delivery.unproved
      ? {
          code: "merged_unproved",
          message: `${went}, which is not exactly the code that was proved: its branch or its base moved as it was merged. Run the check on ${base?.branch}.`,
        }
      : { code: "merged", message: `${went}.` };
    return { status: "succeeded", reason };
  }
  if (publication || (params.origin && shipped)) return { status: "succeeded", reason: null };
  const message = "Its stages were closed by hand before Drover had shipped a checked commit.";
  return { status: "cancelled", reason: { code: "not_shipped", message } };
}
