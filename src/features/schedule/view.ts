import type { App } from "../../app/app.ts";
import type { Remark } from "../../app/kind.ts";
import { moment } from "../../app/moment.ts";
import type { Reason } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";
import type { Schedule } from "./machine/state.ts";
import { schedulesState } from "./store.ts";

export interface ScheduleView
  extends Pick<Schedule, "name" | "cron" | "timeZone" | "repo" | "title" | "change"> {
  readonly text: string;
  readonly nextAt: string | null;
  readonly passedOver: {
    readonly at: string;
    readonly times: number;
    readonly reason: Reason;
  } | null;
}

export interface SchedulesView {
  /** The process of an operator, if one is running. */
  readonly operator: number | null;
  readonly schedules: readonly ScheduleView[];
}

export const UNFIRED = {
  message: "No operator is running, so no schedule starts anything until one is.",
  remedies: [remedy("Start it in the background", "detach_operator", {})],
};

const iso = (time: number): string => new Date(time).toISOString();

export async function viewSchedules(app: App): Promise<SchedulesView> {
  const { blobs, redact } = app.world;
  const schedules = Object.values((await schedulesState(app)).schedules).map(
    async ({ name, cron, timeZone, repo, title, request, nextAt, change, missed }) => ({
      ...{ name, cron, timeZone, repo, title, change },
      text: redact(await blobs.get(request)),
      nextAt: nextAt === null ? null : iso(nextAt),
      passedOver: missed && { ...missed, at: iso(missed.at) },
    }),
  );
  return {
    operator: app.holdersOf("operator:")[0]?.pid ?? null,
    schedules: await Promise.all(schedules),
  };
}

/** Null unless its latest time started nothing. */
export function whyPassedOver({ passedOver, timeZone }: ScheduleView): Reason | null {
  if (!passedOver) return null;
  const { at, times, reason } = passedOver;
  const when = `${times > 1 ? `${times} times, last ` : ""}on ${moment(Date.parse(at), timeZone)}`;
  return { ...reason, message: `It was passed over ${when}. ${reason.message}` };
}

/** For the morning's page. A schedule that started its change has that to speak for it. */
export async function remarksOn(app: App): Promise<Remark[]> {
  const { operator, schedules } = await viewSchedules(app);
  return [
    ...schedules.flatMap((it) => {
      const why = whyPassedOver(it);
      return why ? { about: `schedule ${it.name}`, ...why } : [];
    }),
    ...(operator === null && schedules.length > 0 ? [{ about: "schedules", ...UNFIRED }] : []),
  ];
}
