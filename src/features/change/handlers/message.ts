import { clipWords, excerpt } from "../../../kernel/text.ts";
import { HELD } from "../../../steps/ship.ts";
import { type Intake, inferType } from "../machine/documents/intake.ts";
import { type SubjectStyle, subjectIn } from "./subject.ts";

const WIDTH = 72;
const MAX_REQUEST_CHARS = 4000;

const ENDS_IN_TRAILERS = /^(.*)\n\n((?:\w+(?:-\w+)+: [^\n]+\n?)+)$/s;

interface Parts {
  readonly style: SubjectStyle;
  readonly intake: Intake | null;
  /** For work that has no intake. */
  readonly title: string | null;
  readonly request: string;
  /** What the person has said since. */
  readonly said: readonly string[];
  readonly paths: readonly string[];
  readonly evidence: readonly string[];
  /** For a commit that follows the change's first. */
  readonly subject: string | null;
}

/** Says why, what changed, what was asked in the user's own words, and how it was checked. */
export function commitMessage(parts: Parts): string {
  const { style, intake, request, said, paths, subject } = parts;
  const title = intake?.facts.title ?? parts.title ?? request.trim().split("\n")[0] ?? "";
  const type = intake?.facts.type ?? inferType(title.slice(0, WIDTH));
  const heading = subjectIn(style, { title: subject ?? title, type, paths });
  const evidence = wrap(parts.evidence.join("\n"));
  if (subject !== null) return joined([heading, evidence]);
  const guesses = intake?.facts.assumed ?? [];
  return joined([
    heading,
    wrap(clipWords(intake?.why ?? "", 1200)),
    bulleted(intake?.changes.slice(0, 12) ?? []),
    guesses.length > 0 ? `Assumed:\n${bulleted(guesses)}` : "",
    `Request:\n${wrap(excerpt(request, MAX_REQUEST_CHARS))}`,
    said.length > 0 ? `Asked later:\n${bulleted(said.slice(-12))}` : "",
    evidence,
  ]);
}

/** A commit's body, with the findings that a person accepted in place of those that held it. */
export function withAcceptance(body: string, accepted: readonly string[]): string {
  const rest = body.replace(new RegExp(`^${HELD}:\\n((- | {2}).*\\n)*`, "m"), "").trim();
  const [, text = rest, trailers = ""] = ENDS_IN_TRAILERS.exec(rest) ?? [];
  return joined([text, wrap(accepted.join("\n")), trailers]).trim();
}

/** Git reads trailers only from the last paragraph, so this one joins any that are there. */
export function withTrailer(message: string, trailer: string): string {
  const text = message.replaceAll("\r\n", "\n").trim();
  return `${text}${ENDS_IN_TRAILERS.test(text) ? "\n" : "\n\n"}${trailer}\n`;
}

function joined(paragraphs: readonly string[]): string {
  return `${paragraphs.filter(Boolean).join("\n\n").replaceAll("\0", "")}\n`;
}

function bulleted(items: readonly string[]): string {
  return wrap(items.map((item) => `- ${clipWords(item, 500)}`).join("\n"));
}

/** Breaks each long line at its spaces. What follows a break lines up with the line's own text. */
export function wrap(text: string): string {
  return text.replace(new RegExp(`^.{${WIDTH + 1},}`, "gm"), (line) => {
    const lead = /^\s{0,16}([-*] )?/.exec(line)?.[0] ?? "";
    const piece = new RegExp(`\\S.{0,${WIDTH - lead.length - 1}}(?=\\s|$)|\\S+`, "g");
    return lead + (line.slice(lead.length).match(piece) ?? []).join(`\n${" ".repeat(lead.length)}`);
  });
}
