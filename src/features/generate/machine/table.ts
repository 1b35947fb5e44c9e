import { invariant } from "../../../kernel/errors.ts";

/** The way to success, in order. The seventh state is `Failed`. */
export const COURSE = [
  "Pending",
  "Generating",
  "Building",
  "Packing",
  "Uploading",
  "Success",
] as const;

export type Phase = (typeof COURSE)[number] | "Failed";

export type Trigger =
  | "EnginePickedUp"
  | "CodeReconstructed"
  | "BuildPassed"
  | "BuildFailed"
  | "ZipCreated"
  | "UploadedToR2";

export const MAX_PATCHES = 3;

export interface Transition {
  readonly from: Phase;
  readonly on: Trigger;
  readonly to: Phase;
  /** The row holds only while the model may be asked for another patch. */
  readonly ifPatchable?: true;
}

/** The first row that fits is taken. `UploadedToR2` stands for an upload to any store. */
export const TRANSITIONS: readonly Transition[] = [
  { from: "Pending", on: "EnginePickedUp", to: "Generating" },
  { from: "Generating", on: "CodeReconstructed", to: "Building" },
  { from: "Generating", on: "BuildFailed", to: "Failed" },
  { from: "Building", on: "BuildPassed", to: "Packing" },
  { from: "Building", on: "BuildFailed", to: "Building", ifPatchable: true },
  { from: "Building", on: "BuildFailed", to: "Failed" },
  { from: "Packing", on: "ZipCreated", to: "Uploading" },
  { from: "Uploading", on: "UploadedToR2", to: "Success" },
];

export function phaseAfter(from: Phase, on: Trigger, patchable: boolean): Phase {
  const row = TRANSITIONS.find(
    (it) => it.from === from && it.on === on && (patchable || !it.ifPatchable),
  );
  invariant(row, `${on} cannot happen in ${from}`);
  return row.to;
}
