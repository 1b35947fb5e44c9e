import { effectKind } from "../kernel/effect.ts";
import type { Reason } from "../kernel/errors.ts";
import type { BlobHash } from "./context/prompt.ts";
import type { Finding } from "./finding.ts";
import type { Base, Workspace } from "./workspace.ts";

/** Another change, whose code a change is built on. */
export interface Ancestor {
  readonly run: string;
  readonly title: string;
  /** Its own work lies between these two commits. */
  readonly from: string;
  readonly commit: string;
  /** What `from` was made of. See `Base`. */
  readonly digest?: string | undefined;
  readonly merged: string | null;
  /** What holds it, unless a person has accepted that. */
  readonly holds: readonly Finding[];
  /** What looks like a secret in it, and a person has said is none. */
  readonly allowed?: readonly BlobHash[];
}

/** A change that another was told to follow, directly or through others. */
export interface Parent {
  readonly run: string;
  readonly title: string;
  readonly request: BlobHash;
  /** Null if it is in the same repository. */
  readonly repo: string | null;
}

/** What a parent in another repository came to. */
export interface ParentWork {
  readonly run: string;
  readonly work: BlobHash;
}

/** What a queued change starts from, once its turn has come. */
export interface StartingPoint {
  /** Each after those that it depends on. One that the base holds already is not picked again. */
  readonly ancestors: readonly Ancestor[];
  /** The branch to stand on in place of the usual base, and the changes that it holds. */
  readonly stack: {
    readonly branch: string;
    readonly commit: string;
    readonly holds: readonly string[];
    /** Only if that gives the same code as the ancestors do on the usual base. */
    readonly ifCurrent?: true;
  } | null;
}

/** A starting point, with the base that it is put on. */
export interface Start {
  readonly ref: string | null;
  readonly remote?: string | undefined;
  readonly footing: StartingPoint;
}

/** Why an ancestor could not be picked. */
export interface PickConflict extends Reason {
  readonly run: string;
  /** The ancestors ahead of it that changed the same files. */
  readonly beside: readonly string[];
}

/** `root` is the commit that the ancestors were put on. */
export type Built =
  { readonly base: Base; readonly root: string } | { readonly conflict: PickConflict };

/** Resolves a change's base afresh, and puts its ancestors on that. A conflict changes nothing. */
export const refoot = effectKind<Start & { readonly workspace: Workspace }, Built>("refoot");

export const INHERITED = "hold_inherited";

/** Held code must not land inside another change, so what holds an ancestor holds its dependents. */
export function inheritedHolds({ carries }: Base): Finding[] {
  return (carries?.changes ?? []).flatMap(({ run, holds }) =>
    holds.map((it) => ({
      ...it,
      code: INHERITED,
      message: `It builds on ${run}, which is held: ${it.message}`,
    })),
  );
}
