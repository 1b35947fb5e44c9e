import { clip } from "../../../kernel/text.ts";
import { readIntake, typedTitle } from "../machine/documents/intake.ts";

const WIDTH = 72;
const MAX_REQUEST_CHARS = 4000;

interface Parts {
  readonly intake: string;
  readonly request: string;
  readonly evidence: readonly string[];
  /** For a commit that follows the change's first. */
  readonly subject: string | null;
  readonly trailer: string;
}

/** Says why, what changed, what was asked in the user's own words, and how it was checked. */
export function commitMessage(parts: Parts): string {
  const { intake: source, request, evidence, subject, trailer } = parts;
  const read = readIntake(source);
  const intake = typeof read === "string" ? null : read;
  const type = intake?.facts.type ?? "feat";
  if (subject !== null)
    return joined([clip(`${type}: ${subject}`, WIDTH), evidence.join("\n"), trailer]);
  const guesses = (intake?.assumptions ?? []).filter(({ composite }) => composite < 80);
  return joined([
    clip(typedTitle(type, intake?.facts.title ?? request), WIDTH),
    wrap(clip(intake?.why ?? "", 1200)),
    bulleted(intake?.changes.slice(0, 12) ?? []),
    guesses.length > 0 ? `Assumed:\n${bulleted(guesses.map(({ decision }) => decision))}` : "",
    `Request:\n${excerpt(request.trim())}`,
    evidence.join("\n"),
    trailer,
  ]);
}

function joined(paragraphs: readonly string[]): string {
  return `${paragraphs.filter(Boolean).join("\n\n").replaceAll("\0", "")}\n`;
}

function excerpt(request: string): string {
  if (request.length <= MAX_REQUEST_CHARS) return request;
  const rest = request.length - MAX_REQUEST_CHARS;
  return `${request.slice(0, MAX_REQUEST_CHARS)}\n[and ${rest} more characters]`;
}

function bulleted(items: readonly string[]): string {
  return items.map((item) => `- ${wrap(clip(item, 300), "  ")}`).join("\n");
}

function wrap(text: string, indent = ""): string {
  const lines = text.match(new RegExp(`\\S.{0,${WIDTH - indent.length - 1}}(?=\\s|$)|\\S+`, "g"));
  return (lines ?? []).join(`\n${indent}`);
}
