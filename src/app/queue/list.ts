const ITEM = /^( {0,3})(?:[-*+]|\d{1,9}[.)])[ \t]+(?:\[([ xX])\](?:[ \t]+|$))?(.*)$/;

const RULE = /^ {0,3}([-*_])( *\1){2,} *$/;

/** Only where it opens with a key, since a list may also stand between two rules. */
const FRONT_MATTER = /^---[ \t]*\n[\w-]+:[\s\S]*?\n---[ \t]*(?=\n|$)/;

const COMMENT = /^<!--[\s\S]*?-->/gm;

/**
 * The open items of a Markdown list, each with what is indented under it. Ticked items, headings,
 * front matter, comments, other prose and whatever is in a fence between items are passed over.
 */
export function listItems(markdown: string): string[] {
  const items: { lines: string[]; ticked: boolean; indent: number }[] = [];
  let open = false;
  let fenced = false;
  const plain = markdown
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .replaceAll("\u00A0", " ");
  for (const line of plain.replace(FRONT_MATTER, "").replace(COMMENT, "").split("\n")) {
    const last = items.at(-1);
    const indent = (/^[ \t]*/.exec(line)?.[0] ?? "").replaceAll("\t", "    ").length;
    const [, , box, text] = ITEM.exec(line) ?? [];
    if (open && last && (line.trim() === "" || indent > last.indent + 1))
      last.lines.push(line.replace(/^( {1,4}|\t)/, ""));
    else if (/^ {0,3}(```|~~~)/.test(line)) [fenced, open] = [!fenced, false];
    else if (RULE.test(line) || line.startsWith("#")) open = false;
    else if (text !== undefined && !fenced) {
      items.push({ lines: [text], ticked: box === "x" || box === "X", indent });
      open = true;
    } else if (open && last?.lines.at(-1)?.trim()) last.lines.push(line);
    else open = false;
  }
  return items.flatMap(({ lines, ticked }) => (ticked ? [] : lines.join("\n").trim() || []));
}
