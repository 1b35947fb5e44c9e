import type { Reason } from "../../../kernel/errors.ts";
import { count } from "../../../kernel/text.ts";
import type { Question } from "../../../kernel/waits.ts";
import { sandboxQuestion } from "../../../steps/sandbox.ts";
import { everyAgent } from "./attempts/state.ts";
import { GATE } from "./documents/confidence.ts";
import { doubtOf, type IntakeFacts, passesGate } from "./documents/intake.ts";
import type { ChangeState, Topic } from "./state.ts";
import { DOCUMENTS } from "./survey.ts";

const PLAN_OPTIONS = [
  { id: "revise-plan", label: "Revise the plan's tasks" },
  { id: "revise-requirements", label: "Revise the requirements" },
];

export const QUESTIONS: Readonly<Record<Topic, (state: ChangeState) => Question>> = {
  sandbox: ({ params }) => sandboxQuestion(params.sandboxGaps, everyAgent(params)),

  gate: ({ facts, params }) => ({
    reason: gateReason(facts.intake, `${params.site.documentsDir}/${DOCUMENTS.intake}`),
    details: facts.intake?.questions ?? [],
    options: [{ id: "proceed", label: "Go ahead on the intake's assumptions" }],
    text: "your answers or corrections",
  }),

  rework: ({ reviews, cycles, progress, facts }) => ({
    reason: {
      code: "rework_exhausted",
      message:
        progress.apply === "skipped"
          ? "Review failed, and no agent has edited your code. Each choice lets one rework it."
          : `Review still fails after ${count(cycles, "rework cycle")}. The work is kept, and each choice buys one more cycle.`,
    },
    details: reviews.at(-1)?.headlines ?? [],
    options: [{ id: "fix-code", label: "Fix the code" }, ...(facts.plan ? PLAN_OPTIONS : [])],
    text: "guidance for the next cycle",
  }),

  "no-change": ({ facts }) => ({
    reason: {
      code: "no_change_needed",
      message: `The agent changed nothing, and says that no change is needed: ${facts.noChange}`,
    },
    details: [],
    options: [{ id: "accept", label: "Agree, and close the change" }],
    text: "why a change is needed after all",
  }),

  declined: ({ facts }) => ({
    reason: {
      code: "revise_declined",
      message: facts.declined
        ? `The author has not done all that you asked, and says: ${facts.declined}`
        : `The author changed nothing, and says that what you asked needs no change: ${facts.noChange}`,
    },
    details: [],
    options: [{ id: "accept", label: "Agree, and go on with the code as it is" }],
    text: "why it must be done after all",
  }),
};

function gateReason(intake: IntakeFacts | null, file: string): Reason {
  if (passesGate(intake))
    return { code: "intake_review", message: `The intake is ready for you to read in ${file}` };
  const { score, unresolved } = doubtOf(intake);
  const why =
    score < GATE
      ? `too much to guess (confidence ${score.toFixed(1)} of 5; ${GATE.toFixed(1)} goes ahead alone)`
      : `${count(unresolved.length, "decision")} that only you can make`;
  return { code: "low_confidence", message: `The request leaves ${why}. The intake is in ${file}` };
}
