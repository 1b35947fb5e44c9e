import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { InputError } from "../../kernel/errors.ts";

/** UTF-8, or UTF-16 where a byte-order mark says so, as Windows editors save it. */
function decode(bytes: Uint8Array, fatal: boolean): string {
  return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal }).decode(bytes);
}

/** For what an agent or a tool wrote, where one bad byte must not stop a run. */
export function decodeOutput(bytes: Uint8Array): string {
  return decode(bytes, false);
}

/** For what a person gave. It is refused by `name` rather than read as other letters than theirs. */
export function decodeInput(bytes: Uint8Array, name: string): string {
  let text: string | null = null;
  try {
    text = decode(bytes, true);
  } catch {
    // What is wrong is said below.
  }
  if (text !== null && !text.includes("\0")) return text;
  const lines = decodeOutput(bytes).split(/\r\n?|\n/);
  const line = lines.findIndex((it) => it.includes("\uFFFD") || it.includes("\0")) + 1;
  const message = `${name} is not UTF-8 text, at line ${line}. Save it as UTF-8, then try again.`;
  throw new InputError("invalid_encoding", message);
}
