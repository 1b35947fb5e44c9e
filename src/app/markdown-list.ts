import { stripVTControlCharacters } from "node:util";
import { InputError } from "../kernel/errors.ts";

/** People leave out the space after a bullet, and word processors have bullets of their own. */
const BULLET = String.raw`(?:[-*+•◦▪‣●○·–—]|\d{1,9}[.)])(?:[ \t]+|$|(?=\[.?\]))|[-•](?=\p{L})`;
const BOX = String.raw`\[ *[^\]\s]?\uFE0F? *\](?!\()|[☐☑☒✅✓✔❌✗✘]\uFE0F?`;
const ITEM = new RegExp(
  String.raw`^[ \t]*(~~)?(?:(?:${BULLET})(~~)?|(?=\[[ xX-]\] |[☐☑☒]))(${BOX})?[ \t]*(.*)$`,
  "u",
);

const CLOSED = /^[-xX~☑☒✅✓✔❌✗✘]$/u;

const STRUCK = /^[*_]*(?:~~.+?~~|<(s|del|strike)>.+?<\/\1>|~[^~/][^~]*~(?=$))[*_]*(.*)$/is;

/** What follows struck words as a reason, and not as a request in their place. */
const REMARK = /^[\s.,;!]*(\(.*\)[\s.]*)?$/s;

const RULE = /^\s*([-*_])( *\1){2,} *$/;

/** Only where it opens with a key, since a list may also stand between two rules. */
const FRONT_MATTER = /^---[ \t]*\n[\w-]+:[\s\S]*?\n---[ \t]*(?=\n|$)/;

export interface ListItem {
  /** Counted from 1. */
  readonly line: number;
  /** With what is indented under it, and without its box. */
  readonly text: string;
  readonly box: string | undefined;
  readonly state: "open" | "closed" | "unclear";
}

interface Draft {
  readonly line: number;
  readonly box: string | undefined;
  readonly indent: number;
  readonly lines: string[];
}

/**
 * The items of a Markdown list. Headings, front matter, comments, other prose and whatever is in a
 * fence between items are passed over. A line that `standsAlone` is never part of the item above.
 */
export function readList(markdown: string, name: string, standsAlone?: RegExp): ListItem[] {
  const items: Draft[] = [];
  let current: Draft | undefined;
  let block: { end: string; line: number } | undefined;
  const plain = stripVTControlCharacters(markdown)
    .replace(/\r\n?/g, "\n")
    .replace(/\p{Zs}/gu, " ")
    .replace(/(?<! ) +$/gm, "")
    .replace(/^([ \t]*)\u200B+/gm, "$1")
    .replace(FRONT_MATTER, (all) => all.replace(/.+/g, ""));
  for (const [index, written] of plain.split("\n").entries()) {
    const line = written.replace(/^[ \t]+/, (lead) => lead.replaceAll("\t", "    "));
    const words = line.trimStart();
    const indent = line.length - words.length;
    const [, before = "", after = "", box, text] = ITEM.exec(line) ?? [];
    const fence = /^(`{3,}(?!.*`)|~{3,})/.exec(words)?.[1];
    if (block) {
      if (block.end === "-->" ? words.includes("-->") : fence?.startsWith(block.end))
        block = undefined;
    } else if (current && (!words || (indent > current.indent + 1 && !standsAlone?.test(line)))) {
      const inner = written.replace(new RegExp(`^[ \\t]{0,${current.indent}}`), "");
      current.lines.push(inner.replace(/^( {1,4}|\t)/, ""));
    } else if (words.startsWith("<!--")) {
      if (!words.includes("-->")) block = { end: "-->", line: index + 1 };
    } else if (fence) [block, current] = [{ end: fence, line: index + 1 }, undefined];
    else if (RULE.test(line) || words.startsWith("#")) current = undefined;
    else if (text !== undefined) {
      current = { line: index + 1, box, indent, lines: [before + after + text] };
      items.push(current);
    } else if (current?.lines.at(-1)?.trim()) current.lines.push(written);
    else current = undefined;
  }
  if (block) {
    const message = `${name}:${block.line}: what opens here is never closed, which hides the rest of the list. Close it with ${block.end}.`;
    throw new InputError("invalid_list", message);
  }
  return items.map(({ line, box, lines }) => {
    const text = lines.join("\n").trim();
    return { line, text, box, state: stateOf(box, text) };
  });
}

/** By its box, and by whether its words are struck through. */
export function stateOf(box: string | undefined, text: string): ListItem["state"] {
  const mark = box?.replace(/[[\] ☐]|\uFE0F/gu, "") ?? "";
  if (CLOSED.test(mark)) return "closed";
  const rest = STRUCK.exec(text)?.[2]?.split("\n")[0];
  if (rest !== undefined) return REMARK.test(rest) ? "closed" : "unclear";
  return mark === "" ? "open" : "unclear";
}

/** The open items. One that might be either is refused, since work must be neither lost nor made up. */
export function listItems(markdown: string, name: string): string[] {
  const items = readList(markdown, name);
  const unclear = items
    .filter(({ state }) => state === "unclear")
    .map(({ line, box, text }) => {
      const why = stateOf(box, "") === "unclear" ? `is marked ${box}` : "is partly struck through";
      return `${name}:${line}: "${text.split("\n")[0]}" ${why}, so it may be open or not.`;
    });
  if (unclear.length > 0) {
    const next = "Write an open item as `- [ ] words`, and one to leave out as `- [x] words`.";
    throw new InputError("invalid_list", [...unclear, next].join("\n"));
  }
  return items.flatMap(({ state, text }) => (state === "open" && text) || []);
}
