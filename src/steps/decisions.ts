import { clipWords } from "../kernel/text.ts";
import type { BlobHash, Text } from "./context/prompt.ts";

/** Text that is short enough for a run's state, or is stored apart from it. */
export type Words = string | { readonly blob: BlobHash };

/** One thing that was said about a run's work after its request. */
export interface Decision {
  readonly by: "person" | "author";
  /** `answer` is to a question, and `reply` is how the author ended a step. */
  readonly kind: "answer" | "revision" | "steering" | "reply";
  /** The question that a person answered, or the step that the author had done. */
  readonly about: string | null;
  readonly words: Words;
}

/** A decision as a run's JSON has it. */
export type ReadDecision = Omit<Decision, "words"> & { readonly text: string };

export interface DecisionRecorded {
  readonly type: "decision.recorded";
  readonly decision: Decision;
}

/** A loop or a workflow can ask without end, and its state must stay small. */
const MAX_KEPT = 200;

/** A full record gives up the author's oldest reply before any word of the person's. */
export function withDecision(earlier: readonly Decision[], decision: Decision): Decision[] {
  if (earlier.length < MAX_KEPT) return [...earlier, decision];
  const oldest = Math.max(
    0,
    earlier.findIndex((it) => !byPerson(it)),
  );
  return [...earlier.toSpliced(oldest, 1), decision];
}

/** A prompt has all that the person said, and this many of the author's latest replies. */
const MAX_REPLIES = 8;
const MAX_REPLY_CHARS = 4000;

export const answered = (question: string, words: Words): Decision => ({
  ...{ by: "person", kind: "answer" },
  ...{ about: question, words },
});

/** Steering takes the place of an answer, if an agent was waiting for one. */
export const steered = (words: Words, question: string | null = null): Decision => ({
  ...{ by: "person", kind: "steering" },
  ...{ about: question, words },
});

export const byPerson = ({ by }: Pick<Decision, "by">): boolean => by === "person";

interface Blobs {
  get(hash: BlobHash): Promise<string>;
}

export async function readWords(words: Words, blobs: Blobs): Promise<string> {
  return typeof words === "string" ? words : blobs.get(words.blob);
}

export function readDecisions(
  decisions: readonly Decision[],
  { blobs, redact }: { blobs: Blobs; redact(text: string): string },
): Promise<ReadDecision[]> {
  return Promise.all(
    decisions.map(async ({ by, kind, about, words }) => ({
      ...{ by, kind, about: about && redact(about) },
      text: redact(await readWords(words, blobs)).trim(),
    })),
  );
}

/** An answer means little without its question. */
export function saidByPerson(decisions: readonly ReadDecision[]): string[] {
  return decisions
    .filter(byPerson)
    .map(({ about, text }) => (about ? `${text} (in answer to: ${clipWords(about, 200)})` : text));
}

/** All that the person said, and the author's last few replies. */
export function withLatestReplies<Entry extends Pick<Decision, "by">>(
  decisions: readonly Entry[],
  most: number,
): Entry[] {
  const replies = decisions.filter((it) => !byPerson(it)).slice(-most);
  return decisions.filter((it) => byPerson(it) || replies.includes(it));
}

/** The record as an agent is told it. */
export function decisionsText(decisions: readonly Decision[]): Text {
  const entries = withLatestReplies(decisions, MAX_REPLIES).map(entryText);
  return entries.length > 0 ? { template: "decisions", values: { entries } } : "";
}

function entryText({ kind, about, words }: Decision): Text {
  switch (kind) {
    case "answer":
      return { template: "decision-answer", values: { question: about ?? "", answer: words } };
    case "revision":
      return { template: "revision", values: { feedback: words } };
    case "steering":
      return { template: "decision-steering", values: { words, question: about ?? "" } };
    case "reply": {
      const reply = typeof words === "string" ? words : { ...words, most: MAX_REPLY_CHARS };
      return { template: "decision-reply", values: { step: about ?? "", reply } };
    }
  }
}
