import type { Remedy } from "../kernel/remedy.ts";

export interface Notice {
  /** The change, pane or watch that it is about. */
  readonly about: string;
  readonly title: string;
  readonly summary: string;
  readonly repo: string | null;
  readonly remedies?: readonly Remedy[] | undefined;
}
