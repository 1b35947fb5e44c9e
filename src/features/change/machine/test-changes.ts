import type { Finding, JudgedFinding } from "../../../steps/finding.ts";
import { findingKey } from "../../../steps/proof.ts";
import type { ChangeState } from "./state.ts";
import type { ToJudge } from "./survey.ts";

// Which findings a reviewer is asked to judge against the request, and how long its word stands.

const CHANGES_EXPECTATION: readonly Finding["code"][] = [
  "test_changed",
  "test_deleted",
  "test_weakened",
  "test_skipped",
  "test_not_run",
  "base_test_fails",
  "snapshot_changed",
  "fixture_changed",
];

export function findingsToReview({ proof, snapshot }: ChangeState): readonly Finding[] {
  return (proof?.tree === snapshot?.tree && proof?.findings) || [];
}

export function toJudge(findings: readonly Finding[]): ToJudge[] {
  const keys = findings.map(findingKey);
  return findings.flatMap(({ code }, index) => {
    // Findings that differ only in their lines are judged apart.
    const alike = keys.slice(0, index).filter((key) => key === keys[index]).length;
    const key = `${keys[index]}${alike}`;
    return CHANGES_EXPECTATION.includes(code) ? [{ number: index + 1, key }] : [];
  });
}

/** A judgement is of the code that its reviewer read. It outlasts a clean rebase, and no edit. */
export function withJudgements(state: ChangeState, findings: readonly Finding[]): JudgedFinding[] {
  const { reviews, approved, snapshot, progress, delivery } = state;
  const stands =
    progress.review === "failed" || (approved === snapshot?.tree && delivery.fixes === 0);
  const judgements = (stands && reviews.at(-1)?.judgements) || {};
  const byNumber = new Map(toJudge(findings).map(({ number, key }) => [number, judgements[key]]));
  return findings.map((finding, index) => {
    const judgement = byNumber.get(index + 1);
    return judgement ? { ...finding, judgement } : finding;
  });
}
