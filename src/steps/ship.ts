import type { BlobHash } from "../context/prompt.ts";
import { effectKind } from "../kernel/effect.ts";
import type { Base, Repository, Workspace } from "./workspace.ts";

export interface Shipped {
  readonly commit: string;
  /** It differs from the snapshot's if a commit hook rewrote files. */
  readonly tree: string;
}

/** Makes the branch one commit on the base, holding the snapshot, with the user's hooks and key. */
export const commitChange = effectKind<
  {
    readonly workspace: Workspace;
    readonly request: BlobHash;
    /** A line each, for the message: how the change was checked and reviewed. */
    readonly evidence: readonly string[];
    readonly timeoutMs: number;
  },
  { readonly shipped: Shipped } | { readonly rejected: BlobHash; readonly lastLines: string }
>("commit");

export interface Proposal {
  readonly repo: Repository;
  readonly branch: string;
  readonly base: Base;
  readonly commit: string;
}

export interface Publication {
  /** The pull request's address, on a forge that has them. */
  readonly pr: string | null;
  /** Such as "2 files changed, 14 insertions(+)". */
  readonly stat: string;
  /** Commands for a person. */
  readonly look: string;
  readonly merge: string;
}

/** Offers a commit for merging, through a forge. */
export const publish = effectKind<Proposal, Publication>("publish");
