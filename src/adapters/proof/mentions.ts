import type { Git } from "../git/git.ts";

/** One search takes this many words, since a longer expression is slow to compile. */
const WORDS_A_SEARCH = 200;

/** Gives an expression that means the same to git and to JavaScript. */
export type Shape = (word: string) => string;

/**
 * Searches a commit for all of `words` together, since a large change cannot afford a search for each.
 * Gives what lists the files that have one of them in that shape. The words are expressions too.
 */
export async function mentionsOf(
  git: Git,
  commit: string,
  words: readonly string[],
  shape: Shape,
): Promise<(word: string) => string[]> {
  const distinct = [...new Set(words)];
  const lines = new Map<string, string>();
  for (let at = 0; at < distinct.length; at += WORDS_A_SEARCH) {
    const any = shape(`(${distinct.slice(at, at + WORDS_A_SEARCH).join("|")})`);
    const plain = ["--no-color", "--no-line-number", "--no-column"];
    const found = await git.ask(["grep", "-IzE", ...plain, "-e", any, commit]);
    for (const [, place = "", line] of (found ?? "").matchAll(/([^\0]*)\0([^\n]*)\n?/g)) {
      const path = place.slice(commit.length + 1);
      lines.set(path, `${lines.get(path) ?? ""}${line}\n`);
    }
  }
  const texts = [...lines];
  return (word) => {
    const wanted = new RegExp(shape(word), "m");
    return texts.filter(([, text]) => wanted.test(text)).map(([path]) => path);
  };
}
