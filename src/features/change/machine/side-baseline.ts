import type { Proof } from "../../../steps/proof.ts";
import { baselineStep, judgeBaseline } from "./baseline.ts";
import type { ChangeDraft } from "./events.ts";
import type { Todo } from "./state.ts";

// The one exception to a change doing one thing at a time: a slow baseline goes on beside the intake.
// Its result is only kept until the intake has ended, so that it never cuts the agent's turn short.

/** A check that cannot start has usually said so by then, and nothing has been spent. */
const HEAD_START_MS = 10_000;

/** The key of the timer that ends it. */
export const HEAD_START = "baseline-head-start";

/**
 * Times a change's first baseline. A later one follows trouble with the check, and an adopted branch's
 * intake must know the litter. A queue's changes take their baselines again when their turn comes.
 */
export function timeBaseline(draft: ChangeDraft, at: number): void {
  const { underway, visits, progress, params, settings, intakeAtMs } = draft.state;
  const isFirst = underway?.work.do === "baseline" && visits.baseline === 1 && intakeAtMs === null;
  const isIntakeNext = progress.intake === "active" && underway?.rest.length === 0;
  if (isFirst && isIntakeNext && !params.adoption && !settings.queued)
    draft.add({ type: "baseline.timed", untilMs: at + HEAD_START_MS });
}

export function keepSideResult(draft: ChangeDraft, key: string, proof: Proof): void {
  draft.add(
    { type: "step.ended", key, name: "baseline", ...baselineStep(proof) },
    { type: "baseline.kept", proof },
  );
}

/** Null while the intake is still to be written. After that, nothing is done without the result. */
export function joinSideBaseline(draft: ChangeDraft): Todo[] | null {
  const { sideBaseline, progress } = draft.state;
  if (!sideBaseline || progress.intake === "active") return null;
  if (!sideBaseline.proof) return [{ do: "baseline" }];
  draft.add({ type: "baseline.cleared" });
  return judgeBaseline(draft, sideBaseline.proof);
}

/** The change then takes its baseline again before anything else. */
export function dropSideBaseline(draft: ChangeDraft): void {
  const { sideBaseline } = draft.state;
  if (!sideBaseline) return;
  const { key, proof } = sideBaseline;
  const summary = "it will be run again";
  if (!proof)
    draft.add({ type: "step.ended", key, name: "baseline", outcome: "cancelled", summary });
  draft.add({ type: "baseline.cleared" });
}
