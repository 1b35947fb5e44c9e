import { clip, excerpt } from "../kernel/text.ts";

/** GitHub's words for closing an issue, and GitLab's, which work in a code span too. */
const CLOSING =
  /\b((?:clos|resolv)(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|implement(?:s|ed|ing)?)(?=:?\s+(issues?\s+)?(\S*#\d|http|\[issue:|[A-Z]\w+-\d))/gi;

/**
 * An agent's words as Markdown that does nothing: it hides no text, starts no section, loads no image, notifies nobody
 * and closes no issue. Code spans are otherwise left as they are.
 */
export function inert(text: string): string {
  const quiet = (prose: string): string =>
    prose
      .replaceAll("<", "&lt;")
      .replace(/[`~]|!(?=\[)|#(?<=^ *#)(?=#* )/gm, "\\$&")
      .replace(/(?<!\w)@(?=\w)/g, "@\u200B");
  return text
    .replaceAll("\0", "")
    .replaceAll("<!--", "<\u200B!--")
    .replace(CLOSING, "$1\u200B")
    .split(/((?<![`\\])`[^`\n]+`(?!`))/)
    .map((part, index) => (index % 2 === 0 ? quiet(part) : part))
    .join("");
}

export const line = (text: string, length = 400): string => inert(clip(text, length));

export const bulleted = (items: readonly string[]): string =>
  items.map((item) => `- ${line(item)}`).join("\n");

/** Keeps its lines. */
export const passage = (text: string, length: number): string => inert(excerpt(text, length));
