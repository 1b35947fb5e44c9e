import { findingKey, type Proof } from "../../../steps/proof.ts";
import { deletesBranch, isAccepted, offered } from "./deliver.ts";
import { type Delivery, UNOFFERED } from "./delivery.ts";
import type { ChangeEvent } from "./events.ts";
import { activated } from "./stages.ts";
import type { ChangeState } from "./state.ts";

/** An approval that is older than this many rebases is asked for again. */
const MAX_REBASED = 30;

/** How any event changes a delivery. `state` is as it was before the event. */
export function deliveryAfter(state: ChangeState, event: ChangeEvent): Partial<Delivery> | null {
  const { delivery, shipped } = state;
  const { round, parent } = delivery;
  switch (event.type) {
    case "forge.chosen": {
      const pushed = event.forge.kind === delivery.forge.kind ? delivery.pushed : null;
      return { ...UNOFFERED, pushed, forge: event.forge, attempt: delivery.attempt + 1 };
    }
    case "commit.made":
      return { subject: null };
    case "branch.published": {
      const { pull = null, asked } = event;
      const pushed = shipped?.commit ?? null;
      return {
        pull,
        pushed,
        stop: null,
        ...(asked && { awaits: asked }),
        ...(pushed !== delivery.pushed && {
          // A refusal spoke of the old commit, unless it was that this one has not been approved.
          ...(delivery.declined?.code !== "head_moved" && { declined: null }),
          ci: null,
          hasCi: delivery.hasCi || delivery.ci === "pending",
        }),
        ...(delivery.forge.kind !== "local" && { parent: shipped }),
      };
    }
    case "folder.written": {
      const { tree, pr } = event;
      return { recorded: { tree, pr }, ...(shipped && { subject: "record the pull request" }) };
    }
    case "pull.seen":
      return {
        ci: event.ci,
        // What is pending may yet skip every job.
        hasCi: delivery.hasCi || event.ci === "passed" || event.ci === "failed",
        strangers: [...delivery.strangers, ...event.strangers],
        ...(event.reviewed && { awaits: null }),
      };

    case "round.began":
      return {
        rounds: delivery.rounds + 1,
        round: event.batch ? { ...event.batch, triage: null } : round,
      };
    case "change.revisited":
      return { rounds: 0 };
    case "comments.triaged":
      return { round: round && { ...round, triage: event.triage } };
    case "comments.answered":
      return { round: null, answered: [...delivery.answered, ...(round?.ids ?? [])] };
    case "fix.made":
      return { subject: event.subject, fixes: delivery.fixes + 1 };
    case "review.given":
      return { fixes: 0 };
    case "revision.asked":
      return {
        subject: event.subject,
        cyclesBefore: event.cycles,
        rounds: 0,
        declined: null,
      };
    case "steering.given":
      return { cyclesBefore: state.cycles, rounds: 0, ...(parent && { subject: event.gist }) };
    case "change.restacked": {
      const isClean = event.conflicts.length === 0;
      const builds = event.onto === "branch" || (isClean && parent !== null);
      const conflicts = isClean ? null : { onto: event.branch, files: event.conflicts };
      const forgives = delivery.merging?.queued || delivery.merging?.accept;
      return {
        parent: builds ? event.head : null,
        accepted: null,
        forgiven:
          isClean && event.onto === "base" && forgives && isAccepted(state)
            ? findingKeys(state.proof)
            : [],
        rebased: isClean && event.onto === "base" ? rebasedTo(state, event.head.commit) : [],
        conflictsWith: null,
        conflicts,
        restacks: delivery.restacks + 1,
      };
    }
    case "conflicts.resolved":
      return { conflicts: null };

    case "proof.taken": {
      const { proof } = event;
      const isSame =
        proof.verdict === "held" &&
        delivery.forgiven.length > 0 &&
        findingKeys(proof).every((key) => delivery.forgiven.includes(key));
      // The same code may be proved again and show more than was accepted.
      const before = isAccepted(state) ? findingKeys(state.proof) : [];
      const stands =
        proof.tree === delivery.accepted && findingKeys(proof).every((key) => before.includes(key));
      const accepted = isSame || stands ? proof.tree : null;
      return { forgiven: [], accepted, provedOn: event.base ?? null };
    }
    case "proof.accepted":
      return { accepted: event.tree, declined: null };
    case "secrets.found":
      return { stop: event.stop, merging: null };
    case "secrets.allowed":
      return { stop: null, allowed: [...delivery.allowed, event.ids] };
    case "commits.withdrawn":
      return { stop: null, parent: event.keeps };
    case "worktree.surveyed":
      return voided(state, event.snapshot.tree);
    case "turn.inspected":
      return voided(state, event.inspection.snapshot.tree);
    case "merge.ordered":
      return {
        merging: event.order,
        declined: null,
        restacks: 0,
        ...(event.order.leavesStack && { leftStack: true }),
      };
    case "merge.enqueued":
      return {
        merging: delivery.merging && { ...delivery.merging, hasEnqueued: true },
        enqueued: {
          ...offered(state),
          lastRemoval: event.lastRemoval,
          deleteBranch: deletesBranch(state),
        },
      };
    case "merge.dequeued":
      return { enqueued: null };
    case "merge.declined":
      return { merging: null, declined: event.reason, conflictsWith: event.conflictsWith };
    case "stage.moved":
      return event.byHand || activated(event.changes) === "apply" ? { merging: null } : null;
    case "change.merged":
      return {
        merged: event.commit,
        unproved: event.unproved ?? false,
        merging: null,
        enqueued: null,
        declined: null,
      };
    case "change.rejected":
      return { rejected: true, merging: null, declined: null };
    case "change.reopened":
      return { rejected: false };
    default:
      return null;
  }
}

function rebasedTo({ delivery: { rebased }, shipped }: ChangeState, commit: string): string[] {
  if (!shipped) return [];
  const earlier = rebased.includes(shipped.commit) ? rebased : [shipped.commit];
  return [...earlier, commit].slice(-MAX_REBASED);
}

function findingKeys(proof: Proof | null): string[] {
  return (proof?.findings ?? []).map(findingKey);
}

/** An edit voids an acceptance for good, even if it is undone later. */
function voided({ delivery, snapshot }: ChangeState, tree: string): Partial<Delivery> | null {
  const stands = [null, tree].includes(delivery.accepted) || tree === snapshot?.tree;
  return stands ? null : { accepted: null };
}
