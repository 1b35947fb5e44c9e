import { command, field, spent } from "../../../cli/render/fields.ts";
import type { TerminalView } from "../../../cli/render/kind.ts";
import { shellWord } from "../../../kernel/text.ts";

export const terminal: TerminalView = {
  verdict(style, run, { lead, questions, work, choices, cd }) {
    const { id, status, workflow, branch, steps } = run;
    const head = lead({
      evidence: workflow?.dryRun ? "It was a dry run: nothing was executed." : "",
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
      command(style, "look", `${cd}git diff ...${shellWord(branch)}`),
      ...(status === "failed" && again
        ? [command(style, "again", `drover fork ${id} ${shellWord(again.name)}`)]
        : []),
      ...(status === "waiting" ? choices : []),
    ];
  },
};
