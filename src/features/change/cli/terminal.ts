import { usualChoices } from "../../../cli/render/choices.ts";
import type { TerminalView } from "../../../cli/render/kind.ts";
import { count } from "../../../kernel/text.ts";
import type { ChangeFacts } from "../machine/outline.ts";
import type { Progress } from "../machine/stages.ts";
import { attemptLines } from "./attempts.ts";
import { track } from "./render.ts";
import { shipTerminal } from "./ship.ts";

export const terminal: TerminalView = {
  ...shipTerminal,
  files: ["intake", "plan", "review"],

  verdict(style, run, usual) {
    const [lines, attempts] = [shipTerminal.verdict(style, run, usual), run.change?.attempts];
    return attempts?.all.length
      ? [...attemptLines(style, attempts, usual.cd), "", ...lines]
      : lines;
  },

  heading: (style, { change }) => ({
    ...(change && { track: track(style, passedOver(change)) }),
    facts: [
      change?.lane && `${change.lane} lane`,
      change?.type,
      typeof change?.confidence === "number" && `confidence ${change.confidence.toFixed(1)}`,
      change?.tasks && `${change.tasks.done} of ${count(change.tasks.total, "task")}`,
      change?.attachments && `with ${change.attachments.map(({ name }) => name).join(", ")}`,
    ],
  }),

  choices(run) {
    const { id, change, question } = run;
    const isLight = question?.reason.code === "rework_exhausted" && change?.lane !== "full";
    const handOver = { label: "Hand it to a fresh worker", command: `drover resume ${id} --full` };
    return isLight ? [...usualChoices(run), handOver] : shipTerminal.choices(run);
  },
};

/** The table of stages lets no intake be skipped, so a quick change's is finished with no turn. */
function passedOver({ lane, progress }: ChangeFacts): Progress {
  return lane === "quick" && progress.intake === "done"
    ? { ...progress, intake: "skipped" }
    : progress;
}
