import { effectKind } from "../../../kernel/effect.ts";
import type { Reason } from "../../../kernel/errors.ts";
import type { BlobHash } from "../../../steps/context/prompt.ts";
import type { Terms } from "../../change/machine/terms.ts";

export interface NewSchedule {
  readonly name: string;
  readonly cron: string;
  readonly timeZone: string;
  /** The root of its repository's checkout. */
  readonly repo: string;
  readonly title: string;
  readonly request: BlobHash;
  /** The rest comes from the config as it is at each time. */
  readonly terms: Terms;
  /** Null if its line names no later time. */
  readonly nextAt: number | null;
}

export interface Schedule extends NewSchedule {
  readonly addedAt: number;
  /** Its time has come, and what that leads to is not yet known. */
  readonly isFiring: boolean;
  /** Its latest change. */
  readonly change: string | null;
  /** How many changes in a row had failed before that one. */
  readonly failures: number;
  /** Why its latest time started nothing, and how many times in a row have not. */
  readonly missed: { readonly at: number; readonly times: number; readonly reason: Reason } | null;
}

export interface SchedulesState {
  readonly schedules: Readonly<Record<string, Schedule>>;
}

export type Fired = Pick<Schedule, "nextAt"> &
  ({ readonly change: string; readonly failures: number } | { readonly reason: Reason });

/** Starts the change for the time `nextAt`, once whatever happens, or says why not. */
export const fire = effectKind<Schedule, Fired>("fire_schedule");
