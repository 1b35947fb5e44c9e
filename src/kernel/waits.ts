import { type Effect, effectKind } from "./effect.ts";
import type { Reason } from "./errors.ts";
import type { Ending } from "./machine.ts";

// The effects that a host provides itself.

export interface Question {
  /** The step that asks, where several can at once. */
  readonly step?: string;
  readonly reason: Reason;
  /** What to read before answering, a line each. */
  readonly details: readonly string[];
  readonly options: readonly { readonly id: string; readonly label: string }[];
  /** What free text is taken to mean, or null if only an option will do. */
  readonly text: string | null;
}

export interface Answer {
  readonly option: string | null;
  readonly text: string | null;
}

/** Ends when a person answers. */
export const question = effectKind<Question, Answer>("question");

/** Ends when a person resumes the run. */
export const hold = effectKind<{ readonly reason: Reason }, null>("hold");

/** Ends once the wall clock reaches `untilMs`, however many restarts lie between. */
export const timer = effectKind<{ readonly untilMs: number; readonly reason: Reason }, null>(
  "timer",
);

/** Ends when a run of its own does. That run is cancelled if this effect is dropped. */
export const childRun = effectKind<
  { readonly kind: string; readonly params: unknown },
  Ending & { readonly run: string }
>("child");

export function needsPerson(effect: Effect): boolean {
  return effect.kind === question.kind || effect.kind === hold.kind;
}

/** Why an effect is a wait, or null if it is work. */
export function waitReason(effect: Effect): Reason | null {
  return needsPerson(effect) || effect.kind === timer.kind ? hold.spec(effect).reason : null;
}
