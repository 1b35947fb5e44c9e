import type { Edit } from "../edits.ts";
import { readCode } from "../languages/all.ts";
import type { Doubt } from "./search.ts";

const PLAIN = /^[\w.]*(assert|expect)|^t\.|^pytest\.(raises|warns)\b/i;

/** By title, the tests whose failure may be only a crash. */
export async function doubtfulTests(edits: readonly Edit[]): Promise<Map<string, Doubt>> {
  const doubts = new Map<string, Doubt>();
  for (const { path, after } of edits) {
    const code = after ? await readCode(path, after) : null;
    if (!code) continue;
    const { isAssertion, isAlwaysTrue } = code.language.syntax.assertions;
    for (const { title, node, asserts } of code.language.tests(code.root)) {
      // `raises(…)` may be a helper that only returns whether something was raised.
      const isPlain = [...node.walk(isAlwaysTrue)].some(
        (it) => isAssertion(it) && PLAIN.test(it.text),
      );
      if (!isPlain) doubts.set(title, asserts ? "may not assert" : "asserts nothing");
    }
  }
  return doubts;
}
