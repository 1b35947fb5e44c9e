import type { Reason } from "../../../kernel/errors.ts";
import { invariant } from "../../../kernel/errors.ts";
import type { EffectInput } from "../../../kernel/machine.ts";
import { count, shortSha, some } from "../../../kernel/text.ts";
import {
  countFindings,
  describeFindings,
  describeProof,
  type Proof,
} from "../../../steps/proof.ts";
import { commitChange, crossedBy, MESSAGE_REFUSED, messageRefused } from "../../../steps/ship.ts";
import { beginWork, endWork, halt, raiseCard } from "./acts.ts";
import { reopen } from "./claims.ts";
import { EXECUTOR, SUPERVISOR } from "./definition.ts";
import type { LoopDraft } from "./events.ts";
import { redResult } from "./round-end.ts";
import { hasNode, type LoopState } from "./state.ts";

// From a passed final audit to a proved commit of exactly the audited tree, which ends the loop's own work.

export function advanceCommit(draft: LoopDraft): void {
  const { proof, shipped, base, findingsAllowed, ledger } = draft.state;
  invariant(proof, "a closed loop has its proof");
  if (ledger.cards.length > 0) return;
  if (proof.verdict === "held" && !findingsAllowed) {
    const findings = proof.findings ?? [];
    const question = `The goal's commands pass, but the proof is held on ${count(countFindings(findings), "finding")}. Does the work stand? If you ship it, you accept them when you merge.`;
    const options = ["It stands: ship it as held", "Send it back"];
    raiseCard(
      draft,
      { question, why: describeFindings(findings, 10).join("\n"), options },
      "findings",
    );
  } else if (proof.tree === base?.tree) {
    const reason: Reason = {
      code: "no_change_needed",
      message: "The goal was already met, so nothing was changed.",
    };
    draft.add({ type: "loop.ended", ending: { status: "succeeded", reason }, publication: null });
  } else if (!shipped) beginWork(draft, EXECUTOR, { do: "commit" }, "commit");
  else if (shipped.tree !== proof.tree) beginWork(draft, EXECUTOR, { do: "reprove" }, "proof");
  else
    draft.add({
      type: "loop.ended",
      ending: { status: "succeeded", reason: null },
      publication: null,
    });
}

/** It follows the word "Review". */
export function auditAccount(state: LoopState): string {
  const by = hasNode(state, SUPERVISOR) ? "the supervisor" : "the owner";
  return `passed: ${by} accepted the work of a loop, after ${count(state.ledger.round - 1, "round")}`;
}

export function afterCommit(draft: LoopDraft, input: EffectInput): void {
  const result = commitChange.result(input);
  if ("shipped" in result) {
    const { shipped, rewritten = [] } = result;
    const crossed = crossedBy(rewritten, draft.state.params.definition.redLines);
    if (crossed) {
      const message = `A commit hook changed ${some(crossed.paths)}, against the red line "${crossed.rule}". Nothing was shipped. Keep the hook from that, then resume.`;
      endWork(draft, EXECUTOR, "failed", message);
      draft.add({ type: "worktree.spoiled" });
      halt(draft, { code: "red_line", message });
      return;
    }
    draft.add({ type: "commit.made", shipped });
    endWork(
      draft,
      EXECUTOR,
      "succeeded",
      `${shortSha(shipped.commit)} on ${draft.state.params.site.branch}`,
    );
  } else if (result.ofMessage) {
    // No round could put that right, since the executor does not write the message.
    endWork(draft, EXECUTOR, "failed", MESSAGE_REFUSED);
    halt(draft, messageRefused(draft.state.params.site.documentsDir, result.lastLines));
  } else sendBack(draft, "The repository's commit hook refused the commit", result.lastLines);
}

/** A commit hook has rewritten the audited tree. */
export function afterReproof(draft: LoopDraft, proof: Proof): void {
  if (proof.failure) {
    sendBack(
      draft,
      `After the commit hook's edits, ${describeProof(proof)}`,
      proof.failure.lastLines,
    );
    return;
  }
  endWork(draft, EXECUTOR, proof.verdict === "held" ? "held" : "succeeded", describeProof(proof));
  draft.add({ type: "goal.proved", proof });
}

function sendBack(draft: LoopDraft, what: string, output: string): void {
  endWork(draft, EXECUTOR, "failed", what);
  reopen(draft, redResult(what, output));
  draft.add({ type: "worktree.spoiled" });
}
