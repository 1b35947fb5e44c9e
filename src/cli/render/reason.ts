import type { RunView } from "../../app/run-view.ts";
import type { Reason } from "../../kernel/errors.ts";
import { commandOf } from "./commands.ts";
import type { Choice } from "./kind.ts";
import { type Style, safe, width } from "./style.ts";

type Said = Omit<Reason, "code">;

export const remediesOf = (reason: Said | null): Choice[] =>
  (reason?.remedies ?? []).map((it) => ({ label: it.label, command: commandOf(it) }));

/** A command is never wrapped, and its label is a comment, so the line can be pasted whole. */
export const choiceLine = (style: Style, indent: string, { label, command }: Choice): string =>
  `${indent}${style.cyan(safe(command))}  ${style.dim(`# ${safe(label).replace(/\s+/g, " ")}`)}`;

/** Its message after `lead`, and under that a line for each of its remedies. */
export function reasonLines(
  style: Style,
  lead: string,
  reason: Said,
  paint?: (line: string) => string,
): string[] {
  return [
    ...style.hanging(lead, reason.message, paint),
    ...remediesOf(reason).map((it) => choiceLine(style, " ".repeat(width(lead)), it)),
  ];
}

/** What is said once a run has been steered. One that no process has hears it when it is resumed. */
export function steered(said: string, { id, actions }: RunView): string[] {
  return [actions.includes("resume") ? `${said} \`drover resume ${id}\` carries on.` : said];
}
