import type { Reason } from "../../kernel/errors.ts";
import type { HostedAddress } from "../../steps/forge.ts";
import type { Base, Repository } from "../../steps/workspace.ts";
import { getBlob, putBlob, type Store } from "../files/store.ts";

/** The machine that began a run. The paths in the run's params and events are all of that machine. */
export interface Origin {
  readonly home: string;
  readonly host: string;
  /** Null for a run that works in no repository. */
  readonly repo: Repository | null;
  /** The repository is one that the run makes for itself, in its own folder. */
  readonly isOwn: boolean;
  /** Its workers are all on that machine, so they can offer and merge in the repository itself. */
  readonly isAtHand: boolean;
  readonly branch: string | null;
  /** What a worker's copy of the repository is given: its remotes, and who commits. */
  readonly settings: Readonly<Record<string, string>>;
  /** The branch, or else the commit, that the copy stands on. */
  readonly head: string | null;
  /** Where commits are pushed. With none, they go to the store as bundles. */
  readonly remote: { readonly url: string; readonly forge: HostedAddress | null } | null;
  /** Only the person's own checkout can say what a run starts from, so that is settled there. */
  readonly base: { readonly value: Base; readonly notes: readonly Reason[] } | null;
}

/** A worktree as it stood, which may be ahead of its last snapshot. */
export interface SavedWorktree {
  readonly commit: string;
  readonly tree: string;
  readonly head: string;
  /** The ref that HEAD was on. */
  readonly on: string | null;
}

/** One commit that has all of a run's others as ancestors. */
export interface Tip {
  readonly commit: string;
  /** The last tip that went to the remote. Any after it are bundles in the store. */
  readonly pushed: { readonly commit: string; readonly ref: string } | null;
}

/** A run's folders at one moment. */
export interface Manifest {
  /** Hashes, by path in the run's folder. */
  readonly files: Readonly<Record<string, string>>;
  readonly refs: Readonly<Record<string, string>>;
  /** By the folder's name. */
  readonly worktrees: Readonly<Record<string, SavedWorktree>>;
  readonly tip: Tip | null;
  /** The serial of the last of a person's edits that it holds. */
  readonly edits: number;
}

export const EMPTY: Manifest = { files: {}, refs: {}, worktrees: {}, tip: null, edits: 0 };

export function putManifest(store: Store, manifest: Manifest): Promise<string> {
  return putBlob(store, Buffer.from(JSON.stringify(manifest)));
}

export async function getManifest(
  store: Store,
  handover: { manifest: string } | null,
): Promise<Manifest> {
  if (!handover) return EMPTY;
  return JSON.parse(String(await getBlob(store, handover.manifest))) as Manifest;
}
