import type { World } from "../../adapters/files/world.ts";
import { InputError, type Reason } from "../../kernel/errors.ts";
import { type Attachment, describeSize } from "../../steps/attachment.ts";

const MAX_FILES = 10;
const MAX_TOTAL_BYTES = 20_000_000;

/** In base 64 it is then within the 5 MB that Anthropic's API takes of one image. */
const MAX_IMAGE_BYTES = 3_750_000;

const MAX_NAME_BYTES = 200;

/** The kinds that every model's API takes, by their first bytes. */
const IMAGES = {
  "image/png": /^89504e470d0a1a0a/,
  "image/jpeg": /^ffd8ff/,
  "image/gif": /^474946383[79]61/,
  "image/webp": /^52494646.{8}57454250/,
};

/** It brings its own content. Only the command line reads a path, so no caller of the API can name one. */
export interface Attached {
  readonly name: string;
  readonly content: string;
  readonly encoding?: "utf8" | "base64" | undefined;
}

const refusal = (message: string): InputError => new InputError("invalid_attachment", message);

export function requireRoom(sizes: readonly number[]): void {
  const total = sizes.reduce((sum, size) => sum + size, 0);
  if (sizes.length > MAX_FILES)
    throw refusal(
      `A request can have ${MAX_FILES} attachments at most, and this has ${sizes.length}.`,
    );
  if (total > MAX_TOTAL_BYTES)
    throw refusal(
      `The attachments come to ${describeSize(total)}, and the limit is ${describeSize(MAX_TOTAL_BYTES)}. Leave some out, or cut a log down to the part that matters.`,
    );
}

/** Stores them with the run, and says which images are too large to be shown as such. */
export async function storeAttachments(
  { blobs }: World,
  given: readonly Attached[],
): Promise<{ attachments: Attachment[]; notes: Reason[] }> {
  const files = given.map((it) => ({ name: it.name, content: bytesOf(it) }));
  requireRoom(files.map(({ content }) => content.length));
  const attachments: Attachment[] = [];
  const notes: Reason[] = [];
  for (const { content, ...file } of files) {
    const name = freeName(file.name, attachments);
    const head = content.toString("hex", 0, 12);
    const type = Object.entries(IMAGES).find(([, start]) => start.test(head))?.[0] ?? null;
    const image = content.length <= MAX_IMAGE_BYTES ? type : null;
    if (type && !image) {
      const message = `${name} is over ${describeSize(MAX_IMAGE_BYTES)}, so agents get it as a file to open, and not as an image with the prompt.`;
      notes.push({ code: "image_not_shown", message });
    }
    const blob = await blobs.put(content.toString("base64"));
    attachments.push({ name, bytes: content.length, image, blob });
  }
  return { attachments, notes };
}

function bytesOf({ name, content, encoding = "utf8" }: Attached): Buffer {
  const bytes = Buffer.from(content, encoding);
  // Node passes over whatever is not base 64, and would give a damaged file.
  const bare = (text: string): string => text.replace(/[\s=]/g, "");
  if (encoding === "base64" && bare(bytes.toString("base64")) !== bare(content))
    throw refusal(
      `The content of ${name} is not base 64. Encode its bytes, with no "data:" before them.`,
    );
  if (bytes.length === 0) throw refusal(`${name} is empty, so there is nothing to attach.`);
  return bytes;
}

/** It goes into a path, a prompt and a program's arguments. Every pasted screenshot has the same name. */
function freeName(given: string, taken: readonly Attachment[]): string {
  const last = given.split(/[/\\]/).at(-1)?.slice(-MAX_NAME_BYTES) ?? "";
  const letters = [...last.replace(/[^\p{L}\p{M}\p{N}._-]+/gu, "_")];
  while (Buffer.byteLength(letters.join("")) > MAX_NAME_BYTES) letters.shift();
  const plain = letters.join("").replace(/^[.-]+/, "") || "attachment";
  for (let nth = 1; ; nth++) {
    const name = nth === 1 ? plain : plain.replace(/(\.[^.]*)?$/, `-${nth}$1`);
    if (!taken.some((it) => it.name.toLowerCase() === name.toLowerCase())) return name;
  }
}
