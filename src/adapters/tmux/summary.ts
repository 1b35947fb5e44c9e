import { flat, RULE, unboxed } from "./lines.ts";
import type { Menu } from "./options.ts";

// One line for a dialog, for the log and for notifications.

export const PERMISSION =
  /Do you want to (proceed|create|make|overwrite|allow|write|edit|run|read|delete)\b[^?]{0,200}\?|Would you like to (run|make|grant) (the following|these)[^?]{0,40}\?|Allow execution of[^?]{0,200}\?|Apply this change\?|Permission required/;

export const SUBMIT = "Submit these answers?";

function paragraphsOf(head: readonly string[]): string[] {
  const lines = head.map((line) => (RULE.test(line) ? "" : line.trim().replace(/^[△?] /, "")));
  return lines
    .join("\n")
    .split(/\n{2,}/)
    .map((it) => it.trim())
    .filter(Boolean);
}

/** The transcript begins at the screen's edge, and a dialog with no border is set in from it. */
export function afterSpeech(head: readonly string[]): readonly string[] {
  const rest = head.slice(head.findLastIndex((line) => /^\S/.test(line)) + 1);
  return rest.some(Boolean) ? rest : head;
}

/** What stands just above the options. */
export function questionOf(head: readonly string[], { labels }: Menu): string {
  const last = flat([
    paragraphsOf(head)
      .at(-1)
      ?.replace(/^Question \d+\/\d+.*\n/, "") ?? "",
  ]);
  if (labels[0] === "Submit answers" && !last.endsWith("?")) return `${SUBMIT} ${last}`;
  return /^\s*Ready to code\?/m.test(head.join("\n")) ? `Ready to code? ${last}` : last;
}

/** What Claude Code sets between two dashed rules: the command, the path or the address. */
export function fenced(raw: readonly string[]): string {
  const isFence = (line: string): boolean => /^╌{8}/.test(line);
  const end = Math.max(0, raw.findLastIndex(isFence));
  return flat(raw.slice(raw.findIndex(isFence) + 1, end).map(unboxed));
}

/** The question, and for a permission what it is about. */
export function summaryOf(head: readonly string[], subject = ""): string {
  const paragraphs = paragraphsOf(head);
  const asked = PERMISSION.exec(flat(paragraphs))?.[0];
  if (!asked) return /^.*?\?/m.exec(paragraphs.join("\n"))?.[0] ?? flat(paragraphs.slice(0, 1));
  // An edit's question names its file, and its diff is no summary.
  if (subject && /proceed|fetch/.test(asked)) return `${asked} ${subject}`;
  const rest = paragraphs
    .map((it) => flat([it]).replace(asked, "").trim())
    .filter((it) => it && it !== "Action Required");
  const isCommand = /command|Shell/.test(`${asked} ${rest[0]}`) || /^Would/.test(asked);
  return `${asked} ${(isCommand ? rest.at(-1) : rest[0]) ?? ""}`.trim();
}
