import { moment } from "../../../app/moment.ts";
import { commandFor } from "../../../cli/command.ts";
import { EXIT } from "../../../cli/invocation.ts";
import { field, heading } from "../../../cli/render/fields.ts";
import { reasonLines } from "../../../cli/render/reason.ts";
import { type Style, safe } from "../../../cli/render/style.ts";
import { termFields } from "../../../cli/render/terms.ts";
import { duration } from "../../../cli/render/words.ts";
import { wordsOrStdin } from "../../../cli/stdin.ts";
import { invariant } from "../../../kernel/errors.ts";
import { describeForge, type Shipping } from "../../../steps/forge.ts";
import { changeFlags, type StartFlags } from "../../change/cli/do.ts";
import { ADD_SCHEDULE, LIST_SCHEDULES, REMOVE_SCHEDULE } from "../operations.ts";
import { type ScheduleView, UNFIRED, viewSchedules, whyPassedOver } from "../view.ts";

const NONE = 'No schedules. Add one with `drover schedule add NAME "…" --cron "0 3 * * mon"`.';

const DAY_MS = 24 * 3_600_000;

function next({ nextAt, timeZone }: ScheduleView): string {
  if (nextAt === null) return "never";
  const time = Date.parse(nextAt);
  const inMs = time - Date.now();
  if (inMs <= 0) return `due since ${moment(time, timeZone)}`;
  return `${moment(time, timeZone)}${inMs < DAY_MS ? `, in ${duration(inMs)}` : ""}`;
}

function scheduleLines(style: Style, schedule: ScheduleView): string[] {
  const { name, title, cron, timeZone, repo, change } = schedule;
  const why = whyPassedOver(schedule);
  return [
    ...heading(style, { id: name, title }),
    ...field(style, "in", repo),
    ...field(style, "cron", `${cron} (${timeZone})`),
    ...field(style, "next", next(schedule)),
    ...(change ? field(style, "last", change) : []),
    ...(why ? reasonLines(style, `  ${style.yellow("!")} `, why) : []),
  ];
}

const unfired = (style: Style, operator: number | null): string[] =>
  operator === null ? ["", ...reasonLines(style, "", UNFIRED)] : [];

const destination = ({ forge, withheld }: Shipping): string =>
  withheld?.message ??
  (forge.kind === "local" ? "a local branch" : `a pull request on ${describeForge(forge)}`);

export const list = commandFor(LIST_SCHEDULES, async (invocation, { perform }) => {
  const view = await perform({});
  const { operator, schedules } = view;
  invocation.print(view, (style) =>
    schedules.length === 0
      ? [NONE]
      : [
          ...schedules.flatMap((it) => ["", ...scheduleLines(style, it)]).slice(1),
          ...unfired(style, operator),
        ],
  );
  return EXIT.succeeded;
});

type AddFlags = StartFlags & { cron: string; timeZone?: string };

export const add = commandFor(
  ADD_SCHEDULE,
  async (invocation, { app, perform }, name: string, words: string[], flags: AddFlags) => {
    const { cron, timeZone } = flags;
    const text = (await wordsOrStdin(words)).join(" ");
    const terms = await changeFlags(invocation, flags);
    const { agents, shipping } = await perform({ ...terms, name, text, cron, timeZone });
    const view = await viewSchedules(app);
    const added = view.schedules.find((it) => it.name === name);
    invariant(added, `the schedule ${name} was not kept`);
    invocation.print(view, (style) => [
      ...scheduleLines(style, added),
      ...field(style, "ships", destination(shipping)),
      ...termFields(style, Object.values(agents)),
      ...unfired(style, view.operator),
    ]);
    return EXIT.succeeded;
  },
);

export const remove = commandFor(REMOVE_SCHEDULE, async (invocation, { perform }, name: string) => {
  invocation.print(await perform({ name }), () => [safe(`The schedule ${name} is removed.`)]);
  return EXIT.succeeded;
});
