import { findRepository } from "../../adapters/git/repository.ts";
import type { Place } from "../../app/app.ts";
import { loadConfig } from "../../app/config/load.ts";
import { parseDuration } from "../../kernel/duration.ts";
import { InputError } from "../../kernel/errors.ts";
import type { MergeMethod } from "../../steps/forge.ts";
import type { Mode, Order, Plan } from "./machine/state.ts";

export interface PlanFlags {
  readonly mode?: Mode | undefined;
  readonly order?: Order | undefined;
  readonly parallel?: number | undefined;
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
  const configured = (await loadConfig(env, root)).queue?.mode;
  const source = flags.mode ? "flag" : configured ? "config" : "default";
  const now = Date.now();
  const standing = earlier?.deadlineMs && earlier.deadlineMs > now ? earlier.deadlineMs : null;
  return {
    mode: flags.mode ?? earlier?.mode ?? configured ?? "cherry-pick-ladder",
    modeSource: flags.mode ? source : (earlier?.modeSource ?? source),
    order: flags.order ?? earlier?.order ?? "given",
    parallel: flags.parallel ?? earlier?.parallel ?? null,
    deadlineMs: flags.deadline === undefined ? standing : deadlineAfter(flags.deadline, now),
    merge: {
      method: flags.method ?? earlier?.merge.method ?? null,
      allowUnchecked: flags.allowUnchecked ?? earlier?.merge.allowUnchecked ?? false,
    },
  };
}

/** The next time that the clock shows `07:00` or `7am`; or `8h` from now; or a date and time. */
export function deadlineAfter(text: string, now: number): number {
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
  if (!Number.isNaN(new Date(time).getTime())) return time;
  throw new InputError(
    "invalid_deadline",
    `The deadline ${text} is no time. Give one such as 07:00, 8h or 2030-01-31T07:00.`,
  );
}
