/** The SHA-256 of stored text. The text is durable before any event names it. */
export type BlobHash = string;

/** A prompt, or part of one, that stays small because it only refers to what is large. */
export type Text =
  | string
  | readonly Text[]
  /** With `most`, a longer text is cut at that many characters. */
  | { readonly blob: BlobHash; readonly most?: number }
  /** One that is too large to show goes in `file`, among the documents. */
  | { readonly diff: { readonly from: string; readonly to: string }; readonly file?: string }
  | { readonly template: string; readonly values?: Readonly<Record<string, Text>> };

/** A value for a part of a template that is there only on some condition. */
export const when = (condition: unknown): Text => (condition ? "yes" : "");
