import { command, field, spent } from "../../../cli/render/fields.ts";
import type { TerminalView } from "../../../cli/render/kind.ts";
import { shellWord } from "../../../kernel/text.ts";
import { shipTerminal, UNPROVED } from "../../change/cli/ship.ts";

export const terminal: TerminalView = {
  ...shipTerminal,

  verdict(style, run, usual) {
    const { lead, questions, work, choices, cd } = usual;
    const { id, status, workflow, branch, steps, actions } = run;
    // It has a base to ship onto once it has succeeded, and stays as it ended until it is told to ship.
    const isUntouched = status === "succeeded" && !run.shipped && !workflow?.merged;
    if (workflow?.base && !isUntouched) return shipTerminal.verdict(style, run, usual);
    const unproved = actions.includes("merge") && !workflow?.proof ? UNPROVED.message : "";
    const head = lead({
      evidence: workflow?.dryRun ? "It was a dry run: nothing was executed." : unproved,
    });
    if (!workflow?.commit || !branch) {
      // A parallel branch that has finished has no worktree, and the run's does not hold it until the join.
      const hasBranches =
        status === "cancelled" && run.worktree && steps.some((step) => step.branch);
      const branches = command(
        style,
        "branches",
        `${cd}git for-each-ref 'refs/drover/${id}/branch-*'`,
      );
      return [...head, ...questions, ...work, ...(hasBranches ? [branches] : []), ...choices];
    }
    const isMovedByHand = actions.includes("resume") && workflow.base !== null;
    const again = steps.findLast(({ outcome }) => outcome === "failed") ?? steps.at(-1);
    return [
      ...head,
      ...steps
        .filter(({ outcome }) => outcome === "partially_succeeded")
        .flatMap(({ name, summary }) =>
          summary ? field(style, "partly", `${name}: ${summary}`) : [],
        ),
      ...field(style, "branch", branch),
      ...(run.usage.turns > 0 ? field(style, "spent", spent(run.usage)) : []),
      command(
        style,
        "look",
        isMovedByHand ? `drover change diff ${id}` : `${cd}git diff ...${shellWord(branch)}`,
      ),
      ...(isMovedByHand ? [command(style, "continue", `drover change continue ${id}`)] : []),
      ...(actions.includes("merge") ? [command(style, "merge", `drover change merge ${id}`)] : []),
      ...(status === "failed" && again
        ? [command(style, "again", `drover fork ${id} ${shellWord(again.name)}`)]
        : []),
      ...(status === "waiting" ? choices : []),
    ];
  },
};
