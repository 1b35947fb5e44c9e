import { decodeInput } from "../adapters/files/text.ts";
import { InputError } from "../kernel/errors.ts";

/** Above what any command takes, so that a stream with no end is refused and not waited for. */
const MAX_MB = 20;

export async function readStdin(): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > MAX_MB * 1024 * 1024) {
      const message = `Over ${MAX_MB} MB came on stdin. Check what is piped in, and put anything so large in a file of the repository.`;
      throw new InputError("invalid_request", message);
    }
  }
  return decodeInput(Buffer.concat(chunks), "What came on stdin").replace(/\r\n?/g, "\n");
}

/** The words as they were given, or for a lone `-` all of stdin. */
export async function wordsOrStdin(words: readonly string[]): Promise<readonly string[]> {
  return words.length === 1 && words[0] === "-" ? [await readStdin()] : words;
}
