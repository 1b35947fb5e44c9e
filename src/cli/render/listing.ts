import type { RunBrief } from "../../app/run-view.ts";
import { clip, lastPart } from "../../kernel/text.ts";
import type { ShownKind } from "./kind.ts";
import { type Style, safe, width } from "./style.ts";
import { ago, cost, joined, paintStatus } from "./words.ts";

/** With less room than this, a title goes on a line of its own. */
const NARROWEST_TITLE = 15;
const WIDEST_TITLE = 100;

export function listing(
  style: Style,
  kinds: readonly ShownKind[],
  runs: readonly RunBrief[],
): string[] {
  if (runs.length === 0)
    return ['No runs yet. Start one with `drover do "what you want changed"`.'];
  const several = new Set(runs.map(({ repo }) => repo)).size > 1;
  const rows = runs.map((run) => {
    const { id, status, reason, usage, updatedAt, repo } = run;
    const { at = "", stoppedAt } =
      kinds.find(({ name }) => name === run.kind)?.progress?.(run) ?? {};
    return [
      id,
      paintStatus(style, status),
      status === "running" || !reason
        ? safe(at)
        : joined([stoppedAt, status !== "cancelled" && reason.code.replaceAll("_", " ")]),
      usage.costUsd === null ? "" : cost(usage),
      ago(updatedAt),
      ...(several ? [safe(lastPart(repo ?? ""))] : []),
    ];
  });
  const header = ["ID", "STATUS", "AT", "COST", "UPDATED", ...(several ? ["REPO"] : [])];
  const left = style.table([header.map(style.dim), ...rows]);
  const used = left.reduce((most, line) => Math.max(most, width(line)), 0) + 2;
  const titles = (room: number): string[] =>
    runs.map(({ title }) => clip(safe(title), Math.min(WIDEST_TITLE, room)));
  const room = style.columns - used - 1;
  if (room < NARROWEST_TITLE) {
    const below = titles(style.columns - 3);
    return left.flatMap((line, index) => (index === 0 ? line : [line, `  ${below[index - 1]}`]));
  }
  const beside = [style.dim("TITLE"), ...titles(room)];
  return style.table(left.map((line, index) => [line, beside[index] ?? ""]));
}
