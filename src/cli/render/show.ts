import type { RunView } from "../../app/run-view.ts";
import { describeContext } from "../../app/views/narrate.ts";
import type { StepView } from "../../app/views/steps.ts";
import { byPerson } from "../../steps/decisions.ts";
import { field, heading } from "./fields.ts";
import { reasonLines } from "./reason.ts";
import type { Showing } from "./run.ts";
import { verdict } from "./run.ts";
import { type Style, safe, width } from "./style.ts";
import { ago, cost, duration, joined, label, mark } from "./words.ts";

/** All of `drover show`. */
export function details(style: Style, run: RunView, how: Showing): string[] {
  const { files, notes, steps } = run;
  const { track, facts = [] } = how.view.heading?.(style, run) ?? {};
  const paths = (how.view.files ?? []).flatMap((name) =>
    files[name] ? `  ${style.dim(label(name))}${safe(files[name])}` : [],
  );
  return [
    ...heading(style, run),
    ...(track ? [`  ${track}`] : []),
    ...style.hanging(
      "  ",
      joined([...facts, cost(run.usage), `started ${ago(run.createdAt)}`]),
      style.dim,
    ),
    "",
    ...steps.flatMap((step) => stepLines(style, step)),
    ...(how.view.listsChildren ? [] : run.children).map(
      (child) => `  ${style.dim(label("child"))}${style.cyan(`drover show ${child}`)}`,
    ),
    ...(notes.length > 0 ? [""] : []),
    ...notes.flatMap((note) => reasonLines(style, `  ${style.yellow("!")} `, note)),
    "",
    ...decisionLines(style, run),
    ...(paths.length > 0 ? [...paths, ""] : []),
    ...verdict(style, run, how),
  ];
}

/** While the person has said nothing, the author's replies are among the steps and in the summary. */
function decisionLines(style: Style, { decisions }: RunView): string[] {
  if (!decisions.some(byPerson)) return [];
  const lines = decisions.flatMap(({ by, about, text }) => [
    ...(by === "person" && about ? field(style, "asked", about) : []),
    ...field(style, by === "person" ? "you" : "author", text),
  ]);
  return [...lines, ""];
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

/** All of `drover show --step`. */
export function stepDetails(
  style: Style,
  step: StepView & { prompts: readonly string[] },
): string[] {
  const { context, prompts } = step;
  const from = (value: string | null | undefined, source: string | null | undefined): string =>
    safe(value ?? "none") +
    (source ? style.dim(` (${source === "default" ? "by default" : `from the ${source}`})`) : "");
  const facts = context && [
    ["fidelity", from(context.fidelity, context.fidelitySource)],
    ["thread", from(context.thread, context.threadSource)],
    ["session", context.reused ? "reused" : `new: ${context.reason?.replaceAll("_", " ")}`],
  ];
  return [
    ...stepLines(style, step),
    ...(facts
      ? ["", ...facts.map(([name = "", text]) => `  ${style.dim(label(name))}${text}`)]
      : []),
    ...prompts.flatMap((prompt, index) => [
      "",
      style.bold(`Prompt of turn ${index + 1}`),
      safe(prompt),
    ]),
  ];
}
