import { bullets, field, plainText, section, title } from "../../../../kernel/markdown.ts";
import { clip, clipWords } from "../../../../kernel/text.ts";
import {
  type Assumption,
  type Confidence,
  confidence,
  GATE,
  readAssumptions,
} from "./confidence.ts";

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
  /** Its author judged it too small to need a plan. */
  readonly small?: true;
  readonly confidence: Confidence;
  /** The decisions that are graded Unresolved. */
  readonly unresolved?: readonly string[];
  readonly unscored: number;
  /** What a person could clear up: open questions first, then the weakest assumptions. */
  readonly questions: readonly string[];
  /** What was decided for the person without being certain, weakest first. */
  readonly assumed?: readonly string[];
}

export interface Intake {
  readonly facts: IntakeFacts;
  readonly why: string;
  readonly openQuestions: readonly string[];
  readonly changes: readonly string[];
  readonly assumptions: readonly Assumption[];
  /** The memory topics that it bears on, such as `auth/login`. */
  readonly topics: readonly string[];
}

/** What the gate goes by. */
export interface Doubt {
  readonly score: number;
  readonly unresolved: readonly string[];
}

export function doubtOf(intake: IntakeFacts | null): Doubt {
  return { score: intake?.confidence.score ?? 0, unresolved: intake?.unresolved ?? [] };
}

export function passesGate(intake: IntakeFacts | null): boolean {
  const { score, unresolved } = doubtOf(intake);
  return score >= GATE && unresolved.length === 0;
}

/** Nearly any long text holds one of the words, so give it only a title. */
export function inferType(heading: string): ChangeType {
  return TYPES.find((type) => TYPE_WORDS[type].test(heading)) ?? "feat";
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
  const scope = field(text, "Scope") ?? "";
  const openQuestions = questionsIn(section(text, "Open Questions") ?? []);
  const doubted = doubts(assumptions);
  const areas = (changes ?? []).flatMap((line) => /^###\s+(.+)$/.exec(line)?.[1]?.trim() ?? []);
  return {
    facts: {
      title: heading && clipWords(heading, 120),
      type: stated ?? inferType(heading ?? ""),
      typeSource: stated ? "explicit" : "inferred",
      large: /^[*_`]*large\b/i.test(scope),
      ...(/^[*_`]*small\b/i.test(scope) && { small: true }),
      unresolved: doubted
        .flatMap((it) => (it.isUnresolved ? it.decision : []))
        .slice(0, MAX_ASSUMED),
      confidence: confidence(assumptions),
      unscored,
      questions: questions(openQuestions, doubted),
      assumed: doubted.slice(0, MAX_ASSUMED).map(({ decision }) => decision),
    },
    openQuestions,
    why: (section(text, "Why") ?? []).join("\n").trim(),
    // A heading that is only a file's name says nothing.
    changes:
      areas.length > 0 ? areas.filter((it) => /\s|^[^./]+$/.test(it)) : bullets(changes ?? []),
    assumptions,
    topics: bullets(section(text, "Affected Memory") ?? []).flatMap(topicIn),
  };
}

/** fab-kit has had three names for the document. */
export function intakeTitle(text: string): string | null {
  return title(text, "(?:Intake|(?:Brief|Proposal)(?=:))");
}

function topicIn(bullet: string): string[] {
  const named = /`([^`]+)`/.exec(bullet)?.[1] ?? /^[\w.-]+(\/[\w.-]+)+/.exec(bullet)?.[0];
  return named ? [named.replace(/^\/?(docs\/memory\/)?|\.md$/g, "")] : [];
}

function doubts(assumptions: readonly Assumption[]): Assumption[] {
  return assumptions
    .filter(({ composite, isUnresolved }) => composite < 80 || isUnresolved)
    .sort((a, b) => Number(b.isUnresolved) - Number(a.isUnresolved) || a.composite - b.composite);
}

function questionsIn(lines: readonly string[]): string[] {
  const listed = bullets(lines);
  return (listed.length > 0 ? listed : lines.filter((line) => line.trim().endsWith("?")))
    .filter((line) => !/^\W*(none|n\/a)\W*$/i.test(line))
    .map((line) => clip(line, 1000));
}

/** What is Unresolved stops the change, so it is asked however many other questions there are. */
function questions(open: readonly string[], doubted: readonly Assumption[]): string[] {
  const unresolved = doubted.filter(({ isUnresolved }) => isUnresolved).length;
  const asked = open.slice(0, Math.max(0, MAX_QUESTIONS - unresolved));
  const decisions = doubted.map(({ decision }) => `Is this right? ${decision}`);
  return [...asked, ...decisions].slice(0, MAX_QUESTIONS);
}
