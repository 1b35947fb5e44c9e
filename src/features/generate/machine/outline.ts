import type { BlobHash } from "../../../steps/context/prompt.ts";
import type { Archive } from "../../../steps/storage.ts";
import type { BuildError, Upload } from "./contracts.ts";
import { type GenerateState, patchesOf, type StepName } from "./state.ts";
import type { Phase } from "./table.ts";

/** The `generate` part of a run's JSON. Scripts read it, so it only ever gains fields. */
export interface GenerateFacts {
  readonly type: string;
  readonly state: Phase;
  readonly failedIn: Phase | null;
  /** The step under way, or `parse` while a model's reply is being read. */
  readonly step: StepName | "parse" | null;
  readonly patches: number;
  /** The build steps that passed in the latest build, and the first of its errors. */
  readonly passed: readonly string[];
  readonly errors: readonly BuildError[];
  readonly archive: Omit<Archive, "path"> | null;
  readonly upload: Upload | null;
}

export type GenerateOutline = {
  readonly title: string;
  readonly repo: string | null;
  readonly root: string | null;
  readonly worktree: string;
  readonly repository: string | null;
  readonly archive: string | null;
  readonly schema: BlobHash | null;
  readonly generate: GenerateFacts;
};

export function outline(state: GenerateState): GenerateOutline {
  const { params, build, archive, upload } = state;
  const inFolder = params.store.kind === "folder" ? upload?.location : undefined;
  return {
    title: params.title,
    repo: params.origin?.gitDir ?? null,
    root: params.origin?.root ?? null,
    worktree: params.site.worktree,
    repository: state.rendering && params.site.repo.root,
    archive: inFolder ?? archive?.path ?? null,
    schema: state.schema,
    generate: {
      type: params.type.name,
      state: state.phase,
      failedIn: state.failure?.in ?? null,
      step: state.parsing ? "parse" : (state.step?.name ?? null),
      patches: patchesOf(state),
      passed: build?.passed ?? [],
      errors: build?.failure?.errors ?? [],
      archive: archive && { sha256: archive.sha256, bytes: archive.bytes, files: archive.files },
      upload,
    },
  };
}
