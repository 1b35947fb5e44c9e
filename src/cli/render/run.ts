import { describeCommands } from "../../app/toolchain/resolve.ts";
import { describeContext } from "../../app/views/narrate.ts";
import type { RunBrief, RunView } from "../../app/views/run.ts";
import type { StepView } from "../../app/views/steps.ts";
import { clip, count, shellWord, shortSha } from "../../kernel/text.ts";
import type { ChangeParams } from "../../machines/change/state.ts";
import type { Agent } from "../../steps/agent.ts";
import { type Style, safe, width } from "./style.ts";
import { ago, cost, duration, joined, label, mark, paintStatus, tokens, track } from "./words.ts";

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
  const kept = run.worktree ? [command(style, "work", run.worktree)] : [];
  const spent = joined([
    run.usage.turns > 0 && count(run.usage.turns, "agent turn"),
    tokens(run.usage),
    cost(run.usage),
  ]);

  if (status === "succeeded" && shipped) {
    const cd = here ? "" : `cd ${shellWord(run.repo ?? ".")} && `;
    const base = run.change?.base;
    return [
      ...lines,
      ...field(style, "branch", `${run.branch}, one commit on ${base?.name}`),
      ...field(style, "diff", shipped.stat),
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
        answers.map(([how = "", what = ""]) => [`  ${style.cyan(how)}`, style.dim(what)]),
      ),
    ];
  }
  const next = {
    running: [command(style, "follow", `drover logs ${id} --follow`)],
    waiting: [command(style, "resume", `drover resume ${id}`)],
    failed: [
      ...kept,
      command(style, "log", `drover logs ${id}`),
      command(style, "retry", `drover resume ${id} --retry`),
    ],
    cancelled: kept,
    succeeded: [],
  };
  return [...lines, ...next[status]];
}

function evidence({ status, change }: RunView): string {
  const proof = change?.proof;
  if (status !== "succeeded" || !proof) return "";
  const checks = proof.checks.map((check) => `\`${check}\``).join(", ");
  return proof.verdict === "proven"
    ? `Drover ran ${checks} on the code in ${shortSha(proof.commit)}, and it passed.`
    : "It is unchecked: the repository has no check, so nothing was run.";
}

/** All of `drover show`. */
export function details(style: Style, run: RunView, here: boolean): string[] {
  const { change, files, notes, steps } = run;
  const facts = joined([
    change?.lane && `${change.lane} lane`,
    change?.type,
    typeof change?.confidence === "number" && `confidence ${change.confidence.toFixed(1)}`,
    change?.tasks && `${change.tasks.done} of ${count(change.tasks.total, "task")}`,
    cost(run.usage),
    `started ${ago(run.createdAt)}`,
  ]);
  return [
    ...heading(style, run),
    ...(change ? [`  ${track(style, change.progress)}`] : []),
    ...style.hanging("  ", facts, style.dim),
    "",
    ...steps.flatMap((step) => stepLines(style, step)),
    ...(notes.length > 0 ? [""] : []),
    ...notes.flatMap(({ message }) => style.hanging(`  ${style.yellow("!")} `, message)),
    "",
    ...(["intake", "plan", "review"] as const).flatMap((name) =>
      files[name] ? [`  ${style.dim(label(name))}${safe(files[name])}`] : [],
    ),
    ...(files.intake ? [""] : []),
    ...verdict(style, run, here),
  ];
}

function stepLines(style: Style, step: StepView): string[] {
  const { name, outcome, startedAt, endedAt, context, model, usage, turns = [] } = step;
  const took = endedAt ? duration(Date.parse(endedAt) - Date.parse(startedAt)) : "";
  const lead = `  ${mark(style, outcome)} ${label(name)}${style.dim(took.padStart(6))}  `;
  const indent = " ".repeat(width(lead));
  const lines = style.hanging(lead, endedAt ? step.summary : outcome);
  if (!context) return lines;
  const asked = model?.requested && model.actual && model.requested !== model.actual;
  const who = joined([
    step.provider,
    asked ? `${model.actual} (asked for ${model.requested})` : (model?.actual ?? model?.requested),
    describeContext(context),
    usage && usage.costUsd !== null && cost(usage),
  ]);
  const setbacks = turns.flatMap(({ reason, problem }, index) => {
    const why = reason ?? problem;
    return why ? [`turn ${index + 1}: ${why.message}`] : [];
  });
  return [
    ...lines,
    ...[who, ...setbacks].flatMap((text) => style.hanging(indent, text, style.dim)),
  ];
}

export function listing(style: Style, runs: readonly RunBrief[]): string[] {
  if (runs.length === 0)
    return ['No runs yet. Start one with `drover do "what you want changed"`.'];
  const several = new Set(runs.map(({ repo }) => repo)).size > 1;
  const rows = runs.map(({ id, status, reason, change, usage, updatedAt, repo }) => [
    id,
    paintStatus(style, status),
    status === "running" || !reason
      ? (change?.stage ?? change?.proof?.verdict ?? "")
      : joined([change?.stage, status !== "cancelled" && reason.code.replaceAll("_", " ")]),
    usage.costUsd === null ? "" : cost(usage),
    ago(updatedAt),
    ...(several ? [safe(repo?.split("/").at(-1) ?? "")] : []),
  ]);
  const header = ["ID", "STATUS", "AT", "COST", "UPDATED", ...(several ? ["REPO"] : [])];
  const left = style.table([header.map(style.dim), ...rows]);
  const used = left.reduce((most, line) => Math.max(most, width(line)), 0) + 2;
  const titles = [
    style.dim("TITLE"),
    ...runs.map(({ title }) =>
      clip(safe(title), Math.max(20, Math.min(100, style.columns - used - 1))),
    ),
  ];
  return style.table(left.map((line, index) => [line, titles[index] ?? ""]));
}
