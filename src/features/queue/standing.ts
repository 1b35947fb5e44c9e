import type { RunRecord } from "../../kernel/engine.ts";
import { count } from "../../kernel/text.ts";
import type { Finding } from "../../steps/finding.ts";
import { countFindings } from "../../steps/proof.ts";
import { INHERITED } from "../../steps/starting-point.ts";
import { spendOf } from "../../steps/usage.ts";
import { outline } from "../change/machine/outline.ts";
import { allowedSecrets } from "../change/machine/secrets.ts";
import { offeredBranch } from "../change/machine/state.ts";
import { changeState } from "../change/record.ts";
import type { ChangeStatus } from "./machine/contracts.ts";

const MAX_HOLDS = 10;

const WAITS_FOR_TURN = ["queued", "pick_conflict"];

/** Its own come first, since those are what its dependents take from it. */
function fewOf(findings: readonly Finding[]): Finding[] {
  const all = findings.toSorted(
    (a, b) => Number(a.code === INHERITED) - Number(b.code === INHERITED),
  );
  const rest = countFindings(all.slice(MAX_HOLDS).filter(({ code }) => code !== INHERITED));
  const more: Finding = {
    code: "more_findings",
    message: `And ${count(rest, "more finding")}.`,
    file: null,
    line: null,
  };
  return [...all.slice(0, MAX_HOLDS), ...(rest > 0 ? [more] : [])];
}

export function standingOf(record: RunRecord): ChangeStatus {
  const state = changeState(record);
  const { status, wakesAt = null, title } = record.summary;
  const { change } = outline(state);
  const { settings, progress, base, shipped, delivery, publication } = state;
  const { proof, accepted, merged, pr, confidence, notMerged } = change;
  const code = record.summary.reason?.code ?? "";

  function at(): ChangeStatus["at"] {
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
  const work = state.underway?.work;
  const commit = delivery.pushed ?? (publication && shipped?.commit);
  const holds = proof?.verdict === "held" && !accepted ? (state.proof?.findings ?? []) : [];
  const offered = {
    branch: offeredBranch(state),
    pr,
    merged,
    verdict: proof?.verdict ?? null,
    ...(proof && { grade: proof.strength.grade }),
    ...(state.proof?.ahead && { isProvedAhead: true as const }),
    holds: fewOf(holds),
    allowed: allowedSecrets(state),
    ...(base?.carries?.digest && { digest: base.carries.digest }),
    ...(!shipped && { isReworked: true as const }),
  };
  return {
    at: now,
    reason: (now === "shipped" && notMerged) || record.summary.reason,
    released: !settings.queued,
    ...(now === "waiting" &&
      shipped &&
      notMerged?.code === "merge_dropped" && { isMergeCut: true }),
    ...(work?.do === "hold" && work.conflict && { conflict: work.conflict }),
    ...{ wakesAt, title, confidence, spend: spendOf(record.summary) },
    work:
      base && commit ? { from: base.commit, commit: shipped?.commit ?? commit, ...offered } : null,
  };
}
