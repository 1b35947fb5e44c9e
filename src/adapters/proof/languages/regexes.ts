import type { Node } from "./node.ts";
import type { Splice } from "./splice.ts";

// The ways of breaking a regular expression, in the syntax that all the languages' engines share.

const COMPILES =
  /^(re\.(compile|match|fullmatch|search|sub|split|find(all|iter))|regexp\.(Must)?Compile|Regex::new|RegExp)$/;

/** An escape, a class, the start of a group, a quantifier, or one character. */
const PIECE = /\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\((?:\?(?:P?<\w+>|<?[:=!]|\w+[:)]))?|[*+?}]\??|./gs;

/** A space in a verbose pattern, or a value put into one, is not what it seems. */
const IS_NOT_PLAIN = /\n|^\w?f|\$\{/i;

/** Ways to drop an anchor, a repetition, an alternative or the flag `i`. None if it is no pattern. */
export function regexSplices(node: Node): Splice[] {
  const range = patternIn(node);
  if (!range) return [];
  const pattern = node.text.slice(range.start, range.end);
  const cuts: [number, number][] = [];
  const implied = impliedAnchors(node);
  const starts = [0];
  const endBranch = (at: number, isLast: boolean): void => {
    const from = starts.pop() ?? 0;
    if (!isLast) cuts.push([from, at + 1]);
    else if (pattern[from - 1] === "|") cuts.push([from - 1, at]);
  };
  for (const { 0: piece, index } of pattern.matchAll(PIECE)) {
    const end = index + piece.length;
    if (/^([$^]|[*+?]\??)$/.test(piece) && !implied.includes(piece)) cuts.push([index, end]);
    if (piece === "|" || piece === ")") endBranch(index, piece === ")");
    if (piece === "|" || /^\((?!.*\)$)/.test(piece)) starts.push(end);
  }
  endBranch(pattern.length, true);
  const at = node.start + range.start;
  const flag = node.text.indexOf("i", range.end);
  if (flag >= 0) cuts.push([flag - range.start, flag - range.start + 1]);
  return cuts.map(([start, end]) => ({ start: at + start, end: at + end, text: "" }));
}

/** Python's `match` and `fullmatch` anchor a pattern themselves, so no test could miss these. */
function impliedAnchors(pattern: Node): string[] {
  const call = pattern.parent?.parent;
  const callee = call?.child("function")?.text ?? "";
  const name = callee === "re.compile" && call?.parent?.child("left")?.text;
  const module = pattern.closest(({ parent }) => parent === null);
  const uses = name
    ? [...(module?.walk() ?? [])].flatMap((it) =>
        it.child("object")?.text === name ? (it.child("attribute")?.text ?? []) : [],
      )
    : (/^re\.(\w+)$/.exec(callee)?.slice(1) ?? []);
  if (uses.length === 0 || uses.some((it) => !/^(full)?match$/.test(it))) return [];
  return uses.includes("match") ? ["^"] : ["^", "$"];
}

function patternIn({ type, text, parent, start }: Node): { start: number; end: number } | null {
  if (type === "regex") return { start: 1, end: text.lastIndexOf("/") };
  if (!/string(_literal)?$/.test(type) || parent?.parts[0]?.start !== start) return null;
  const callee = parent.parent?.child("function") ?? parent.parent?.child("constructor");
  const [opening, hashes = "", quote = ""] = /^\w*(#*)("""|'''|["'`])/.exec(text) ?? [];
  if (!opening || !COMPILES.test(callee?.text ?? "") || IS_NOT_PLAIN.test(text)) return null;
  return { start: opening.length, end: text.length - quote.length - hashes.length };
}
