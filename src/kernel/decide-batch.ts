import { decideRun, type RunInput } from "./decide-run.ts";
import { explain, InputError, invariant, type Reason } from "./errors.ts";
import { Draft, type Event, isRefusal, type Machine } from "./machine.ts";
import { beginRun, evolveRun, intended, type Run, type RunEvent, type RunStarted } from "./run.ts";

/** An input as an effect gives it. The time is added when it is decided. */
export type Untimed<T = RunInput> = T extends unknown ? Omit<T, "at"> : never;

export interface Decided {
  readonly events: readonly Event[];
  readonly run: Run;
}

/** A new run's first events. A machine's refusal is thrown. */
export function decideStart(machine: Machine, id: string, params: unknown, at: number): Decided {
  const started: RunStarted = { type: "run.started", id, params };
  const begun = beginRun(machine, started);
  const first = machine.decide(begun.state, { type: "start", at });
  if (isRefusal(first)) throw InputError.from(first.refused);
  const run = first.reduce((state, event) => evolveRun(machine, state, event), begun);
  return { events: [started, ...first], run };
}

/** Decides inputs in order, for one commit. `refusals` has an entry for each. */
export function decideBatch(
  machine: Machine,
  run: Run,
  inputs: readonly Untimed[],
  at: number,
): Decided & { readonly refusals: readonly (Reason | null)[] } {
  const draft = new Draft(run, (state, event) => evolveRun(machine, state, event));
  const refusals = inputs.map((input) => decideOne(machine, draft, { ...input, at }));
  return { events: draft.events, run: draft.state, refusals };
}

/** A machine that throws has a bug. That parks its own run and leaves the others be. */
function decideOne(machine: Machine, draft: Draft<Run, Event>, input: RunInput): Reason | null {
  const trial = new Draft(draft.state, (run, event) => evolveRun(machine, run, event));
  try {
    const decision = decideRun(machine, draft.state, input);
    if (isRefusal(decision)) {
      invariant(input.type === "command", `${input.type} refused: ${decision.refused.message}`);
      return decision.refused;
    }
    trial.add(...decision);
    const unheard =
      input.type === "result" &&
      intended(machine, trial.state).some(({ key }) => key === input.key);
    invariant(!unheard, "an effect is still owed after its result");
  } catch (error) {
    const reason = explain(error);
    const parked: RunEvent = { type: "run.stopped", stop: { how: "parked", reason } };
    if (input.type !== "command" && !draft.state.stop) draft.add(parked);
    return reason;
  }
  draft.events.push(...trial.events);
  draft.state = trial.state;
  return null;
}
