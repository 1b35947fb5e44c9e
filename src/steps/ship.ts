import { effectKind } from "../kernel/effect.ts";
import type { Reason } from "../kernel/errors.ts";
import { within } from "../kernel/glob.ts";
import { showRun } from "../kernel/remedy.ts";
import { clip } from "../kernel/text.ts";
import type { BlobHash } from "./context/prompt.ts";
import type { Decision } from "./decisions.ts";
import type { CiState, ForgeAddress, MergeMethod } from "./forge.ts";
import { type Check, describeFindings, type Proof, type ProofFacts } from "./proof.ts";
import type { Start } from "./starting-point.ts";
import type { Summary } from "./summary.ts";
import type { Base, Repository, Snapshot, Workspace } from "./workspace.ts";

export interface Shipped {
  readonly commit: string;
  /** It differs from the snapshot's if a commit hook rewrote files. */
  readonly tree: string;
}

/** What the JSON of a change, a loop or a workflow says of its shipping. */
export interface ShipFacts {
  readonly base: { readonly name: string; readonly commit: string } | null;
  readonly commit: string | null;
  /** The changes whose code it was built on. A run's full view has only those that have yet to land. */
  readonly buildsOn: readonly string[];
  /** Why it stays local although the repository has a forge. */
  readonly notPushed: Reason | null;
  /** The pull request's address. */
  readonly pr: string | null;
  /** What the forge's own checks said of the pushed commit, when Drover last looked. */
  readonly ci: CiState | null;
  /** A person has accepted the held proof of exactly this code. */
  readonly accepted: boolean;
  /** The commit that its merge made. */
  readonly merged: string | null;
  /** Why the latest `change merge` did not merge it. */
  readonly notMerged: Reason | null;
  readonly rejected: boolean;
  /** The gravest findings of the latest review: what failed it, or else what it suggested. */
  readonly findings: readonly string[];
  readonly proof: ProofFacts | null;
}

export const NOT_SHIPPED: ShipFacts = {
  ...{ base: null, commit: null, notPushed: null, pr: null, ci: null, accepted: false },
  ...{ merged: null, notMerged: null, rejected: false, findings: [], proof: null },
  buildsOn: [],
};

export function nothingToShip(kind: string, run: string): Reason {
  const message = `Run ${run} is a ${kind}, and has no work that Drover can ship.`;
  return { code: "not_shipped", message, remedies: [showRun(run)] };
}

/** A goal's commands, and then those of the repository's checks that are not among them. */
export function withGoal(goal: readonly Check[], checks: readonly Check[]): Check[] {
  const others = checks.filter(
    (it) => !goal.some(({ command, dir }) => command === it.command && dir === it.dir),
  );
  return [...goal, ...others];
}

/** Files that the work must leave alone. */
export interface RedLine {
  readonly rule: string;
  readonly paths: readonly string[];
}

/** The first red line that these paths cross, with those that cross it. */
export function crossedBy(
  changed: readonly string[],
  lines: readonly RedLine[],
): RedLine | undefined {
  return lines
    .map(({ rule, paths }) => ({ rule, paths: within(changed, paths) }))
    .find(({ paths }) => paths.length > 0);
}

/** The backlog item or the issue that a change answers. */
export interface Source {
  readonly kind: "backlog" | "issue" | "linear";
  /** Such as `ab12`, `#12` or `DEV-123`. */
  readonly id: string;
  readonly url: string | null;
}

/** Makes a commit of the snapshot on the change's branch, with the user's hooks and key. */
export const commitChange = effectKind<
  {
    readonly workspace: Workspace;
    readonly request: BlobHash;
    readonly decisions: readonly Decision[];
    /** A line each, for the message: how the change was checked and reviewed. */
    readonly evidence: readonly string[];
    /** For work that has no intake to name it. With null, its request does. */
    readonly title: string | null;
    /** A hook may have refused the message, and then what is now in `MESSAGE_FILE` is to be used. */
    readonly isRewritten: boolean;
    /** Null makes the branch one commit on the base. */
    readonly follows: { readonly commit: string; readonly subject: string } | null;
    readonly timeoutMs: number;
  },
  /** `rewritten` are the paths that a commit hook changed. */
  | { readonly shipped: Shipped; readonly rewritten?: readonly string[] }
  /** `ofMessage` is the message, if that and not the code was refused. It is then in `MESSAGE_FILE`. */
  | { readonly rejected: BlobHash; readonly lastLines: string; readonly ofMessage?: BlobHash }
