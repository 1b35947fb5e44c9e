import type { App } from "../../../app/app.ts";
import { moment } from "../../../app/moment.ts";
import type { RunView } from "../../../app/run-view.ts";
import { command, field, fields, spent } from "../../../cli/render/fields.ts";
import { reasonLines } from "../../../cli/render/reason.ts";
import { type Style, safe } from "../../../cli/render/style.ts";
import { termFields } from "../../../cli/render/terms.ts";
import { duration, joined } from "../../../cli/render/words.ts";
import { everyAgent } from "../../change/machine/attempts/state.ts";
import { changeState } from "../../change/record.ts";
import type { EntryFacts, GoalStanding, QueueFacts } from "../machine/outline.ts";
import { describeMode } from "../machine/questions.ts";
import type { EntryState, Plan, QueueState } from "../machine/state.ts";
import { quotaTerms } from "../quota.ts";
import { quotaNews } from "../record.ts";

const LOOKS: Readonly<
  Record<
    EntryState,
    readonly [sign: string, paint: "green" | "cyan" | "yellow" | "red" | "dim", word: string]
  >
> = {
  new: ["○", "dim", "queued"],
  ready: ["○", "dim", "ready"],
  running: ["●", "cyan", "running"],
  done: ["✓", "green", "done"],
  merging: ["●", "cyan", "merging"],
  merged: ["✓", "green", "merged"],
  parked: ["!", "yellow", "needs you"],
  failed: ["✗", "red", "failed"],
  halted: ["!", "yellow", "not merged"],
  skipped: ["–", "dim", "skipped"],
};

/** What a queue will do and use, said before anything is spent. */
export async function queueTerms(
  style: Style,
  app: App,
  state: QueueState,
  plan: Plan,
): Promise<string[]> {
  const { parallel, order, deadlineMs, notBefore } = plan;
  const states = await Promise.all(
    state.entries.map(async ({ id }) => changeState(await app.engine.view(id))),
  );
  const unchecked = states
    .filter(({ settings }) => settings.checks.length === 0)
    .map(({ run }) => run);
  const pace = parallel === null ? "one at a time" : `${parallel} at a time`;
  const until =
    deadlineMs !== null &&
    `none begun after ${new Date(deadlineMs).toLocaleString("en-GB", { weekday: "short", hour: "2-digit", minute: "2-digit" })}`;
  return [
    ...field(style, "mode", describeMode(plan)),
    ...field(style, "order", joined([order === "given" ? "as given" : `by ${order}`, pace, until])),
    ...(notBefore
      ? field(
          style,
          "begins",
          `${moment(notBefore.untilMs)}, in ${duration(notBefore.untilMs - Date.now())}`,
        )
      : []),
    ...fields(style, "quota", await quotaTerms(app, state, plan)),
    ...termFields(
      style,
      states.flatMap(({ params }) => everyAgent(params)),
    ),
    ...(unchecked.length > 0
      ? field(
          style,
          "check",
          `none was found for ${unchecked.join(", ")}, so they will end unchecked`,
        )
      : []),
  ];
}

/** The entries by repository, each in the order in which it runs and merges. */
export function queueLines(
  style: Style,
  run: RunView,
  { entries, quota, goals = [] }: QueueFacts,
): string[] {
  const repos = [...new Set(entries.map(({ repo }) => repo))];
  const verbs = (["start", "resume", "merge"] as const).filter((verb) =>
    run.actions.includes(verb),
  );
  return [
    ...repos.flatMap((repo) => [
      "",
      `  ${style.bold(safe(repo))}`,
      ...entries.filter((it) => it.repo === repo).flatMap((it) => entryLines(style, it)),
    ]),
    "",
    ...goals.flatMap((it) => goalLines(style, it)),
    ...fields(style, "quota", quota ? quotaLines(run, quota) : []),
    ...(run.usage.turns > 0 ? field(style, "spent", spent(run.usage)) : []),
    ...(run.status === "running"
      ? [command(style, "follow", `drover logs ${run.id} --follow`)]
      : []),
    ...verbs.map((verb) => command(style, verb, `drover queue ${verb}`)),
  ];
}

function quotaLines({ reason }: RunView, quota: NonNullable<QueueFacts["quota"]>): string[] {
  const usual = `${quota.percent}% of each limit that an agent reports`;
  return [quotaNews(quota, reason) ?? usual, ...quota.unguarded];
}

function goalLines(style: Style, { id, title, status, reason }: GoalStanding): string[] {
  const isMet = status === "succeeded" && "When it was checked, nothing of it was missing.";
  const how = isMet || reason?.message.split("\n")[0] || "It is being checked.";
  return fields(style, "goal", [`${id}  ${title}`, how]);
}

function entryLines(
  style: Style,
  { id, title, state, reason, waits, after, verdict, grade, pr, branch, ahead }: EntryFacts,
): string[] {
  const message =
    (reason?.code === "dependency" && waits) || reason?.message.replace(/:?\n.*/s, "");
  const doubt =
    state === "done" && (verdict === "proven" ? grade === "untested" && grade : verdict);
  const look = ahead === "proving" ? (["●", "cyan", "proving"] as const) : LOOKS[state];
  const [sign, paint, word] = doubt ? (["!", "yellow", doubt] as const) : look;
  const indent = " ".repeat(16);
  const needsLook = doubt || ["parked", "failed", "halted"].includes(state);
  return [
    ...style.hanging(
      `  ${style[paint](`${sign} ${word.padEnd(10)}`)}  `,
      `${id}  ${title}${after.length > 0 ? ` (after ${after.join(", ")})` : ""}`,
    ),
    ...(reason && message && state !== "skipped"
      ? reasonLines(style, indent, { ...reason, message }, style.dim)
      : []),
    ...((pr ?? branch) ? [indent + style.dim(safe(pr ?? branch ?? ""))] : []),
    ...(needsLook ? [indent + style.cyan(`drover show ${id}`)] : []),
  ];
}
