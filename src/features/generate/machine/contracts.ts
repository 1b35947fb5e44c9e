import { effectKind } from "../../../kernel/effect.ts";
import type { Inspection, InspectionTarget } from "../../../steps/agent-task.ts";
import type { BlobHash } from "../../../steps/context/prompt.ts";
import type { Archive, Store } from "../../../steps/storage.ts";
import type { Sandbox, Site, Snapshot, Workspace } from "../../../steps/workspace.ts";

// A job has a git repository of its own, and each version of its project is a commit there. `type`
// is always the project type as it was frozen at the start.

export const pickUp = effectKind<{ readonly site: Site }, Snapshot>("generate.pick-up");

export const loadTemplates = effectKind<
  { readonly type: BlobHash },
  { readonly templates: number }
>("generate.load");

export interface Rendering {
  readonly snapshot: Snapshot;
  /** Fit for a file's name. */
  readonly name: string;
  readonly entities: readonly string[];
  readonly files: number;
  /** What a model needs to know of the rendered project. */
  readonly tour: BlobHash;
}

export const renderTemplates = effectKind<
  { readonly workspace: Workspace; readonly type: BlobHash; readonly schema: BlobHash },
  Rendering
>("generate.render");

/** What has been accepted from a model's replies so far: edits, or the text of a schema. */
export interface Received {
  readonly blob: BlobHash;
  /** The paths that it edits, or the entities that it names. */
  readonly summary: string;
}

/** An agent task's inspector. A reply that was cut off adds to `earlier`, so nothing is sent twice. */
export const parseReply = effectKind<
  InspectionTarget & {
    readonly type: BlobHash;
    readonly expect: "schema" | "files" | "patch";
    readonly earlier: Received | null;
    /** The commit that the templates made. */
    readonly rendered: string | null;
  },
  Inspection<Received | null>
>("generate.parse");

export const applyEdits = effectKind<
  { readonly workspace: Workspace; readonly edits: BlobHash; readonly message: string },
  { readonly snapshot: Snapshot; readonly stat: string }
>("generate.apply");

/** Commits what a person has edited in the worktree of a job that failed. */
export const gatherEdits = effectKind<
  { readonly workspace: Workspace; readonly type: BlobHash },
  { readonly snapshot: Snapshot; readonly stat: string }
>("generate.gather");

export interface BuildError {
  /** The build step that reported it. */
  readonly step: string;
  /** From the top of the project. Null where the tool names none. */
  readonly file: string | null;
  readonly line: number | null;
  readonly code: string;
  readonly message: string;
}

export interface Build {
  readonly passed: readonly string[];
  /** Null if every step passed. */
  readonly failure: {
    /** The first few, of `total`. */
    readonly errors: readonly BuildError[];
    readonly total: number;
    /** The errors, the output and the files that they name, for a patch request. */
    readonly report: BlobHash;
  } | null;
}

export interface BuildTerms {
  readonly sandbox: Sandbox | null;
  readonly installTimeoutMs: number;
  readonly checkTimeoutMs: number;
}

export const buildProject = effectKind<
  BuildTerms & {
    readonly workspace: Workspace;
    readonly type: BlobHash;
    /** The commit that the templates made. */
    readonly rendered: string;
  },
  Build
>("generate.build");

export const packProject = effectKind<
  { readonly workspace: Workspace; readonly name: string },
  Archive
>("generate.pack");

export interface Upload {
  /** A path, or `s3://bucket/key`. */
  readonly location: string;
  /** When its signed link stops working. Null for a folder, which has no such link. */
  readonly expiresAt: string | null;
}

/** A signed link names the access key and opens the object, so it is kept in this file alone. */
export const LINK_FILE = "link";

export const uploadArchive = effectKind<
  { readonly archive: Archive; readonly store: Store; readonly name: string },
  Upload
>("upload");
