import type { Style } from "../../../cli/render/style.ts";
import { ago, joined } from "../../../cli/render/words.ts";
import type { TickView } from "../tick.ts";
import type { FleetView, Health, PaneView, WatchView } from "../view.ts";
import { cell, clock, fromHome, span } from "./render.ts";

// The status frame, for a terminal and as Markdown. Both read rightly without colour or emoji.

type Frame = Omit<TickView, "candidates">;

const EMOJI: Readonly<Record<Health, string>> = {
  active: "🟢",
  waiting: "🟡",
  stuck: "🔴",
  done: "✅",
  paused: "⚪",
};

const FATES = { pane_death: "pane gone", pane_mismatch: "pane reused", agent_exited: "⏏ shell" };

export function frameOf({ tick, panes, watches, nextTickAt }: FleetView): Frame {
  const tracked = panes.length + watches.length;
  return {
    tick,
    at: new Date().toISOString(),
    deltas: [],
    fleet: panes,
    watches,
    tracked,
    nextTickAt,
  };
}

export const betweenTicks = (now: string, next: string): string =>
  `Waiting for next tick. Time: ${clock(now)} · next tick: ${clock(next)}`;

function header(
  { at, tick, tracked, fleetSummary }: Frame,
  bold: (text: string) => string,
): string {
  return joined([
    ...[bold("Operator"), clock(at), `tick #${tick}`, bold(`${tracked} tracked`)],
    fleetSummary && "no change",
    fleetSummary?.waiting ? `${fleetSummary.waiting} waiting` : null,
  ]);
}

/** Panes come by repository and then by session, so each group is a run of them. */
function groups(
  panes: readonly PaneView[],
): { repo: string; sessions: string; panes: PaneView[] }[] {
  return [...new Set(panes.map(({ repo }) => repo))].map((repo) => {
    const own = panes.filter((it) => it.repo === repo);
    const sessions = cell([...new Set(own.map(({ session }) => session))].join(", "));
    return { repo: fromHome(repo) || "(unresolved repo)", sessions, panes: own };
  });
}

function stageOf(
  { pane, stage, fate, agent, idleMs, stuck, health }: PaneView,
  { deltas }: Frame,
): string {
  if (fate) return FATES[fate];
  const move = deltas.find(
    (it) => it.pane === pane && ["stage_advance", "review_fail"].includes(it.kind),
  );
  const doing = idleMs === null ? (agent ?? "state unknown") : `idle ${span(idleMs)}`;
  return joined([
    move?.message ?? stage,
    health === "done" ? "complete" : doing,
    stuck && "stuck ⚠️",
  ]);
}

function statusOf({
  known,
  completed,
  active,
  waiting,
  checkedAt,
  enabled,
  error,
  repo,
}: WatchView): string {
  return joined([
    !enabled && "paused",
    repo === null && "no target",
    `${known.length} known · ${completed.length} completed`,
    active.length > 0 && `${active.length} under way`,
    waiting > 0 && `${waiting} new`,
    checkedAt ? ago(checkedAt) : "not polled yet",
    cell(error),
  ]);
}

function dot(style: Style, health: Health): string {
  const looks = {
    active: style.green("●"),
    waiting: style.yellow("◐"),
    stuck: style.red("✗"),
    done: style.green("✓"),
    paused: style.dim("○"),
  };
  return looks[health];
}

export function watchLines(style: Style, watches: readonly WatchView[]): string[] {
  return style.table(
    watches.map((it) => [
      `  ${dot(style, it.health)} ${it.name}`,
      it.source,
      fromHome(it.repo),
      statusOf(it),
    ]),
  );
}

export function frameLines(style: Style, frame: Frame): string[] {
  const { fleet = [], watches, deltas, nextTickAt, fleetSummary } = frame;
  const next = nextTickAt && style.dim(`next ${clock(nextTickAt)}`);
  const sections = groups(fleet).flatMap(({ repo, sessions, panes }) => {
    const rows = style.table(
      panes.map((it) => [
        `${it.queued ? "▶" : " "} ${dot(style, it.health)} ${it.pane}`,
        cell(it.change, 40),
        stageOf(it, frame),
        cell(it.pr),
      ]),
    );
    const asked = ({ question }: PaneView): string[] => {
      if (!question) return [];
      const { summary, options, why } = question;
      const numbered = options.map((label, index) => `${index + 1}. ${cell(label, 32)}`).join("  ");
      return [
        ...style.hanging(`      ${style.yellow("?")} `, summary),
        ...(numbered ? style.hanging("        ", numbered) : []),
        ...(why ? style.hanging("        ", why, style.dim) : []),
      ];
    };
    return [
      "",
      `${style.bold(repo)} · ${sessions}`,
      ...panes.flatMap((it, index) => [rows[index] ?? "", ...asked(it)]),
    ];
  });
  return [
    joined([header(frame, style.bold), next]),
    ...deltas.flatMap(({ change, pane, message }) =>
      style.hanging(`  ${cell(change ?? pane)}: `, message),
    ),
    ...sections,
    ...(watches.length > 0
      ? [...(fleetSummary ? [] : ["", style.bold("Watches")]), ...watchLines(style, watches)]
      : []),
  ];
}

export function markdownLines(frame: Frame): string[] {
  const { fleet = [], watches } = frame;
  const plain = (text: string): string => text.replace(/[\\`*_|[\]<>]/g, "\\$&");
  const code = (text: string): string => `\`${cell(text).replace(/[`|]/g, "")}\``;
  const link = (url: string | null): string =>
    cell(url).replace(/[\s|<>`[\]]/g, encodeURIComponent);
  const row = (...cells: string[]): string => `| ${cells.join(" | ")} |`;
  const sections = groups(fleet).flatMap(({ repo, sessions, panes }) => [
    ...["", `📂 **${plain(repo)}** · ${plain(sessions)}`, ""],
    ...[row("", "ID", "Health", "Stage", "PR"), "|:--:|---|:--:|---|---|"],
    ...panes.map((it) => {
      const stage = plain(joined([stageOf(it, frame), cell(it.question?.summary ?? null)]));
      return row(
        it.queued ? "▶" : "",
        code(it.change ?? it.pane),
        EMOJI[it.health],
        stage,
        link(it.pr),
      );
    }),
  ]);
  const watching = [
    ...["", "👁️ **Watches**", "", row("Watch", "Target", "Health", "Status"), "|---|---|:--:|---|"],
    ...watches.map((it) =>
      row(code(it.name), plain(fromHome(it.repo)), EMOJI[it.health], plain(statusOf(it))),
    ),
  ];
  return [
    `🛰️ ${header(frame, (text) => `**${text}**`)}`,
    ...sections,
    ...(watches.length > 0 ? watching : []),
  ];
}
