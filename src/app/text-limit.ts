import { InputError } from "../kernel/errors.ts";

/** Twice the longest issue that GitHub takes, and more than half of most models' context. */
const MAX_KB = 500;

/** For a person's words that go whole into each conversation. `what` names them, as "The request". */
export function requireFitting(text: string, what: string): void {
  if (text.includes("\0")) throw new InputError("invalid_request", `${what} is not text.`);
  const kb = Math.ceil(Buffer.byteLength(text) / 1024);
  if (kb <= MAX_KB) return;
  const message = `${what} is ${kb.toLocaleString("en")} KB, and the limit is ${MAX_KB} KB, since each agent is sent all of it. Put the bulk in a file of the repository, or in an attachment, and name that.`;
  throw new InputError("invalid_request", message);
}