>("commit");

/** Among a run's documents. */
export const MESSAGE_FILE = "commit-message.txt";

export const MESSAGE_REFUSED = "the repository's hook refused the commit message";

export function messageRefused(documentsDir: string, lastLines: string): Reason {
  const message = `The code is ready, but ${MESSAGE_REFUSED}:\n${lastLines}\nEdit ${documentsDir}/${MESSAGE_FILE}, and then resume.`;
  return { code: "message_rejected", message };
}

export const HELD = "Held for a person to look at";
export const ACCEPTED = "Accepted by a person";

/** A held proof's findings as lines of a commit message. */
export function findingsRecord(heading: string, proof: Proof | null): string[] {
  if (proof?.verdict !== "held") return [];
  return [
    `${heading}:`,
    ...describeFindings(proof.findings ?? [], 10).map((it) => `- ${clip(it, 1000)}`),
  ];
}

/** What any effect on a forge gives if it must leave the forge alone for long. */
export interface Limited {
  readonly limitedUntilMs: number;
  readonly reason: Reason;
}

/** What any effect on a forge gives if the forge is down. */
export interface Unreached {
  readonly unreached: Reason;
}

export interface Pull {
  readonly number: number;
  /** Null on the local forge. */
  readonly url: string | null;
  /** It comes from a fork, and the user may not merge where it goes. */
  readonly needsMaintainer?: true;
}

/** A commit that a pull request offers. */
export interface Offered {
  readonly repo: Repository;
  readonly forge: ForgeAddress;
  readonly number: number;
  readonly commit: string;
}

/** What a pull request's text is made from, besides the intake. */
export interface Account {
  readonly title: string;
  /** For work that was done with no intake to say so. */
  readonly does?: string | undefined;
  readonly decisions: readonly Decision[];
  /** What the latest review suggested and did not insist on, as a list in JSON. */
  readonly shouldFix: BlobHash | null;
  readonly request: BlobHash;
  readonly source: Source | null;
  readonly proof: ProofFacts;
  /** Where it is one of several attempts: why it won, and what was measured of each. */
  readonly attempts?: { readonly why: string; readonly each: readonly string[] };
  /** How it was reviewed, in a sentence or two. */
  readonly review: string;
  readonly reviewWaived?: true;
  /** Each review's findings, and what the author said to them. */
  readonly reviews: readonly { readonly findings: BlobHash; readonly response: BlobHash | null }[];
}

/** What looks like a credential, in a commit that was about to be pushed or merged. */
export interface SecretStop {
  readonly commit: string;
  /** Where the first few are, a line each. */
  readonly found: readonly string[];
  /** `history` is that only unpushed commits have it, and `forge` that pushed ones do. */
  readonly place: "code" | "history" | "forge" | "base";
  /** The hashes of them all. Once that is `allowed`, those values pass. */
  readonly ids: BlobHash;
  /** What of the change the forge has, on which a commit without them can be made. */
  readonly keeps: Shipped | null;
}

export const isSecretStop = (reason: Reason | null | undefined): boolean =>
  reason?.code === "secret_added" || reason?.code === "secret_in_history";

export interface Offer {
  readonly workspace: Workspace;
  readonly forge: ForgeAddress;
  /** Its name on the forge. */
  readonly branch: string;
  readonly commit: string;
  /** What Drover last put there. It replaces that or the commit's own ancestor, and nothing else. */
  readonly pushed: string | null;
  readonly pull: Pull | null;
  /** Tells this offer's pull request from an earlier one of the same run. */
  readonly attempt: number;
  readonly reviewer: string | null;
  readonly account: Account;
  readonly allowed: readonly BlobHash[];
  readonly redLines: readonly RedLine[];
}

export interface Publication {
  /** The pull request's address, on a forge that has them. */
  readonly pr: string | null;
  /** Such as "2 files changed, 14 insertions(+)". */
  readonly stat: string;
  /** Commands for a person. */
  readonly look: string;
  readonly merge: string;
  /** Absent from what an earlier release published. */
  readonly summary?: Summary;
}

export interface Published {
  readonly publication: Publication;
  /** Null if the base is no branch, so that there is nothing to merge into. */
  readonly pull: Pull | null;
  /** The reviewer who was asked just now. */
  readonly asked: string | null;
}

