import { clip } from "../../kernel/text.ts";
import { readIntake } from "../../machines/change/documents/intake.ts";

const WIDTH = 72;
const MAX_REQUEST_CHARS = 4000;

/** A ticket or a type that the title already leads with, as a repository's own rules may demand. */
const OWN_PREFIX = /^(\[?[A-Z]+-\d+|[a-z]+(\(.+?\))?!?: )/;

interface Parts {
  readonly intake: string;
  readonly request: string;
  readonly evidence: readonly string[];
  readonly trailer: string;
}

/** Says why, what changed, what was asked in the user's own words, and how it was checked. */
export function commitMessage({ intake: source, request, evidence, trailer }: Parts): string {
  const read = readIntake(source);
  const intake = typeof read === "string" ? null : read;
  const type = intake?.facts.type ?? "feat";
  const title = intake?.facts.title ?? request;
  const guesses = (intake?.assumptions ?? []).filter(({ composite }) => composite < 80);
  const paragraphs = [
    clip(OWN_PREFIX.test(title) ? title : `${type}: ${title}`, WIDTH),
    wrap(clip(intake?.why ?? "", 1200)),
    bulleted(intake?.changes.slice(0, 12) ?? []),
    guesses.length > 0 ? `Assumed:\n${bulleted(guesses.map(({ decision }) => decision))}` : "",
    `Request:\n${excerpt(request.trim())}`,
    evidence.join("\n"),
    trailer,
  ];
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
