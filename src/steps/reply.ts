// What Drover reads from an agent's reply: lines that begin with a label, such as `Blocked:`.

/** The labels, as patterns. */
export const APPLIED = "applied";
export const BLOCKED = "blocked";
export const DECLINED = "declined";
export const TOO_BIG = "too big";
export const LESSON = "lesson";
export const WARNING = "warnings?";
const COMMIT = "commit(?: subject| message)?";

/** As in a status list that ends "Blocked: nothing". */
const NOTHING = /^(?:(?:none|nothing|no|n\/a|0)[^\p{L}\p{N}\n]*(?:\n|$)|(?:none|nothing)\. )/iu;

/** A bullet, a number, a heading's marks or an emoji may come first, or a whole sentence. A quotation mark may not. */
const LEAD = String.raw`^[^\p{L}\n>|"'“]*|(?<=[.!?] )[*_]*`;

const labelled = (label: string): RegExp =>
  new RegExp(`(${LEAD})(${label})([*_]*(?: *:| [—–])(?:[*_\`]+(?=\\s))?)`, "gimu");

/** The reply with its code blocks filled in, since a label there is only quoted. */
const unquoted = (reply: string): string =>
  reply.replace(/^ *(```|~~~).*?^ *\1/gms, (block) => "|".repeat(block.length));

interface Labelled {
  /** Where the label's line or sentence begins. */
  readonly at: number;
  /** The rest of the reply from there. */
  readonly said: string;
}

/** A label has a capital. Without one it is a field's name, or a compiler's output. */
export function findLabelled(reply: string, label: string): Labelled[] {
  return [...unquoted(reply).matchAll(labelled(label))].flatMap((match) => {
    const [whole, lead = "", word = "", close = ""] = match;
    const rest = reply.slice(match.index + whole.length).trim();
    // Emphasis that is still open after the label wraps its whole line.
    const open = /[*_`]/.test(close) ? "" : (/[*_`]*$/.exec(lead)?.[0] ?? "");
    const said = rest.replace(/.*/, (line) =>
      open && line.endsWith(open) ? line.slice(0, -open.length) : line,
    );
    return /^\p{Lu}/u.test(word) && said && !NOTHING.test(said) ? { at: match.index, said } : [];
  });
}

/** All that follows the first line with the label. Null if there is none. */
export function saidAfter(reply: string, label: string): string | null {
  return findLabelled(reply, label)[0]?.said ?? null;
}

export function beginsWith(reply: string, label: string): boolean {
  return findLabelled(reply.trimStart(), label)[0]?.at === 0;
}

/** The commit subject that a reply gives last, and the reply without it. */
export function splitSubject(reply: string): { subject: string; account: string } {
  const last = findLabelled(reply, COMMIT).at(-1);
  if (!last) return { subject: "", account: reply };
  const [taken = "", line = ""] = /^(?:```.*\n)?(.*)(?:\n```$)?/m.exec(last.said) ?? [];
  const subject = line.trim().replace(/^[`"*]+([^`"]*?)[`"*]+\.?$/, "$1");
  return { subject, account: (reply.slice(0, last.at) + last.said.slice(taken.length)).trim() };
}
