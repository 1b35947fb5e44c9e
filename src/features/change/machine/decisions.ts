import type { AgentTaskOutcome } from "../../../steps/agent-task.ts";
import { answered, byPerson, type Decision, steered } from "../../../steps/decisions.ts";
import type { ChangeDraft, ChangeEvent } from "./events.ts";
import { QUESTIONS } from "./questions.ts";
import type { Brief, ChangeState } from "./state.ts";

// A change's one record of what was said after its request, and who is told which part.

/** The steps whose replies are recorded, as the record names them. */
const REPLIES = {
  apply: "apply",
  insist: "revise",
  revise: "revise",
  steer: "revise",
  rework: "rework",
  repair: "repair",
  gaps: "test gaps",
  resolve: "conflicts",
  triage: "comments",
  ci: "CI repair",
} as const satisfies Partial<Record<Brief["for"], string>>;

/** Those that tell what the change now does. */
export const ACCOUNTS: readonly (string | null)[] = [
  REPLIES.apply,
  REPLIES.revise,
  REPLIES.rework,
  REPLIES.resolve,
];

export const AT_GATE = "Is the intake right?";

/** What an event adds to the record. `state` is as it was before the event. */
export function decisionIn(state: ChangeState, event: ChangeEvent): Decision | null {
  switch (event.type) {
    case "decision.recorded":
      return event.decision;
    case "steering.given":
      return steered({ blob: event.words }, state.blockedOn);
    case "revision.asked":
      return { by: "person", kind: "revision", about: null, words: { blob: event.words } };
    case "turn.answered":
      return answered(event.question, event.answer);
    case "question.answered": {
      const { topic, answer } = event;
      if (topic === "sandbox") return null;
      const { reason, details, options } = QUESTIONS[topic](state);
      // The gate's own message holds a path of this machine, and the record is published.
      const lead = topic === "gate" ? AT_GATE : reason.message;
      const chosen = options.find(({ id }) => id === answer.option)?.label;
      const question = [lead, ...details.map((it) => `- ${it}`)].join("\n");
      return answered(question, [chosen && `${chosen}.`, answer.text].filter(Boolean).join(" "));
    }
    default:
      return null;
  }
}

/** An author's other steps are recorded only if they warn of something. A reviewer has its findings for that. */
export function recordReplies(
  draft: ChangeDraft,
  brief: Brief,
  { reply, corrected = [], warns }: AgentTaskOutcome & { succeeded: true },
): void {
  const warning = warns && brief.for !== "review" ? brief.for : undefined;
  const step = draft.state.facts.isApplied ? "apply" : brief.for;
  const about: string | undefined = Reflect.get(REPLIES, step) ?? warning;
  // One that gives the job up has written nothing that will be shipped.
  if (!about || draft.state.facts.tooBig) return;
  for (const blob of reply ? [...corrected, reply] : corrected) {
    const decision = { by: "author", kind: "reply", about, words: { blob } } as const;
    draft.add({ type: "decision.recorded", decision });
  }
}

/** The record as it stood when an agent task began, less what its own prompt quotes. */
export function decisionsFor(state: ChangeState, brief: Brief): Decision[] {
  const { decisions, decided, reviews } = state;
  const quoted =
    brief.for === "review"
      ? reviews.map(({ response }) => response)
      : ["words" in brief && brief.words];
  const isQuoted = (it: Decision): boolean =>
    byPerson(it) === (brief.for !== "review") &&
    quoted.includes(typeof it.words === "string" ? it.words : it.words.blob);
  const isBesideGaps = (it: Decision): boolean =>
    brief.for === "review" && it.about === REPLIES.gaps;
  return decisions.slice(0, decided).filter((it) => !isQuoted(it) && !isBesideGaps(it));
}
