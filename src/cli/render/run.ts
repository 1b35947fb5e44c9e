import type { RunView } from "../../app/views/run.ts";
import { shellWord } from "../../kernel/text.ts";
import { shippedFields } from "./change.ts";
import { command, field, spent } from "./fields.ts";
import { archiveFields, buildSentence, errorLines } from "./generate.ts";
import { loopFields } from "./loop.ts";
import { proofSentence, proofVerdict } from "./proof.ts";
import { queueLines } from "./queue.ts";
import { type Style, safe } from "./style.ts";
import { paintStatus } from "./words.ts";

/** Where a run stands, and what a person can do about it. `here` is whether they are in its repository. */
export function verdict(style: Style, run: RunView, here: boolean): string[] {
  const { id, status, reason, question, shipped } = run;
  if (run.proof) return proofVerdict(style, id, run.proof);
  const done = run.change?.merged ? "Merged" : "Ready";
  const word =
    shipped && status === "succeeded" ? done : status.charAt(0).toUpperCase() + status.slice(1);
  const lead = `${style.bold(paintStatus(style, status, `${word}.`))} `;
  const lines = style.hanging(lead, reason?.message ?? evidence(run));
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
    const answers = [
      ...question.options.map((option) => [`drover answer ${id} ${option.id}`, option.label]),
      ...(question.text ? [[`drover answer ${id} "…"`, `Give ${question.text}`]] : []),
      ...(question.reason.code === "rework_exhausted" && run.change?.lane === "light"
        ? [[`drover resume ${id} --full`, "Hand it to a fresh worker"]]
        : []),
    ];
    return [
      ...lines,
      ...question.details.flatMap((detail) => style.hanging("  - ", detail)),
      "",
      ...style.table(
        answers.map(([how = "", what = ""]) => [`  ${style.cyan(how)}`, style.dim(safe(what))]),
      ),
      ...run.questions
        .slice(1)
        .flatMap(({ step = "", reason: { message }, options }) => [
          "",
          ...style.hanging("Also waiting: ", message),
          ...options.map(
            (it) =>
              `  ${style.cyan(safe(`drover answer ${id} --step ${shellWord(step)} ${it.id}`))}  ${style.dim(safe(it.label))}`,
          ),
        ]),
    ];
  }
  const next = {
    running: [command(style, "follow", `drover logs ${id} --follow`)],
    waiting: [command(style, "resume", `drover resume ${id}`)],
    failed: [
      ...(run.generate ? errorLines(style, run.generate) : []),
      ...kept,
      command(style, "log", `drover logs ${id}`),
      ...(run.change ? [command(style, "retry", `drover resume ${id} --retry`)] : []),
    ],
    cancelled: kept,
    succeeded: [],
  };
  return [...lines, ...next[status]];
}

function evidence({ status, change, workflow, generate, loop }: RunView): string {
  if (generate && status === "succeeded") return buildSentence(generate);
  if (workflow?.dryRun) return "It was a dry run: nothing was executed.";
  const proof = (change ?? loop)?.proof;
  return status === "succeeded" && proof ? proofSentence(proof) : "";
}
