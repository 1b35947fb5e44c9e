import type { Style } from "../../../cli/render/style.ts";
import { duration } from "../../../cli/render/words.ts";
import { count } from "../../../kernel/text.ts";
import type { Stats } from "../lanes.ts";

const MAX_PROBLEMS = 10;

const share = (part: number, whole: number): string =>
  whole === 0 ? String(part) : `${part} (${Math.round((100 * part) / whole)}%)`;

export function statsLines(style: Style, stats: Stats): string[] {
  const { changes, withTaskCount, threshold, lightEligible, lightWithoutRework, lightWithPr } =
    stats;
  if (changes === 0)
    return [
      "There are no changes to count. Name a fab/changes folder, or make some with `drover do`.",
    ];
  const table = (header: string[], rows: string[][]): string[] => [
    "",
    ...style.table([header.map(style.dim), ...rows]).map((line) => `  ${line}`),
  ];
  const of = (known: number, text: string): string =>
    known === 0 ? style.dim("unknown") : `${text} ${style.dim(`(of ${known})`)}`;
  const problems = stats.rows.flatMap(({ problem }) => problem ?? []);
  const more = problems.length - MAX_PROBLEMS;
  const light = `With at most ${count(threshold, "task")}, the light lane takes ${share(lightEligible, withTaskCount)}. Of those, ${lightWithoutRework} needed no rework, ${lightWithPr} with a pull request.`;
  return [
    ...style.hanging(
      "",
      `${count(changes, "change")}, ${withTaskCount} with a task count. ${light}`,
    ),
    ...table(
      ["TASKS", "CHANGES", "REWORKED"],
      stats.buckets.map((it) => [
        it.label,
        share(it.changes, withTaskCount),
        share(it.reworked, it.changes),
      ]),
    ),
    ...table(
      ["THRESHOLD", "WOULD RUN LIGHT", "REWORKED"],
      stats.thresholds.map((it) => [
        it.maxTasks === threshold ? style.bold(`${it.maxTasks} (now)`) : String(it.maxTasks),
        share(it.changes, withTaskCount),
        share(it.reworked, it.changes),
      ]),
    ),
    ...table(
      ["LANE", "CHANGES", "MEDIAN TIME", "MEDIAN COST"],
      stats.lanes.map((it) => [
        it.lane,
        String(it.changes),
        of(it.timed, duration(it.medianDurationMs ?? 0)),
        of(it.priced, `$${it.medianCostUsd?.toFixed(2)}`),
      ]),
    ),
    ...(problems.length > 0 ? [""] : []),
    ...[...problems.slice(0, MAX_PROBLEMS), ...(more > 0 ? [`and ${more} more`] : [])].flatMap(
      (problem) => style.hanging(`  ${style.yellow("!")} `, problem),
    ),
  ];
}
