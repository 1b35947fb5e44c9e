/** The SHA-256 of stored text. The text is durable before any event names it. */
export type BlobHash = string;

/** A prompt, or part of one, that stays small because it only refers to what is large. */
export type Text =
  | string
  | readonly Text[]
  | { readonly blob: BlobHash }
  | { readonly diff: { readonly from: string; readonly to: string } }
  | { readonly template: string; readonly values?: Readonly<Record<string, Text>> };
