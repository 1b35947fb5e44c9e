import { effectKind } from "../../../kernel/effect.ts";
import type { Reason } from "../../../kernel/errors.ts";
import type { BlobHash } from "../../../steps/context/prompt.ts";
import type { Lane } from "../../change/machine/state.ts";

/** What each of its changes is started with. The rest comes from the config as it is then. */
export interface Terms {
  readonly agent?: string | undefined;
  readonly model?: string | undefined;
  readonly effort?: string | undefined;
  readonly check?: string | undefined;
  readonly setup?: string | undefined;
  readonly base?: string | undefined;
  readonly lane?: Lane | undefined;
  readonly local?: boolean | undefined;
}

export interface NewSchedule {
  readonly name: string;
  readonly cron: string;
  readonly timeZone: string;
  /** The root of its repository's checkout. */
  readonly repo: string;
  readonly title: string;
  readonly request: BlobHash;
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
