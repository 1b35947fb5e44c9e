import type { Reason } from "../../../kernel/errors.ts";
import type { EventTypes } from "../../../kernel/machine.ts";
import type { BlobHash } from "../../../steps/context/prompt.ts";
import type { CiState, ForgeAddress, MergeMethod, Watching } from "../../../steps/forge.ts";
import type { Enqueued, Pull, Restacked, SecretStop, Shipped } from "../../../steps/ship.ts";

export interface MergeOrder {
  /** The commit that the person approved. A queue that merges by itself names none. */
  readonly seen?: string;
  readonly method: MergeMethod;
  readonly allowUnchecked: boolean;
  /** It also accepts the findings that the proof has as it is given. */
  readonly accept?: true;
  /** No person has seen the change, and the config does not let it be merged untested. */
  readonly refusesUntested?: true;
  /** Every change that its base carries is seen to be merged, or was rejected. */
  readonly ancestorsLanded?: boolean;
  /** It goes without a change that it builds on, although that one's pull request is still open. */
  readonly leavesStack?: boolean;
  /** A queue gave it, and will disarm the pull request if it comes to nothing. */
  readonly queued?: boolean;
}

/** What becomes of a change from its first commit on. */
export interface Delivery {
  readonly forge: ForgeAddress;
  /** Others may have seen this commit, so the next one builds on it. Null replaces the branch. */
  readonly parent: Shipped | null;
  /** What the next commit on `parent` is for. */
  readonly subject: string | null;
  readonly attempt: number;
  readonly pull: Pull | null;
  /** The commit that the forge was last known to have. */
  readonly pushed: string | null;
  /** A reviewer who was asked, and has not yet reviewed. */
  readonly awaits: string | null;
  /** What the forge's checks said of `pushed`. Null before the first look. */
  readonly ci: CiState | null;
  /** The forge has run checks on some commit of this change, so their absence is a delay. */
  readonly hasCi: boolean;

  /** The comments in hand, and once they are triaged what was decided. */
  readonly round: (Batch & { readonly triage: BlobHash | null }) | null;
  /** How often review-pr has had to act since a person last did. */
  readonly rounds: number;
  readonly answered: readonly string[];
  readonly strangers: readonly string[];
  /** Fixes that were made after the last independent review. */
  readonly fixes: number;
  /** The rework cycles that were spent before the latest revision. */
  readonly cyclesBefore: number;
  /** The tree and the pull request that the change's folder was last written for. */
  readonly recorded: { readonly tree: string; readonly pr: string | null } | null;

  /** The tree of the held proof that a person accepted. */
  readonly accepted: string | null;
  /** The findings that were accepted before a queue, or the order that accepted them, moved the change onto a newer base. */
  readonly forgiven: readonly string[];
  /** What last stopped a push or a merge, and the earlier stops that were false alarms. */
  readonly stop: SecretStop | null;
  readonly allowed: readonly BlobHash[];
  /** The base that the latest proof compared it with. Null if that was not recorded. */
  readonly provedOn: string | null;
  readonly merging: (MergeOrder & { readonly hasEnqueued?: true }) | null;
  /** It is set before the forge's merge queue is entered, and outlasts the order until that is left. */
  readonly enqueued: Enqueued | null;
  /** Some order has had it go without what it was stacked on, and that holds for later orders. */
  readonly leftStack?: true;
  /** The latest commits that are one piece of work on different bases, oldest first. */
  readonly rebased: readonly string[];
  /** How often the order has moved the change onto a newer base. */
  readonly restacks: number;
  /** Why the latest merge did not happen. */
  readonly declined: Reason | null;
  /** The branch that the change would not go onto cleanly. */
  readonly conflictsWith: string | null;
  /** The files in which the worktree holds conflict markers. */
  readonly conflicts: { readonly onto: string; readonly files: readonly string[] } | null;
  /** The commit that its merge made. */
  readonly merged: string | null;
  /** That commit is not exactly the code that was proved. */
  readonly unproved?: boolean;
  readonly rejected: boolean;
}

export type DeliveryEvent =
  | { readonly type: "forge.chosen"; readonly forge: ForgeAddress }
  | { readonly type: "folder.written"; readonly tree: string; readonly pr: string | null }
  | {
      readonly type: "pull.seen";
      readonly ci: CiState;
      readonly reviewed: boolean;
      readonly strangers: readonly string[];
    }
  | { readonly type: "round.began"; readonly batch: Batch | null }
  | { readonly type: "change.revisited"; readonly watching: Watching }
  | { readonly type: "comments.triaged"; readonly triage: BlobHash }
  | { readonly type: "comments.answered" }
  | { readonly type: "fix.made"; readonly subject: string }
  | {
      readonly type: "revision.asked";
      readonly words: BlobHash;
      readonly subject: string;
      readonly cycles: number;
    }
  | ({
      readonly type: "change.restacked";
      readonly onto: "base" | "branch";
      readonly branch: string;
    } & Restacked)
  | { readonly type: "conflicts.resolved" }
  | { readonly type: "proof.accepted"; readonly tree: string }
  | { readonly type: "secrets.found"; readonly stop: SecretStop }
  | { readonly type: "secrets.allowed"; readonly ids: BlobHash }
  /** The next commit is made on `keeps`, so that none since then is in its history. */
  | { readonly type: "commits.withdrawn"; readonly keeps: Shipped | null }
  | { readonly type: "merge.ordered"; readonly order: MergeOrder }
  | { readonly type: "merge.enqueued"; readonly lastRemoval: string | null }
  | { readonly type: "merge.dequeued" }
  | {
      readonly type: "merge.declined";
      readonly reason: Reason;
      readonly conflictsWith: string | null;
    }
  | {
      readonly type: "change.merged";
      readonly commit: string;
      readonly byDrover: boolean;
      readonly unproved?: true;
    }
  | { readonly type: "change.rejected" };

export const DELIVERY_EVENTS: EventTypes<DeliveryEvent> = {
  "forge.chosen": true,
  "folder.written": true,
  "pull.seen": true,
  "round.began": true,
  "change.revisited": true,
  "comments.triaged": true,
  "comments.answered": true,
  "fix.made": true,
  "revision.asked": true,
  "change.restacked": true,
  "conflicts.resolved": true,
  "proof.accepted": true,
  "secrets.found": true,
  "secrets.allowed": true,
  "commits.withdrawn": true,
  "merge.ordered": true,
  "merge.enqueued": true,
  "merge.dequeued": true,
  "merge.declined": true,
  "change.merged": true,
  "change.rejected": true,
};

/** What belongs to one pull request. */
export const UNOFFERED = {
  pull: null,
  pushed: null,
  awaits: null,
  ci: null,
  round: null,
  answered: [],
};

export function beginDelivery(forge: ForgeAddress, parent: Shipped | null): Delivery {
  return {
    ...UNOFFERED,
    forge,
    parent,
    subject: null,
    attempt: 1,
    hasCi: false,
    rounds: 0,
    strangers: [],
    fixes: 0,
    cyclesBefore: 0,
    recorded: null,
    accepted: null,
    forgiven: [],
    stop: null,
    allowed: [],
    provedOn: null,
    merging: null,
    enqueued: null,
    rebased: [],
    restacks: 0,
    declined: null,
    conflictsWith: null,
    conflicts: null,
    merged: null,
    rejected: false,
  };
}

/** Comments that an agent is to triage. */
export interface Batch {
  readonly ids: readonly string[];
  /** The comments themselves, as JSON. */
  readonly comments: BlobHash;
}