/** Pushes a commit, and opens or adopts its pull request. `moved` is that someone else has pushed. */
export const publish = effectKind<
  Offer,
  | Published
  | { readonly moved: true }
  | { readonly stuck: Reason }
  | { readonly secret: SecretStop }
>("publish");

export interface Restacked {
  readonly base: Base;
  readonly snapshot: Snapshot;
  /** The commit that the worktree now stands on. */
  readonly head: Shipped;
  /** If there are any, the worktree holds the change with conflict markers in these files. */
  readonly conflicts: readonly string[];
}

/** Moves a change's commits, and its worktree, onto the tip of a branch of the forge. */
export const restack = effectKind<
  {
    readonly workspace: Workspace;
    readonly forge: ForgeAddress;
    readonly commit: string;
    readonly onto: string;
    /** Null if `onto` is the base. Else it is the change's own branch, last seen at this commit. */
    readonly seenAt: string | null;
    /** It goes onto this, and `onto` is only what that is called. */
    readonly start?: Start | undefined;
    /** With `start`, the pull request that follows it if that is on another branch. */
    readonly pull?: number | undefined;
    /** Without it, a conflict changes nothing. */
    readonly markConflicts: boolean;
    readonly timeoutMs: number;
  },
  Restacked | { readonly conflict: readonly string[] } | { readonly refused: Reason }
>("restack");

export interface Landed {
  readonly merged: string;
  /** What landed is not exactly the code that was proved. */
  readonly unproved?: true;
}

export type MergeOutcome =
  | Landed
  /** It is ready for its base's merge queue. `lastRemoval` is from before this order. */
  | { readonly forQueue: { readonly lastRemoval: string | null } }
  | { readonly refused: Reason }
  | { readonly secret: SecretStop }
  /** The branch that it merges into has commits that it was not proved with. */
  | { readonly behind: string }
  /** `start` is that the forge's checks have not yet had their time to begin. */
  | { readonly awaits: "start" | "pending" | "absent" }
  /** What the base's rules still wait for. */
  | { readonly blocked: string };

/** Merges exactly one commit, and only on the base that it was proved on. */
export const mergeChange = effectKind<
  Offered & {
    readonly method: MergeMethod;
    /** The commit that it was proved on. */
    readonly base: string;
    readonly allowed: readonly BlobHash[];
    /** The branch that it was last proved on. */
    readonly into: string | null;
    /** It is not to wait for an open pull request that it is stacked on. */
    readonly leavesStack: boolean;
    /** The forge is not expected to run checks of its own. */
    readonly withoutCi: boolean;
    readonly deleteBranch: boolean;
    /** This is the first look, which takes it out of draft. */
    readonly marksReady: boolean;
    /** It has been ready for long enough that any check that will run has shown itself. */
    readonly settled: boolean;
    /** It has caught up with its base once, which is enough for a merge queue: that tests the rest. */
    readonly mayLag: boolean;
    /** No look follows this one. */
    readonly isLast: boolean;
    /** Turn auto-merge off, so that the forge cannot merge it out of its turn. */
    readonly disarms: boolean;
    /** The findings that a person has accepted, as lines for the message of the commit that lands. */
    readonly accepted: readonly string[];
  },
  MergeOutcome
>("merge-change");

/** A pull request that may be in its forge's merge queue. */
export interface Enqueued extends Offered {
  /** A removal other than this one is the queue's answer. */
  readonly lastRemoval: string | null;
  readonly deleteBranch: boolean;
}

export type QueueOutcome =
  | Landed
  | { readonly refused: Reason }
  | { readonly queued: true }
  /** Why it is not known to be in the queue, to follow "Waiting for". */
  | { readonly awaited: string };

/** Looks at it once. With `enters`, it first joins the queue, unless it has been in it. */
export const followMergeQueue = effectKind<Enqueued & { readonly enters: boolean }, QueueOutcome>(
  "follow-merge-queue",
);

/** Takes it out, unless it turns out to be merged. */
export const leaveMergeQueue = effectKind<Enqueued, Landed | { readonly merged: null }>(
  "leave-merge-queue",
);

/** Closes a pull request, unless it turns out to be merged. */
export const closePull = effectKind<
  Omit<Offered, "commit"> & { readonly words: string | null },
  { readonly merged: string | null }
>("close-pull");
