import type { BlobHash, Text } from "./context/prompt.ts";

/** A file that goes with a request. Agents find it among their documents, and it is never committed. */
export interface Attachment {
  /** Safe as a file's name, and unlike the others'. */
  readonly name: string;
  readonly bytes: number;
  /** Its media type, if it is to be shown to a model as an image. */
  readonly image: string | null;
  /** Its bytes, in base 64. */
  readonly blob: BlobHash;
}

export const ATTACHMENTS_DIR = "attachments";

const TEMPLATE = "attachments";

export function describeSize(bytes: number): string {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${Number((bytes / 1e6).toFixed(2))} MB`;
}

export function attachmentsText(documentsDir: string, attached: readonly Attachment[] = []): Text {
  const files = attached.map(
    ({ name, bytes }) =>
      `- \`${documentsDir}/${ATTACHMENTS_DIR}/${name}\` (${describeSize(bytes)})`,
  );
  return files.length > 0 ? { template: TEMPLATE, values: { files: files.join("\n") } } : "";
}

/** The files go with the prompt that tells of them, so a conversation that goes on is not sent them again. */
export function tellsOfAttachments(text: Text): boolean {
  if (typeof text === "string" || "blob" in text || "diff" in text) return false;
  return "template" in text ? text.template === TEMPLATE : text.some(tellsOfAttachments);
}
