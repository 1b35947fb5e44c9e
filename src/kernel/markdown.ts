import { errorMessage } from "./errors.ts";
import { isRecord } from "./record.ts";

/** What an editor or a model wraps around a document: CRLF, or a code fence. */
export function plainText(source: string): string {
  const text = source.replace(/\r\n?/g, "\n");
  const lines = text.trim().split("\n");
  const fence = /^(`{3,}|~{3,})[\w ]*$/.exec(lines[0] ?? "")?.[1];
  const fenced = fence !== undefined && lines.length > 1 && lines.at(-1)?.trim() === fence;
  return fenced ? lines.slice(1, -1).join("\n") : text;
}

/** The lines under a `##` heading that is `name` or begins with it, or null if there is none. */
export function section(text: string, name: string): string[] | null {
  const lines = text.split("\n");
  const heading = new RegExp(`^##\\s+${name}(?:[\\s:]|$)`, "i");
  const start = lines.findIndex((line) => heading.test(line));
  if (start < 0) return null;
  const rest = lines.slice(start + 1);
  const end = rest.findIndex((line) => /^##\s/.test(line));
  return end < 0 ? rest : rest.slice(0, end);
}

/** The text of the first `#` heading, without a label such as `Intake:`. */
export function title(text: string, label: string): string | null {
  const heading = /^#[ \t]+(.+)$/m.exec(text)?.[1];
  return heading?.replace(new RegExp(`^${label}\\b:?`, "i"), "").trim() || null;
}

/** The value of a line such as `**Type**: fix` or `**Type:** fix`. */
export function field(text: string, name: string): string | null {
  return new RegExp(`^\\*\\*${name}:?\\*\\*:?(.*)$`, "im").exec(text)?.[1]?.trim() ?? null;
}

export interface Checkbox {
  readonly ticked: boolean;
  readonly text: string;
}

/** An indented box is a detail of the item above it. Any other mark, such as `[~]`, is not done. */
export function checkboxes(lines: readonly string[]): Checkbox[] {
  return lines.flatMap((line) => {
    const match = /^(?:[-*+]|\d+[.)])\s+\[(.)\](?!\()(.*)$/u.exec(line);
    return match ? [{ ticked: /[x✓✔]/i.test(match[1] ?? ""), text: match[2]?.trim() ?? "" }] : [];
  });
}

export function bullets(lines: readonly string[]): string[] {
  return lines.flatMap((line) => /^(?:[-*+]|\d+[.)])\s+(.+)$/.exec(line)?.[1]?.trim() ?? []);
}

/** The object that a model wrote, perhaps in a code fence among other words, or else what is wrong. */
export function jsonObject(source: string): Record<string, unknown> | string {
  const text = plainText(source).trim();
  const fenced = text.startsWith("{") ? undefined : /^```\w*\n(.*?)\n```/ms.exec(text)?.[1];
  try {
    const json: unknown = JSON.parse(fenced ?? text);
    return isRecord(json) ? json : "it is not a JSON object";
  } catch (error) {
    return `it is not JSON (${errorMessage(error)})`;
  }
}
