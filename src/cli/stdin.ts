import { buffer } from "node:stream/consumers";
import { decodeInput } from "../adapters/files/text.ts";

export async function readStdin(): Promise<string> {
  return decodeInput(await buffer(process.stdin), "What came on stdin").replace(/\r\n?/g, "\n");
}

/** The words as they were given, or for a lone `-` all of stdin. */
export async function wordsOrStdin(words: readonly string[]): Promise<readonly string[]> {
  return words.length === 1 && words[0] === "-" ? [await readStdin()] : words;
}
