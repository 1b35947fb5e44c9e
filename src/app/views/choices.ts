import type { Reason } from "../../kernel/errors.ts";
import { shellWord } from "../../kernel/text.ts";
import { raiseCommand, raiseIn, raiseSentence } from "../../steps/limits.ts";
import { isSecretStop } from "../../steps/ship.ts";
import type { RunView } from "./run.ts";

/** Something that a person can do about a run, as a command that works from any folder. */
export interface Choice {
  readonly label: string;
  readonly command: string;
}

export function choicesFor(run: RunView): Choice[] {
  const { id, status, reason, questions, change } = run;
  if (status === "running") return [{ label: "follow", command: `drover logs ${id} --follow` }];
  if (status === "failed") {
    const retry =
      change || run.generate ? [{ label: "retry", command: `drover resume ${id} --retry` }] : [];
    if (run.queue) return [{ label: "look", command: `drover show ${id}` }];
    return [{ label: "log", command: `drover logs ${id}` }, ...retry];
  }
  if (status !== "waiting") return [];
  if (reason?.code === "pane_question")
    return [{ label: "attach", command: `drover attach ${id}` }];
  if (reason?.code === "not_started") return [{ label: "start", command: "drover queue start" }];
  // A bare resume would only be stopped again, and the reason has the ways on.
  if (change && isSecretStop(reason))
    return [{ label: "look", command: `drover change diff ${id}` }];
  if (questions.length === 0) {
    // A bare resume would only meet the same budget. A queue's is raised through its change.
    const raise = run.queue ? null : raiseIn(reason);
    return [{ label: "resume", command: raise ? raiseCommand(raise) : `drover resume ${id}` }];
  }
  return questions.flatMap((_, index) => answersTo(run, index));
}

/** The ways to answer one of a run's open questions. */
export function answersTo({ id, questions, change }: RunView, index: number): Choice[] {
  const question = questions[index];
  if (!question) return [];
  const { step = "", options, text, reason } = question;
  const answer = `drover answer ${id}${index > 0 ? ` --step ${shellWord(step)}` : ""}`;
  return [
    ...options.map(({ id: option, label }) => ({
      label,
      command: `${answer} ${shellWord(option)}`,
    })),
    ...(text ? [{ label: `Give ${text}`, command: `${answer} "…"` }] : []),
    ...(reason.code === "rework_exhausted" && change?.lane === "light"
      ? [{ label: "Hand it to a fresh worker", command: `drover resume ${id} --full` }]
      : []),
  ];
}

/** A reason's message, less the raise of a budget if the choices beside it give that. */
export function besideChoices(reason: Reason, choices: readonly Choice[]): string {
  const raise = raiseIn(reason);
  const isGiven = raise && choices.some(({ command }) => command === raiseCommand(raise));
  return isGiven ? reason.message.replace(raiseSentence(raise), "") : reason.message;
}

/** For a run that has succeeded. A change is merged by Drover, which keeps to its proof. */
export function mergeChoices({ id, repo, change, loop, shipped, files }: RunView): Choice[] {
  if (files.archive) return [{ label: "unpack", command: `unzip ${shellWord(files.archive)}` }];
  if (loop?.pr) return [{ label: "pr", command: loop.pr }];
  if (loop && shipped) {
    const cd = `cd ${shellWord(repo ?? ".")} && `;
    return [
      { label: "look", command: cd + shipped.look },
      { label: "merge", command: cd + shipped.merge },
    ];
  }
  if (!change || !shipped) return [{ label: "look", command: `drover show ${id}` }];
  if (change.merged) return [];
  const verdict = change.proof?.verdict;
  const look = { label: change.pr ?? "look", command: `drover change diff ${id}` };
  if (verdict !== "held" || change.accepted) {
    return [
      look,
      {
        label: "merge",
        command: `drover change merge ${id}${verdict === "unchecked" ? " --allow-unchecked" : ""}`,
      },
    ];
  }
  return [
    look,
    { label: "the findings are fine", command: `drover change accept ${id}` },
    { label: "have it put right", command: `drover change revise ${id} "…"` },
  ];
}
