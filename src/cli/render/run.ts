import { answersTo, besideChoices, choicesFor } from "../../app/views/choices.ts";
import type { RunView } from "../../app/views/run.ts";
import { shippedFields } from "../../features/change/cli/render.ts";
import { archiveFields, buildSentence, errorLines } from "../../features/generate/cli/render.ts";
import { closedRounds, loopFields } from "../../features/loop/cli/render.ts";
import { queueLines } from "../../features/queue/cli/render.ts";
import { shellWord } from "../../kernel/text.ts";
import { isSecretStop } from "../../steps/ship.ts";
import { command, field, spent } from "./fields.ts";
import { proofDetails, proofSentence, proofVerdict } from "./proof.ts";
import { type Style, safe } from "./style.ts";
import { paintStatus } from "./words.ts";

/** Where a run stands, and what a person can do about it. `here` is whether they are in its repository. */
export function verdict(style: Style, run: RunView, here: boolean): string[] {
  const { id, status, reason, question, shipped } = run;
  if (run.proof) return proofVerdict(style, id, run.proof);
  const hasMoved = reason?.code === "head_moved" || reason?.code === "branch_deleted";
  const done = run.change?.merged ? "Merged" : hasMoved ? "Shipped" : "Ready";
  const word =
    shipped && status === "succeeded" ? done : status.charAt(0).toUpperCase() + status.slice(1);
  const lead = `${style.bold(paintStatus(style, status, `${word}.`))} `;
  const choices = choicesFor(run);
  const lines = style.hanging(lead, reason ? besideChoices(reason, choices) : evidence(run));
  const clone =
    run.files.repository && `git clone --branch main ${shellWord(run.files.repository)}`;
  const place = run.worktree ?? clone ?? (run.branch && `git for-each-ref refs/drover/${id}`);
  const kept = place ? [command(style, "work", place)] : [];

  const cd = here ? "" : `cd ${shellWord(run.repo ?? ".")} && `;
  if (run.workflow?.commit && run.branch) {
    const again = run.steps.findLast(({ outcome }) => outcome === "failed") ?? run.steps.at(-1);
    return [
      ...lines,
      ...run.steps
        .filter(({ outcome }) => outcome === "partially_succeeded")
        .flatMap(({ name, summary }) =>
          summary ? field(style, "partly", `${name}: ${summary}`) : [],
        ),
      ...field(style, "branch", run.branch),
      ...(run.usage.turns > 0 ? field(style, "spent", spent(run.usage)) : []),
      command(style, "look", `${cd}git diff ...${shellWord(run.branch)}`),
      ...(status === "failed" && again
        ? [command(style, "again", `drover fork ${id} ${shellWord(again.name)}`)]
        : []),
      ...(status === "waiting" && !question
        ? choices.map((it) => command(style, it.label, it.command))
        : []),
    ];
  }
  if (status === "succeeded" && run.generate)
    return [...lines, ...archiveFields(style, run, run.generate)];
  if (status === "succeeded" && run.loop)
    return [...lines, ...loopFields(style, run, run.loop, cd)];
  if (status === "succeeded" && shipped)
    return [...lines, ...shippedFields(style, run, shipped, cd)];
  if (run.queue && !question) return [...lines, ...queueLines(style, run, run.queue)];
  if (question) {
    const answers = (index: number): string[] =>
      style.table(
        answersTo(run, index).map((it) => [
          `  ${style.cyan(safe(it.command))}`,
          style.dim(safe(it.label)),
        ]),
      );
    return [
      ...lines,
      ...question.details.flatMap((detail) => style.hanging("  - ", detail)),
      "",
      ...answers(0),
      ...run.questions
        .slice(1)
        .flatMap(({ reason: { message } }, index) => [
          "",
          ...style.hanging("Also waiting: ", message),
          ...answers(index + 1),
        ]),
    ];
  }
  return [
    ...lines,
    ...(run.change?.proof && isSecretStop(reason) ? proofDetails(style, run.change.proof) : []),
    ...(status === "failed" && run.generate ? errorLines(style, run.generate) : []),
    ...(status === "cancelled" && run.loop ? closedRounds(style, run.loop, cd) : []),
    ...(status === "failed" || status === "cancelled" ? kept : []),
    // A parallel branch that has finished has no worktree, and the run's does not hold it until the join.
    ...(status === "cancelled" && run.worktree && run.steps.some((step) => step.branch)
      ? [command(style, "branches", `${cd}git for-each-ref 'refs/drover/${id}/branch-*'`)]
      : []),
    ...choices.map((it) => command(style, it.label, it.command)),
  ];
}

function evidence({ status, change, workflow, generate, loop }: RunView): string {
  if (generate && status === "succeeded") return buildSentence(generate);
  if (workflow?.dryRun) return "It was a dry run: nothing was executed.";
  const proof = (change ?? loop)?.proof;
  return status === "succeeded" && proof ? proofSentence(proof) : "";
}
