import type { CommonEvent } from "./common-events.ts";
import type { Effect } from "./effect.ts";
import type { Reason } from "./errors.ts";
import type { Event, EventTypes, Machine, Outline } from "./machine.ts";
import { without } from "./record.ts";
import { forRun } from "./remedy.ts";
import { needsPerson, timer, waitReason } from "./waits.ts";

/** A machine's state, inside what all runs share: pausing, parking, cancelling and crashes. */
export interface Run<State = unknown> {
  readonly id: string;
  readonly state: State;
  readonly stop: Stop | null;
  /** Owners that died since a step last ended. */
  readonly crashes: number;
  /** The effect whose unknown fate a person accepted by resuming. */
  readonly cleared: string | null;
  /** Owed effects that cannot get on, such as one in line for a resource. */
  readonly blocked: Readonly<Record<string, Reason>>;
}

export interface Stop {
  /** A person pauses a run; Drover parks one. Both go on at `resume`. */
  readonly how: "paused" | "parked" | "cancelled";
  readonly reason: Reason;
  readonly unknownKey?: string;
}

export interface RunStarted {
  readonly type: "run.started";
  readonly id: string;
  readonly params: unknown;
}

export type RunEvent =
  | RunStarted
  | { readonly type: "run.stopped"; readonly stop: Stop }
  | { readonly type: "run.resumed" }
  | { readonly type: "run.recovered" }
  | { readonly type: "effect.blocked"; readonly key: string; readonly reason: Reason }
  | { readonly type: "effect.unblocked"; readonly key: string };

export const RUN_EVENTS: EventTypes<RunEvent> = {
  "run.started": true,
  "run.stopped": true,
  "run.resumed": true,
  "run.recovered": true,
  "effect.blocked": true,
  "effect.unblocked": true,
};

export type Status = "running" | "waiting" | "succeeded" | "failed" | "cancelled";

export interface Summary extends Outline {
  readonly status: Status;
  readonly reason: Reason | null;
  /** For a run that waits on a clock, and on no person, when it next has something to do. */
  readonly wakesAt?: number;
}

export function hasEnded(status: Status): boolean {
  return status !== "running" && status !== "waiting";
}

/** It runs, or waits inside an effect that has begun. Either way it needs a process to get on. */
export function isUnderWay({ status, reason }: Pick<Summary, "status" | "reason">): boolean {
  return status === "running" || ["resource_busy", "pane_question"].includes(reason?.code ?? "");
}

export function beginRun<State>(machine: Machine<State>, started: RunStarted): Run<State> {
  const state = machine.begin(started.params, started.id);
  return { id: started.id, state, stop: null, crashes: 0, cleared: null, blocked: {} };
}

export function evolveRun<State>(
  machine: Machine<State>,
  run: Run<State>,
  stored: Event,
): Run<State> {
  const event = stored as RunEvent | CommonEvent;
  switch (event.type) {
    case "run.noted":
      return run;
    case "run.stopped":
      return { ...run, stop: event.stop, cleared: null, blocked: {} };
    case "run.resumed": {
      const crashes = run.stop?.reason.code === "crash_loop" ? 0 : run.crashes;
      return { ...run, stop: null, crashes, cleared: run.stop?.unknownKey ?? null };
    }
    case "run.recovered":
      return { ...run, crashes: run.crashes + 1, cleared: null, blocked: {} };
    case "effect.blocked":
      return { ...run, blocked: { ...run.blocked, [event.key]: event.reason } };
    case "effect.unblocked":
      return { ...run, blocked: without(run.blocked, event.key) };
    case "step.ended":
      return { ...run, crashes: 0, state: machine.evolve(run.state, event) };
    default:
      return { ...run, state: machine.evolve(run.state, event) };
  }
}

/** What the run owes, or will owe again when it is resumed. */
export function intended<State>(machine: Machine<State>, run: Run<State>): readonly Effect[] {
  return run.stop?.how === "cancelled" ? [] : machine.owed(run.state);
}

export function summarize<State>(machine: Machine<State>, run: Run<State>): Summary {
  const { reason, ...rest } = standing(machine, run);
  return { ...machine.outline(run.state), ...rest, reason: reason && forRun(reason, run.id) };
}

function standing<State>(
  machine: Machine<State>,
  run: Run<State>,
): Pick<Summary, "status" | "reason" | "wakesAt"> {
  if (run.stop?.how === "cancelled") return { status: "cancelled", reason: run.stop.reason };
  const ending = machine.ending(run.state);
  if (ending) return ending;
  if (run.stop) return { status: "waiting", reason: run.stop.reason };
  const owed = machine.owed(run.state);
  const reasons = owed.map((effect) => waitReason(effect) ?? run.blocked[effect.key]);
  const reason = reasons.includes(undefined) ? undefined : reasons[0];
  if (!reason) return { status: "running", reason: null };
  const times = owed.filter(({ kind }) => kind === timer.kind).map((it) => timer.spec(it).untilMs);
  const onClock = times.length > 0 && !owed.some(needsPerson);
  return { status: "waiting", reason, ...(onClock && { wakesAt: Math.min(...times) }) };
}
