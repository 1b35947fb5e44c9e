import type { RunView } from "../../app/run-view.ts";
import { capital, shellWord } from "../../kernel/text.ts";
import { answersTo, choicesFor } from "./choices.ts";
import { command } from "./fields.ts";
import type { Choice, TerminalView, Usual } from "./kind.ts";
import { choiceLine, remediesOf } from "./reason.ts";
import { type Style, safe } from "./style.ts";
import { paintStatus } from "./words.ts";

/** How to show one run. `here` is whether the person is in its repository. */
export interface Showing {
  readonly view: TerminalView;
  readonly here: boolean;
}

/** Where a run stands, and what a person can do about it. */
export function verdict(style: Style, run: RunView, { view, here }: Showing): string[] {
  const { id, status, reason } = run;
  const choices = choicesFor(run, view);
  const place = run.worktree ?? (run.branch && `git for-each-ref refs/drover/${id}`);
  const usual: Usual = {
    lead({ word = capital(status), evidence = "" } = {}) {
      const text = reason?.message ?? evidence;
      const [first, rest] = text.startsWith(`${word} by `)
        ? [word, text.slice(word.length + 1)]
        : [`${word}.`, text];
      return style.hanging(`${style.bold(paintStatus(style, status, first))} `, rest);
    },
    questions: questionLines(style, run, choices),
    work:
      place && (status === "failed" || status === "cancelled")
        ? [command(style, "work", place)]
        : [],
    choices: run.question ? [] : choices.map((it) => command(style, it.label, it.command)),
    cd: here ? "" : `cd ${shellWord(run.repo ?? ".")} && `,
  };
  const lines = view.verdict?.(style, run, usual) ?? [
    ...usual.lead(),
    ...usual.questions,
    ...usual.work,
    ...usual.choices,
  ];
  return [...lines, ...otherRemedies(run, lines).map((it) => choiceLine(style, "  ", it))];
}

/** The remedies of its reason that those lines do not give already. */
function otherRemedies({ id, reason }: RunView, lines: readonly string[]): Choice[] {
  const cells = new Set(lines.flatMap((line) => safe(line).split(/ {2,}/)));
  // Each kind has its own words for a plain resume, and for the answers to its questions.
  return remediesOf(reason).filter(
    ({ command }) =>
      !cells.has(command) &&
      command !== `drover resume ${id}` &&
      !command.startsWith(`drover answer ${id}`),
  );
}

/** The first question takes all the choices that answer no other. */
function questionLines(style: Style, run: RunView, choices: readonly Choice[]): string[] {
  const [first, ...others] = run.questions;
  if (!first) return [];
  const table = (rows: readonly Choice[]): string[] =>
    style.table(rows.map((it) => [`  ${style.cyan(safe(it.command))}`, style.dim(safe(it.label))]));
  const later = others.map((_, index) => answersTo(run, index + 1));
  const isLater = (choice: Choice): boolean =>
    later.flat().some((it) => it.command === choice.command);
  const own = run.status === "waiting" ? choices.filter((it) => !isLater(it)) : answersTo(run, 0);
  return [
    ...first.details.flatMap((detail) => style.hanging("  - ", detail)),
    "",
    ...table(own),
    ...others.flatMap(({ reason }, index) => [
      "",
      ...style.hanging("Also waiting: ", reason.message),
      ...table(later[index] ?? []),
    ]),
  ];
}
