import { describeCommands } from "../../app/toolchain/resolve.ts";
import type { RunView } from "../../app/views/run.ts";
import { count, shellWord, shortSha } from "../../kernel/text.ts";
import type { ChangeParams } from "../../machines/change/state.ts";
import type { Agent } from "../../steps/agent.ts";
import { type Style, safe } from "./style.ts";
import { cost, joined, label, paintStatus, tokens } from "./words.ts";

const field = (style: Style, name: string, text: string): string[] =>
  style.hanging(`  ${style.dim(label(name))}`, text);

/** A command is never wrapped, so that it can be copied whole. */
const command = (style: Style, name: string, text: string): string =>
  `  ${style.dim(label(name))}${style.cyan(safe(text))}`;

export function heading(style: Style, { id, title }: { id: string; title: string }): string[] {
  return style.hanging(`${style.bold(id)}  `, title);
}

/** What a new change will use, said before anything is spent. */
export function opening(style: Style, id: string, params: ChangeParams): string[] {
  const { agents, settings, sandboxGaps } = params;
  const describe = (agent: Agent): string => {
    if (agent.driver === "command") return joined([agent.provider, agent.model]);
    const lacking = Object.hasOwn(sandboxGaps, agent.provider);
    const mode = lacking
      ? `no sandbox here, so ${settings.sandboxFallback ?? "asking"}`
      : agent.permissions;
    return joined([agent.provider, agent.model ?? "its default model", mode, agent.account]);
  };
  const [writer, worker, reviewer] = [agents.default, agents.doing, agents.review].map(describe);
  const unchecked = "none was found, so this change will end unchecked. `--check CMD` names one.";
  return [
    ...heading(style, { id, title: params.title }),
    ...field(style, "agent", writer ?? ""),
    ...(worker === writer ? [] : field(style, "worker", worker ?? "")),
    ...(reviewer === writer ? [] : field(style, "reviewer", reviewer ?? "")),
    ...field(style, "check", describeCommands(settings.checks) || unchecked),
    "",
  ];
}

/** Where a run stands, and what a person can do about it. `here` is whether they are in its repository. */
export function verdict(style: Style, run: RunView, here: boolean): string[] {
  const { id, status, reason, question, shipped } = run;
  const word =
    shipped && status === "succeeded" ? "Ready" : status.charAt(0).toUpperCase() + status.slice(1);
  const lead = `${style.bold(paintStatus(style, status, `${word}.`))} `;
  const lines = style.hanging(lead, reason?.message ?? evidence(run));
  const place = run.worktree ?? (run.branch && `git for-each-ref refs/drover/${id}`);
  const kept = place ? [command(style, "work", place)] : [];
  const spent = joined([
    run.usage.turns > 0 && count(run.usage.turns, "agent turn"),
    tokens(run.usage),
    cost(run.usage),
  ]);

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
      ...(spent ? field(style, "spent", spent) : []),
      command(style, "look", `${cd}git diff ...${shellWord(run.branch)}`),
      ...(status === "failed" && again
        ? [command(style, "again", `drover fork ${id} ${shellWord(again.name)}`)]
        : []),
    ];
  }
  if (status === "succeeded" && shipped) {
    const base = run.change?.base;
    return [
      ...lines,
      ...field(style, "branch", `${run.branch}, one commit on ${base?.name}`),
      ...field(style, "diff", shipped.stat),
      ...(run.change?.findings ?? []).flatMap((it, index) =>
        field(style, index === 0 ? "consider" : "", it),
      ),
      ...field(style, "spent", spent),
      command(style, "look", cd + shipped.look),
      command(style, "merge", cd + shipped.merge),
    ];
  }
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
      ...kept,
      command(style, "log", `drover logs ${id}`),
      ...(run.change ? [command(style, "retry", `drover resume ${id} --retry`)] : []),
    ],
    cancelled: kept,
    succeeded: [],
  };
  return [...lines, ...next[status]];
}

function evidence({ status, change, workflow }: RunView): string {
  if (workflow?.dryRun) return "It was a dry run: nothing was executed.";
  const proof = change?.proof;
  if (status !== "succeeded" || !proof) return "";
  const checks = proof.checks.map((check) => `\`${check}\``).join(", ");
  return proof.verdict === "proven"
    ? `Drover ran ${checks} on the code in ${shortSha(proof.commit)}, and it passed.`
    : "It is unchecked: no check covers it, so nothing was run.";
}
