import { decideRun } from "../kernel/decide-run.ts";
import { type Command, isRefusal, type Machine } from "../kernel/machine.ts";
import { hasEnded, type Run, type Summary } from "../kernel/run.ts";

/** In the order in which they are offered. */
const ACTIONS = [
  "start",
  "resume",
  "retry",
  "accept",
  "merge",
  "revise",
  "reject",
  "steer",
  "pause",
  "cancel",
] as const;

/** What a person can do about a run. Each interface words it in its own way. */
export type ActionName = (typeof ACTIONS)[number];

/** For each action that makes sense now, a command such as it would send. True is for one that another run decides. */
export type Offers = Partial<
  Record<ActionName, (Command & Readonly<Record<string, unknown>>) | boolean>
>;

export interface Situation {
  readonly summary: Summary;
  /** A process has the run, so that a wait ends by itself. */
  readonly attended: boolean;
  /** It has a question open, or a run under it has. */
  readonly asks: boolean;
}

/** What any run offers. A kind adds to these, and takes away. */
export function usualOffers({ summary: { status, reason }, attended, asks }: Situation): Offers {
  const isOpen = !hasEnded(status);
  const isStopped = status === "waiting" && !asks;
  return {
    resume: isStopped && (!attended || reason?.code === "usage_limit") && { type: "resume" },
    pause: isOpen && (status === "running" || attended) && { type: "pause" },
    cancel: isOpen && { type: "cancel" },
  };
}

/** The machine itself is asked about each offer, so nothing is offered that it would refuse. */
export function acceptedActions(
  machine: Machine,
  run: Run,
  offers: Offers,
  at: number,
): ActionName[] {
  return ACTIONS.filter((name) => {
    const command = offers[name];
    if (typeof command !== "object") return command;
    return !isRefusal(decideRun(machine, run, { type: "command", at, command }));
  });
}
