import { bullets, field, plainText, section, title } from "../../../../kernel/markdown.ts";
import { clip } from "../../../../kernel/text.ts";
import { type Assumption, type Confidence, confidence, readAssumptions } from "./confidence.ts";

const MAX_QUESTIONS = 5;
const MAX_ASSUMED = 12;

/** In the order in which they are tried. */
const TYPE_WORDS = {
  fix: /(?<!must[- ])\bfix\b|\b(bug|broken|regression)\b/i,
  refactor: /\b(refactor|restructure|consolidate|split|rename|redesign)\b/i,
  docs: /\b(docs|document|readme|guide)\b/i,
  test: /\b(test|spec|coverage)\b/i,
  ci: /\b(ci|pipeline|deploy|build)\b/i,
  chore: /\b(chore|cleanup|maintenance|housekeeping)\b/i,
  feat: /^/,
} as const;

type ChangeType = keyof typeof TYPE_WORDS;

const TYPES = Object.keys(TYPE_WORDS) as ChangeType[];

export interface IntakeFacts {
  readonly title: string | null;
  readonly type: ChangeType;
  readonly typeSource: "explicit" | "inferred";
  /** Its author judged it plainly too large to plan in the same conversation. */
  readonly large: boolean;
  readonly confidence: Confidence;
  readonly unscored: number;
  /** What a person could clear up: open questions first, then the weakest assumptions. */
  readonly questions: readonly string[];
  /** What was decided for the person without being certain, weakest first. */
  readonly assumed?: readonly string[];
}

export interface Intake {
  readonly facts: IntakeFacts;
  readonly why: string;
  readonly changes: readonly string[];
  readonly assumptions: readonly Assumption[];
  /** The memory topics that it bears on, such as `auth/login`. */
  readonly topics: readonly string[];
}

/** Returns what is wrong, if the text is no intake. */
export function readIntake(source: string): Intake | string {
  const text = plainText(source);
  const table = section(text, "Assumptions");
  const changes = section(text, "What Changes");
  if (!table && !changes)
    return "it has neither a `## What Changes` nor an `## Assumptions` section";

  const { assumptions, unscored } = readAssumptions(table ?? []);
  const heading = intakeTitle(text);
  const stated = TYPES.find((type) => type === field(text, "Type")?.toLowerCase());
  // Nearly any long text holds one of the words, so only the title is searched.
  const inferred = TYPES.find((type) => TYPE_WORDS[type].test(heading ?? "")) ?? "feat";
  const areas = (changes ?? []).flatMap((line) => /^###\s+(.+)$/.exec(line)?.[1]?.trim() ?? []);
  return {
    facts: {
      title: heading && clip(heading, 100),
      type: stated ?? inferred,
      typeSource: stated ? "explicit" : "inferred",
      large: /^large\b/i.test(field(text, "Scope") ?? ""),
      confidence: confidence(assumptions),
      unscored,
      questions: questions(section(text, "Open Questions") ?? [], assumptions),
      assumed: doubts(assumptions).slice(0, MAX_ASSUMED),
    },
    why: (section(text, "Why") ?? []).join("\n").trim(),
    changes: areas.length > 0 ? areas : bullets(changes ?? []),
    assumptions,
    topics: bullets(section(text, "Affected Memory") ?? []).flatMap(topicIn),
  };
}

/** A ticket or a type that the title already leads with, as a repository's own rules may demand. */
const OWN_PREFIX = /^(\[?[A-Z]+-\d+|[a-z]+(\(.+?\))?!?: )/;

/** The subject of a commit, or of a pull request. */
export function typedTitle(type: string, title: string, ticket: string | null = null): string {
  if (OWN_PREFIX.test(title)) return title;
  return `${type}: ${ticket && !title.includes(ticket) ? `${ticket} ` : ""}${title}`;
}

/** fab-kit has had three names for the document. */
export function intakeTitle(text: string): string | null {
  return title(text, "(?:Intake|(?:Brief|Proposal)(?=:))");
}

function topicIn(bullet: string): string[] {
  const named = /`([^`]+)`/.exec(bullet)?.[1] ?? /^[\w.-]+(\/[\w.-]+)+/.exec(bullet)?.[0];
  return named ? [named.replace(/^\/?(docs\/memory\/)?|\.md$/g, "")] : [];
}

function doubts(assumptions: readonly Assumption[]): string[] {
  return assumptions
    .filter(({ composite }) => composite < 80)
    .sort((a, b) => a.composite - b.composite)
    .map(({ decision }) => decision);
}

function questions(open: readonly string[], assumptions: readonly Assumption[]): string[] {
  const listed = bullets(open);
  const asked = (listed.length > 0 ? listed : open.filter((line) => line.trim().endsWith("?")))
    .filter((line) => !/^\W*(none|n\/a)\W*$/i.test(line))
    .map((line) => clip(line, 300));
  const doubted = doubts(assumptions).map((decision) => `Is this right? ${decision}`);
  return [...asked, ...doubted].slice(0, MAX_QUESTIONS);
}
