import { command } from "../../../cli/render/fields.ts";
import type { TerminalView } from "../../../cli/render/kind.ts";
import { changeLines, checkLines, outdatedWords, planLines, proofWords } from "./render.ts";

const MET = "A reviewer finds nothing of the goal missing from its changes.";

export const terminal: TerminalView = {
  listsChildren: true,

  verdict(style, run, { lead, questions, choices }) {
    const { goal, reason, status } = run;
    if (!goal) return null;
    if (reason?.code === "confirm_plan") {
      const answers = questions.slice(questions.indexOf(""));
      return [...lead({ word: "Planned" }), ...planLines(style, goal), ...answers];
    }
    if (!goal.queue || run.question) return null;
    const changes = ["", ...changeLines(style, goal), ""];
    if (reason?.code === "queued") {
      const isUnbegun = goal.changes.every(({ state }) => state === "new");
      const start = isUnbegun ? [command(style, "start", "drover queue start")] : [];
      return [...lead({ word: "Queued" }), ...changes, ...start, ...choices];
    }
    const word = {
      succeeded: goal.outdated ? "Met before it changed" : "Met",
      failed: goal.missing ? "Not met" : undefined,
    }[status as string];
    return [
      ...lead({ word, evidence: status === "succeeded" ? MET : "" }),
      ...changes,
      ...checkLines(style, goal),
      ...choices,
    ];
  },

  report({ id, goal }) {
    if (goal?.stage !== "checked") return null;
    const { proofs, missing, outdated } = goal;
    const details = [
      ...(missing?.length ? missing.map((it) => `Missing: ${it}`) : [MET]),
      ...proofs.map((it) => `Together, ${proofWords(it).split("\n")[0]}`),
      ...(outdated ? [outdatedWords(outdated)] : []),
    ];
    return { details, choices: [{ label: "look", command: `drover show ${id}` }] };
  },
};
