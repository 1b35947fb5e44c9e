import { count, lastPart } from "../../kernel/text.ts";
import { type AccountSpend, describeAmount } from "../../steps/limits.ts";
import type { Report, ReportItem } from "../report.ts";
import { choiceLine, reasonLines, remediesOf } from "./reason.ts";
import { type Style, safe } from "./style.ts";
import { cost, joined } from "./words.ts";

const MAX_DETAILS = 6;

export function reportPage(style: Style, report: Report): string[] {
  const { decisions, ready, failed, waiting, running, limits, remarks, spend } = report;
  const section = (
    title: string,
    paint: (text: string) => string,
    lines: readonly string[],
  ): string[] => (lines.length === 0 ? [] : [style.bold(paint(title)), ...lines, ""]);
  const runs = (
    title: string,
    paint: (text: string) => string,
    items: readonly ReportItem[],
  ): string[] =>
    section(
      `${title} (${items.length})`,
      paint,
      items.flatMap((item, index) => [...(index > 0 ? [""] : []), ...itemLines(style, item)]),
    );
  const told = new Set([...decisions, ...waiting].map(({ reason }) => reason?.message));
  const since = new Date(report.since).toLocaleString("en-GB", {
    weekday: "short",
    day: "numeric",
    month: "short",
    hour: "2-digit",
    minute: "2-digit",
  });
  const page = [
    ...runs("Needs you", style.yellow, decisions),
    ...runs("Ready", style.green, ready),
    ...runs("Failed", style.red, failed),
    ...runs("Waiting", style.cyan, waiting),
    ...runs("Running", style.cyan, running),
    ...section(
      "Limits",
      style.yellow,
      limits.flatMap(({ reason }) =>
        told.has(reason.message) ? [] : reasonLines(style, "  ", reason),
      ),
    ),
    ...section(
      "Also",
      style.yellow,
      remarks.flatMap((it) => [
        ...style.hanging(`  ${style.bold(it.about)}  `, it.message),
        ...remediesOf(it).map((choice) => choiceLine(style, "    ", choice)),
      ]),
    ),
    ...section(`Spent since ${since}`, (text) => text, style.table(spend.map(spendRow))),
  ];
  return page.length > 0
    ? page.slice(0, -1)
    : [`Nothing needs you, and nothing has run since ${since}.`];
}

function itemLines(
  style: Style,
  { id, title, repo, usage, reason, details, choices, attention }: ReportItem,
): string[] {
  const where = joined([repo && lastPart(repo), usage.costUsd !== null && cost(usage)]);
  const shown = attention ? details : details.slice(0, MAX_DETAILS);
  const left = details.length - shown.length;
  const more = left > 0 ? [`and ${left} more: drover show ${id}`] : [];
  const others = remediesOf(reason).filter(
    ({ command }) => !choices.some((it) => it.command === command),
  );
  // What follows the first lines of a failure is its output, but a question must be read whole.
  const isAsked = reason?.code === "agent_blocked";
  const said = reason?.message.split("\n", isAsked ? undefined : 4).join("\n");
  return [
    ...style.hanging(`  ${style.bold(id)}  `, where ? `${title} (${where})` : title),
    ...(said ? style.hanging("    ", said) : []),
    ...(attention ? style.hanging("    ", attention.words, style.bold) : []),
    ...[...shown, ...more].flatMap((detail) => style.hanging("    - ", detail)),
    ...[...choices, ...others].map((it) => choiceLine(style, "    ", it)),
  ];
}

function spendRow({ account, usd, tokens, turns, timeMs, unpricedTurns }: AccountSpend): string[] {
  const known = unpricedTurns < turns;
  const money = known
    ? describeAmount("usd", usd) +
      (unpricedTurns > 0 ? `, and ${count(unpricedTurns, "turn")} of unknown cost` : "")
    : "cost unknown";
  return [
    `  ${safe(account)}`,
    joined([
      money,
      tokens > 0 && describeAmount("tokens", tokens),
      count(turns, "turn"),
      describeAmount("timeMs", timeMs),
    ]),
  ];
}
