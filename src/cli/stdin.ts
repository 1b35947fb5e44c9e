import { buffer } from "node:stream/consumers";
import { decodeText } from "../effects/files/durable.ts";

/** The words as they were given, or for a lone `-` all of stdin. */
export async function wordsOrStdin(words: readonly string[]): Promise<readonly string[]> {
  return words.length === 1 && words[0] === "-" ? [decodeText(await buffer(process.stdin))] : words;
}
