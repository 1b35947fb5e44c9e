import type { RunView } from "../../app/run-view.ts";
import { shellWord } from "../../kernel/text.ts";
import { raiseIn } from "../../steps/limits.ts";
import type { Choice, TerminalView } from "./kind.ts";

// A run's actions and answers, worded as commands.

export function choicesFor(run: RunView, view: TerminalView): Choice[] {
  return view.choices?.(run) ?? usualChoices(run);
}

export function usualChoices(run: RunView): Choice[] {
  const { id, status, reason, questions, actions } = run;
  if (status === "running") return [{ label: "follow", command: `drover logs ${id} --follow` }];
  if (reason?.code === "pane_question")
    return [{ label: "attach", command: `drover attach ${id}` }];
  // A bare resume would only meet the same budget.
  const raise = raiseIn(reason);
  const resume = raise
    ? `drover resume ${raise.run} --budget ${raise.budget}`
    : `drover resume ${id}`;
  return [
    ...(status === "failed" ? [{ label: "log", command: `drover logs ${id}` }] : []),
    ...(actions.includes("retry")
      ? [{ label: "retry", command: `drover resume ${id} --retry` }]
      : []),
    ...(actions.includes("resume") ? [{ label: "resume", command: resume }] : []),
    ...questions.flatMap((_, index) => answersTo(run, index)),
  ];
}

/** The ways to answer one of a run's open questions. */
export function answersTo({ id, questions }: RunView, index: number): Choice[] {
  const question = questions[index];
  if (!question) return [];
  const { step = "", options, text } = question;
  const answer = `drover answer ${id}${index > 0 ? ` --step ${shellWord(step)}` : ""}`;
  return [
    ...options.map(({ id: option, label }) => ({
      label,
      command: `${answer} ${shellWord(option)}`,
    })),
    ...(text ? [{ label: `Give ${text}`, command: `${answer} "…"` }] : []),
  ];
}
