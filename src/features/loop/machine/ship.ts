import { invariant } from "../../../kernel/errors.ts";
import { within } from "../../../kernel/glob.ts";
import type { EffectInput } from "../../../kernel/machine.ts";
import { count, shellWord, shortSha, some } from "../../../kernel/text.ts";
import {
  countFindings,
  describeFindings,
  describeProof,
  type Proof,
} from "../../../steps/proof.ts";
import { commitChange, type Limited, type Offer, publish } from "../../../steps/ship.ts";
import { beginWork, endWork, halt, raiseCard } from "./acts.ts";
import { reopen } from "./claims.ts";
import { EXECUTOR, SUPERVISOR } from "./definition.ts";
import type { LoopDraft } from "./events.ts";
import { redResult } from "./round-end.ts";
import { hasNode, type LoopState, workspaceOf } from "./state.ts";

// From a passed final audit to a branch or a pull request of exactly the audited tree.

export function advanceShipping(draft: LoopDraft): void {
  const { proof, shipped, base, findingsAllowed, ledger } = draft.state;
  invariant(proof, "a closed loop has its proof");
  if (ledger.cards.length > 0) return;
  if (proof.verdict === "held" && !findingsAllowed) {
    const findings = proof.findings ?? [];
    const question = `The goal's commands pass, but the proof is held on ${count(countFindings(findings), "finding")}. Does the work stand?`;
    const options = ["It stands: ship it as held", "Send it back"];
    raiseCard(
      draft,
      { question, why: describeFindings(findings, 10).join(" "), options },
      "findings",
    );
  } else if (proof.tree === base?.tree) {
    const reason = {
      code: "no_change_needed",
      message: "The goal was already met, so nothing was changed.",
    };
    draft.add({ type: "loop.ended", ending: { status: "succeeded", reason }, publication: null });
  } else if (!shipped) beginWork(draft, EXECUTOR, { do: "commit" }, "commit");
  else if (shipped.tree !== proof.tree) beginWork(draft, EXECUTOR, { do: "reprove" }, "proof");
  else beginWork(draft, EXECUTOR, { do: "publish" }, "publish");
}

/** It follows the word "Review". */
export function auditAccount(state: LoopState): string {
  const by = hasNode(state, SUPERVISOR) ? "the supervisor" : "the owner";
  return `passed: ${by} accepted the work of a loop, after ${count(state.ledger.round - 1, "round")}.`;
}

export function offerOf(state: LoopState, proof: Offer["account"]["proof"]): Offer {
  const { title, request, forge, site } = state.params;
  return {
    ...{ workspace: workspaceOf(state), forge, branch: site.branch, commit: proof.commit },
    ...{ pushed: null, pull: null, attempt: 1, reviewer: null, allowed: state.allowed },
    account: { title, request, proof, source: null, review: auditAccount(state), reviews: [] },
  };
}

export function afterCommit(draft: LoopDraft, input: EffectInput): void {
  const result = commitChange.result(input);
  if ("shipped" in result) {
    const { shipped, rewritten = [] } = result;
    const crossed = draft.state.params.definition.redLines.find(
      ({ paths }) => within(rewritten, paths).length > 0,
    );
    if (crossed) {
      const message = `A commit hook changed ${some(within(rewritten, crossed.paths))}, against the red line "${crossed.rule}". Nothing was shipped. Keep the hook from that, then resume.`;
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

export function afterPublish(draft: LoopDraft, input: EffectInput): void {
  const result = publish.result(input) as ReturnType<typeof publish.result> | Limited;
  if ("publication" in result) {
    // A forge's own commands are for changes, so a loop's pull request is merged on its page.
    const { pr } = result.publication;
    const look = `git show ${shellWord(draft.state.params.site.branch)}`;
    const publication = { ...result.publication, ...(pr && { look, merge: pr }) };
    endWork(draft, EXECUTOR, "succeeded", publication.pr ?? publication.stat);
    draft.add({ type: "loop.ended", ending: { status: "succeeded", reason: null }, publication });
    return;
  }
  if ("secret" in result) {
    const { found, ids } = result.secret;
    const question = "The work may hold a secret, so it goes no further. Is it one?";
    const options = ["It is no secret: ship it", "Send it back, to have it taken out"];
    endWork(draft, EXECUTOR, "failed", "it may hold a secret");
    raiseCard(draft, { question, why: found.join(" "), options }, { secrets: ids });
    return;
  }
  const message = `Someone else has pushed to ${draft.state.params.site.branch}, and Drover will not overwrite that. Rename or delete that branch on the forge, then resume.`;
  const moved = { code: "branch_moved", message };
  const reason = "moved" in result ? moved : "stuck" in result ? result.stuck : result.reason;
  endWork(draft, EXECUTOR, "failed", reason.message);
  if ("limitedUntilMs" in result)
    beginWork(draft, EXECUTOR, { do: "wait", untilMs: result.limitedUntilMs, reason });
  else halt(draft, reason);
}
