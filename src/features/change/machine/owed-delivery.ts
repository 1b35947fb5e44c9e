import type { Effect } from "../../../kernel/effect.ts";
import { invariant } from "../../../kernel/errors.ts";
import { count } from "../../../kernel/text.ts";
import { describeProof } from "../../../steps/proof.ts";
import {
  ACCEPTED,
  closePull,
  commitChange,
  findingsRecord,
  followMergeQueue,
  HELD,
  leaveMergeQueue,
  mergeChange,
  type Offer,
  publish,
  restack,
} from "../../../steps/ship.ts";
import { attemptsAccount } from "./attempts/attempt.ts";
import { pollPull, replyToComments, writeFolder } from "./contracts.ts";
import { deletesBranch, isAccepted, offered } from "./deliver.ts";
import { looksBeforeMerge, mostLooks } from "./merge.ts";
import { toldProof } from "./outline.ts";
import { allowedSecrets } from "./secrets.ts";
import { startOf } from "./start.ts";
import { type ChangeState, offeredBranch, titleOf, type Work, workspaceOf } from "./state.ts";
import { standingOf } from "./status.ts";

/** The effect for work that commits a change, or takes it to its forge. */
export function deliveryEffect(state: ChangeState, key: string, work: Work): Effect {
  const { params, delivery, shipped } = state;
  const { forge, parent, round, merging } = delivery;
  const workspace = workspaceOf(state);
  const timeoutMs = params.limits.commitTimeoutMs;
  switch (work.do) {
    case "record": {
      invariant(params.folder, "only a change that has a folder writes one");
      // The folder is read once it is pushed, so it says how things stand by then.
      const last = forge.kind === "local" ? "skipped" : "active";
      const progress = { ...state.progress, ship: "done", "review-pr": last } as const;
      const standing = { ...standingOf(state, state.history), progress };
      return writeFolder.owe(key, { workspace, folder: params.folder, standing });
    }
    case "commit": {
      const subject = delivery.subject ?? "update after review";
      return commitChange.owe(key, {
        workspace,
        request: params.request,
        evidence: [
          checked(state),
          ...findingsRecord(HELD, state.proof),
          `Review: ${reviewed(state)}`,
        ],
        title: state.title,
        decisions: state.decisions,
        isRewritten: state.refusedMessages > 0,
        follows: parent && { commit: parent.commit, subject },
        timeoutMs,
      });
    }
    case "publish":
      return publish.owe(key, offer(state));
    case "restack": {
      const commit = shipped?.commit;
      invariant(commit, "only a commit is moved");
      const seenAt = work.onto === "base" ? null : (delivery.pushed ?? workspace.base.commit);
      const move = { commit, onto: work.branch, seenAt, markConflicts: !merging };
      const start = work.footing && {
        start: startOf(state, work.footing),
        pull: delivery.pull?.number,
      };
      return restack.owe(key, { workspace, forge, ...move, ...start, timeoutMs });
    }
    case "poll": {
      const { awaits, answered } = delivery;
      return pollPull.owe(key, { ...offered(state), awaits, answered, bots: params.watching.bots });
    }
    case "reply":
      invariant(round?.triage, "comments are triaged before they are answered");
      return replyToComments.owe(key, {
        ...offered(state),
        comments: round.comments,
        triage: round.triage,
      });
    case "merge":
      invariant(merging, "a merge is ordered before it is made");
      return mergeChange.owe(key, {
        ...offered(state),
        method: merging.method,
        base: workspace.base.commit,
        allowed: allowedSecrets(state),
        into: state.base?.branch ?? null,
        leavesStack: delivery.leftStack ?? false,
        disarms: merging.queued ?? false,
        accepted: isAccepted(state) ? findingsRecord(ACCEPTED, state.proof) : [],
        marksReady: work.nth === 1,
        settled: work.nth >= looksBeforeMerge(state),
        isLast: work.nth >= mostLooks(state),
        withoutCi: forge.kind === "local" || !delivery.hasCi,
        mayLag: work.nth > 1 || delivery.restacks > 0,
        deleteBranch: deletesBranch(state),
      });
    case "follow-merge-queue":
    case "leave-merge-queue":
      invariant(delivery.enqueued, "a merge queue is recorded before it is used");
      return work.do === "leave-merge-queue"
        ? leaveMergeQueue.owe(key, delivery.enqueued)
        : followMergeQueue.owe(key, { ...delivery.enqueued, enters: work.enters });
    default:
      invariant(work.do === "close", `${work.do} is no part of delivery`);
      return closePull.owe(key, { ...offered(state), words: work.words });
  }
}

function offer(state: ChangeState): Offer {
  const { params, shipped, proof, reviews, decisions } = state;
  const { forge, pushed, pull, attempt } = state.delivery;
  const { request, source } = params;
  invariant(shipped && proof, "only a proved commit is published");
  const facts = toldProof(state, proof);
  return {
    workspace: workspaceOf(state),
    ...{ forge, pushed, pull, attempt, branch: offeredBranch(state), commit: shipped.commit },
    allowed: allowedSecrets(state),
    redLines: params.origin?.redLines ?? [],
    reviewer: forge.kind === "github" ? params.watching.reviewer : null,
    account: {
      ...{
        title: titleOf(state),
        request,
        source,
        proof: facts,
        decisions,
        does: params.origin?.does,
      },
      ...{ review: reviewed(state), reviews, shouldFix: reviews.at(-1)?.shouldFix ?? null },
      ...(state.approved === "by-hand" && { reviewWaived: true }),
      ...attemptsAccount(state),
    },
  };
}

function checked({ proof }: ChangeState): string {
  return proof && proof.ran.length > 0
    ? `Checked: ${describeProof(proof)} in a clean checkout.`
    : "Not checked: no check covers it.";
}

function reviewed({ approved, cycles, reviews, delivery, params }: ChangeState): string {
  if (approved === "by-hand") return "waived by hand.";
  const rework = cycles === 0 ? "" : ` after ${count(cycles, "rework cycle")}`;
  const before = params.origin?.review ?? "passed before Drover took it over";
  const passed = reviews.length === 0 ? before : `passed by a fresh agent${rework}`;
  const since = `, and did not see the ${count(delivery.fixes, "round")} of fixes for comments or CI since`;
  return `${passed}${delivery.fixes > 0 ? since : ""}.`;
}
