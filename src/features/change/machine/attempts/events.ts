import type { StepBegan, StepEnded } from "../../../../kernel/common-events.ts";
import type { Draft, EventTypes } from "../../../../kernel/machine.ts";
import type { Snapshot } from "../../../../steps/workspace.ts";
import type { ChangeEvent } from "../events.ts";
import type { ChangeState } from "../state.ts";
import type { Attempts, Choice, Fared } from "./state.ts";

type OwnEvent =
  | { readonly type: "attempts.began"; readonly numbers: readonly number[] }
  | { readonly type: "attempt.opened"; readonly number: number; readonly ref: string }
  /** It is wrapped so that nothing that reads the change's events takes it for one of them. */
  | { readonly type: "attempt.advanced"; readonly number: number; readonly event: ChangeEvent }
  | { readonly type: "attempts.choosing"; readonly choosing: Attempts<never>["choosing"] }
  | { readonly type: "attempt.compared"; readonly number: number; readonly against: Fared[] }
  | { readonly type: "attempt.chosen"; readonly choice: Choice }
  | { readonly type: "attempt.taken"; readonly snapshot: Snapshot }
  | { readonly type: "attempts.closed" };

/** An attempt's step, as `show` lists it. */
type AttemptStep = (StepBegan | StepEnded) & { readonly attempt: number };

export type AttemptsEvent = ChangeEvent | OwnEvent | AttemptStep;

export type AttemptsDraft = Draft<ChangeState, AttemptsEvent>;

export const ATTEMPTS_EVENTS: EventTypes<OwnEvent> = {
  "attempts.began": true,
  "attempt.opened": true,
  "attempt.advanced": true,
  "attempts.choosing": true,
  "attempt.compared": true,
  "attempt.chosen": true,
  "attempt.taken": true,
  "attempts.closed": true,
};

/** The key, among the run's, of something that is done for one attempt. */
export const keyFor = (number: number, key: string): string => `${key}-of-${number}`;

export function splitKey(key: string): { number: number; key: string } | null {
  const [, own, number] = /^(.+)-of-(\d+)$/.exec(key) ?? [];
  return own ? { number: Number(number), key: own } : null;
}

export const stepFor = (number: number, name: string): string => `${name}-${number}`;

/** What an attempt's events become in the run's journal. */
export function recorded(number: number, events: readonly ChangeEvent[]): AttemptsEvent[] {
  return events.flatMap((event): AttemptsEvent[] => {
    if (event.type === "run.noted") return [event];
    const advanced = { type: "attempt.advanced", number, event } as const;
    const isStep = event.type === "step.began" || event.type === "step.ended";
    return isStep ? [advanced, shown(number, event)] : [advanced];
  });
}

export function shown(number: number, step: StepBegan | StepEnded): AttemptStep {
  const name = stepFor(number, step.name);
  return { ...step, key: keyFor(number, step.key), name, attempt: number };
}
