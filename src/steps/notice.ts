export interface Notice {
  /** The change, pane or watch that it is about. */
  readonly about: string;
  readonly title: string;
  readonly summary: string;
  readonly repo: string | null;
}
