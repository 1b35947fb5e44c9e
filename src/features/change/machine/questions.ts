import { count } from "../../../kernel/text.ts";
import type { Question } from "../../../kernel/waits.ts";
import { sandboxQuestion } from "../../../steps/sandbox.ts";
import { GATE } from "./documents/confidence.ts";
import type { ChangeState, Topic } from "./state.ts";
import { DOCUMENTS } from "./survey.ts";

export const QUESTIONS: Readonly<Record<Topic, (state: ChangeState) => Question>> = {
  sandbox: ({ params }) => sandboxQuestion(params.sandboxGaps, Object.values(params.agents ?? {})),

  gate({ facts, params }) {
    const score = facts.intake?.confidence.score ?? 0;
    const file = `${params.site.documentsDir}/${DOCUMENTS.intake}`;
    return {
      reason:
        score < GATE
          ? {
              code: "low_confidence",
              message: `The request leaves too much to guess (confidence ${score.toFixed(1)} of 5; ${GATE.toFixed(1)} goes ahead alone). The intake is in ${file}`,
            }
          : { code: "intake_review", message: `The intake is ready for you to read in ${file}` },
      details: facts.intake?.questions ?? [],
      options: [{ id: "proceed", label: "Go ahead on the intake's assumptions" }],
      text: "your answers or corrections",
    };
  },

  rework: ({ reviews, cycles, progress }) => ({
    reason: {
      code: "rework_exhausted",
      message:
        progress.apply === "skipped"
          ? "Review failed, and no agent has edited your code. Each choice lets one rework it."
          : `Review still fails after ${count(cycles, "rework cycle")}. The work is kept, and each choice buys one more cycle.`,
    },
    details: reviews.at(-1)?.headlines ?? [],
    options: [
      { id: "fix-code", label: "Fix the code" },
      { id: "revise-plan", label: "Revise the plan's tasks" },
      { id: "revise-requirements", label: "Revise the requirements" },
    ],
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
};
