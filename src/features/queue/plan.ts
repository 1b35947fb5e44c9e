import { findRepository } from "../../adapters/git/repository.ts";
import type { Place } from "../../app/app.ts";
import { loadConfig } from "../../app/config/load.ts";
import { moment } from "../../app/moment.ts";
import { parseDuration } from "../../kernel/duration.ts";
import { InputError } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";
import type { MergeMethod } from "../../steps/forge.ts";
import type { Delay, Mode, Order, Plan } from "./machine/state.ts";

export interface PlanFlags {
  readonly mode?: Mode | undefined;
  readonly order?: Order | undefined;
  readonly parallel?: number | undefined;
  readonly at?: string | undefined;
  readonly quota?: number | undefined;
  readonly deadline?: string | undefined;
  readonly method?: MergeMethod | undefined;
  readonly allowUnchecked?: boolean | undefined;
}

/** The mode is the flag's, else the config's, else the ladder. A queue that has run keeps what is not named anew. */
export async function planFor(
  { cwd, env }: Place,
  flags: PlanFlags,
  earlier: Plan | null,
): Promise<Plan> {
  const root = (await findRepository(cwd, env))?.root ?? null;
  const { mode: configured, quota: usualQuota } = (await loadConfig(env, root)).queue ?? {};
  const source = flags.mode ? "flag" : configured ? "config" : "default";
  const quota = flags.quota ?? (earlier?.quota === undefined ? usualQuota : earlier.quota) ?? 100;
  return {
    mode: flags.mode ?? earlier?.mode ?? configured ?? "cherry-pick-ladder",
    modeSource: flags.mode ? source : (earlier?.modeSource ?? source),
    order: flags.order ?? earlier?.order ?? "given",
    parallel: flags.parallel ?? earlier?.parallel ?? null,
    ...timesOf(flags, earlier, Date.now()),
    quota: quota < 100 ? quota : null,
    merge: {
      method: flags.method ?? earlier?.merge.method ?? null,
      allowUnchecked: flags.allowUnchecked ?? earlier?.merge.allowUnchecked ?? false,
    },
  };
}

/** The deadline is counted from the start, so that 23:00 and 07:00 are one night whenever they are typed. */
export function timesOf(
  { at, deadline }: PlanFlags,
  earlier: Plan | null,
  now: number,
): Pick<Plan, "notBefore" | "deadlineMs"> {
  const ahead = (time: number | null | undefined): number | null =>
    time && time > now ? time : null;
  const startMs = at === undefined ? ahead(earlier?.notBefore?.untilMs) : startAfter(at, now);
  const deadlineMs =
    deadline === undefined ? ahead(earlier?.deadlineMs) : deadlineAfter(deadline, startMs ?? now);
  if (startMs !== null && deadlineMs !== null && deadlineMs <= startMs) {
    const message = `The deadline, ${moment(deadlineMs)}, is not after the start, ${moment(startMs)}, so nothing would begin. Give a later deadline.`;
    throw new InputError("invalid_deadline", message);
  }
  return { notBefore: startMs === null ? null : startingAt(startMs), deadlineMs };
}

function startingAt(untilMs: number): Delay {
  const message = `The work begins on ${moment(untilMs)}.`;
  const remedies = [remedy("Begin now", "start_queue_now", {})];
  return { untilMs, reason: { code: "starts_later", message, remedies } };
}

function startAfter(text: string, now: number): number | null {
  if (text === "now") return null;
  const time = timeAfter(text, now);
  if (time !== null && time > now) return time;
  throw new InputError(
    "invalid_start",
    `The start ${text} ${time === null ? "is no time" : "has passed"}. Give one such as 23:00, 2h, 2030-01-31T23:00 or now.`,
  );
}

export function deadlineAfter(text: string, now: number): number {
  const time = timeAfter(text, now);
  if (time !== null) return time;
  throw new InputError(
    "invalid_deadline",
    `The deadline ${text} is no time. Give one such as 07:00, 8h or 2030-01-31T07:00.`,
  );
}

/** The next time that the clock shows `07:00` or `7am`; or `8h` from now; or a date and time. */
function timeAfter(text: string, now: number): number | null {
  const [, hour, minute = "0", half] = /^(\d{1,2})(?::([0-5]\d))? ?([ap]m)?$/i.exec(text) ?? [];
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  if (hour && hours < 24 && (half ? Number(hour) <= 12 : text.includes(":"))) {
    const next = new Date(now);
    next.setHours(hours, Number(minute), 0, 0);
    return next.getTime() > now ? next.getTime() : next.setDate(next.getDate() + 1);
  }
  const inMs = /[a-z]$/.test(text) ? parseDuration(text) : null;
  const time =
    inMs === null
      ? /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/.test(text)
        ? Date.parse(text)
        : Number.NaN
      : now + inMs;
  return Number.isNaN(new Date(time).getTime()) ? null : time;
}
