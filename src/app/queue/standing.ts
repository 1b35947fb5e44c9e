import type { RunRecord } from "../../kernel/engine.ts";
import { outline } from "../../machines/change/outline.ts";
import { offeredBranch } from "../../machines/change/state.ts";
import type { Standing } from "../../machines/queue/contracts.ts";
import { spendOf } from "../../steps/usage.ts";
import { changeState } from "../machines.ts";

const MAX_HOLDS = 10;

const WAITS_FOR_TURN = ["queued", "pick_conflict"];

export function standingOf(record: RunRecord): Standing {
  const state = changeState(record);
  const { status, wakesAt = null, title } = record.summary;
  const { change } = outline(state);
  const { settings, progress, base, shipped, delivery, publication } = state;
  const { proof, accepted, merged, pr, confidence, notMerged } = change;
  const code = record.summary.reason?.code ?? "";

  function at(): Standing["at"] {
    if (merged) return "merged";
    if (status === "cancelled") return "closed";
    if (status === "failed") return "failed";
    // A pull request that nobody has reviewed in time is still enough to build on.
    const rests =
      status === "succeeded" ||
      (publication && (code === "review_timeout" || code === notMerged?.code));
    if (rests) return "shipped";
    if (wakesAt !== null) return "sleeping";
    return WAITS_FOR_TURN.includes(code) && progress.intake === "ready" ? "queued" : "waiting";
  }

  const now = at();
  const commit = delivery.pushed ?? (publication && shipped?.commit);
  const holds = proof?.verdict === "held" && !accepted ? proof.findings.slice(0, MAX_HOLDS) : [];
  const offered = {
    branch: offeredBranch(state),
    pr,
    merged,
    verdict: proof?.verdict ?? null,
    holds,
  };
  return {
    at: now,
    reason: (now === "shipped" && notMerged) || record.summary.reason,
    released: !settings.queued,
    ...{ wakesAt, title, confidence, spend: spendOf(record.summary) },
    work:
      base && commit ? { from: base.commit, commit: shipped?.commit ?? commit, ...offered } : null,
  };
}
