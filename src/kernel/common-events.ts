import type { Reason } from "./errors.ts";
import { type ReasonCode, reasonOf } from "./errors.ts";
import type { EventTypes } from "./machine.ts";

/** One visit to a named step begins. `detail` is shown with it, such as an agent's context.
 * An agent task that is part of the visit has its key, or that with `~` and a number after it. */
export interface StepBegan {
  readonly type: "step.began";
  readonly key: string;
  readonly name: string;
  readonly visit: number;
  readonly detail?: Readonly<Record<string, unknown>>;
}

export interface StepEnded {
  readonly type: "step.ended";
  readonly key: string;
  readonly name: string;
  readonly outcome: string;
  readonly summary: string;
}

/** Something that would otherwise have happened silently. */
export interface Noted {
  readonly type: "run.noted";
  readonly note: Reason;
}

/** The events that every machine emits in one shape, so that one view serves them all. */
export type CommonEvent = StepBegan | StepEnded | Noted;

export const COMMON_EVENTS: EventTypes<CommonEvent> = {
  "step.began": true,
  "step.ended": true,
  "run.noted": true,
};

export function noted(code: ReasonCode, message: string): Noted {
  return noteOf({ code, message });
}

export function noteOf(reason: Reason): Noted {
  return { type: "run.noted", note: reasonOf(reason) };
}
