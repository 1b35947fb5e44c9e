// What Drover reads from an agent's reply: lines that begin with a label, such as `Blocked:`.

/** As in a status list that ends "Blocked: nothing". */
const NOTHING = /^(none|nothing|no|n\/a)\W*(\n|$)/i;

/** Markdown may wrap a label, or make a heading or a bullet of its line. */
const labelled = (label: string): RegExp =>
  new RegExp(`^[ \\t#*_\`-]*(?:${label})[*_\`]*[ \\t]*:[*_\`]*\\s*`, "gim");

/** The reply with spaces in place of its code blocks, where a label is only quoted. */
const unquoted = (reply: string): string =>
  reply.replace(/^ *(```|~~~).*?^ *\1/gms, (block) => " ".repeat(block.length));

/** For each line that has the label, the rest of the reply from there. */
function following(reply: string, label: string): string[] {
  return [...unquoted(reply).matchAll(labelled(label))]
    .map((match) => reply.slice(match.index + match[0].length).trim())
    .filter((rest) => rest !== "" && !NOTHING.test(rest));
}

/** All that follows the first line with the label, which is a pattern. Null if there is none. */
export function saidAfter(reply: string, label: string): string | null {
  return following(reply, label)[0] ?? null;
}

export function countLabelled(reply: string, label: string): number {
  return following(reply, label).length;
}

export function beginsWith(reply: string, label: string): boolean {
  return labelled(label).exec(reply.trimStart())?.index === 0;
}
