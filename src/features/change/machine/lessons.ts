import type { Text } from "../../../steps/context/prompt.ts";
import type { ChangeDraft } from "./events.ts";
import type { Brief, ChangeState } from "./state.ts";

// A change only proposes a lesson. What its agents are told is what the person had kept when it began.

export const MAX_LESSON_CHARS = 300;

/** On one line, and with nothing in it that a person who keeps it would not see. */
export const asLesson = (text: string): string =>
  text
    .replace(/[^\P{Cc}\s]|\p{Default_Ignorable_Code_Point}/gu, "")
    .replace(/\s+/g, " ")
    .normalize()
    .trim();

/** These follow a person's or a reviewer's words on the code. */
export const mayPropose = (brief: Brief): boolean => ["revise", "triage"].includes(brief.for);

export function propose(draft: ChangeDraft, said: string | null | undefined): void {
  const text = asLesson(said ?? "");
  if (text && text.length <= MAX_LESSON_CHARS && !draft.state.lessons.includes(text))
    draft.add({ type: "lesson.proposed", text });
}

/** No agent is asked about a rejection, so its reason is proposed as it is if that reads as a rule. */
export const readsAsRule = (words: string): boolean =>
  /\b(always|never|must|should|prefer|avoid|don['’]t|do not)\b/i.test(words);

export function keptLessons({ params: { lessons } }: ChangeState): Text {
  return lessons ? { template: "lessons", values: { lessons: { blob: lessons } } } : "";
}
