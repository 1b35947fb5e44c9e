import { noteOf } from "./common-events.ts";
import { invariant, type Reason } from "./errors.ts";
import {
  type Command,
  Draft,
  type Event,
  type Input,
  isRefusal,
  type Machine,
  type Refusal,
  refuse,
} from "./machine.ts";
import { showRun } from "./remedy.ts";
import { evolveRun, type Run, type RunEvent, type Stop } from "./run.ts";
import { type Answer, hold, type Question, question, timer } from "./waits.ts";

/** A run whose owner dies this often with no step ended is parked. */
export const MAX_CRASHES = 5;

/** The commands that every run takes. Its machine also hears `resume`, and any other command. */
export type RunCommand =
  | { readonly type: "pause" }
  /** With a `reason`, it is not a person's doing. */
  | { readonly type: "cancel"; readonly reason?: Reason }
  /** `now` also ends the run's timers. */
  | { readonly type: "resume"; readonly now?: boolean }
  | ({ readonly type: "answer"; readonly key?: string } & Answer);

/** What only a host can know. */
type HostInput = { readonly at: number } & (
  | { readonly type: "crashed" }
  | { readonly type: "note"; readonly note: Reason }
  | { readonly type: "fault" | "unknown"; readonly key: string; readonly reason: Reason }
  | { readonly type: "blocked"; readonly key: string; readonly reason: Reason | null }
);

export type RunInput = Input | HostInput;

type Decision = readonly Event[] | Refusal;

export function decideRun(machine: Machine, run: Run, input: RunInput): Decision {
  switch (input.type) {
    case "start":
      return machine.decide(run.state, input);
    case "command":
      return decideCommand(machine, run, input.command, input.at);
    case "note":
      return [noteOf(input.note)];
    case "crashed":
      return decideCrash(machine, run);
    default:
      break;
  }
  // A late word from an effect that was dropped changes nothing.
  if (!machine.owed(run.state).some(({ key }) => key === input.key)) return [];
  switch (input.type) {
    case "report":
      return machine.decide(run.state, input);
    case "result":
      if (run.stop?.how === "cancelled") return [];
      return join(block(run, input.key, null), machine.decide(run.state, input));
    case "blocked":
      return block(run, input.key, input.reason);
    case "fault":
      return stop(run, { how: "parked", reason: input.reason });
    case "unknown":
      return stop(run, { how: "parked", reason: input.reason, unknownKey: input.key });
  }
}

function decideCrash(machine: Machine, run: Run): readonly RunEvent[] {
  if (run.stop || machine.ending(run.state)) return [];
  if (run.crashes + 1 < MAX_CRASHES) return [{ type: "run.recovered" }];
  const message = `The process running this run died ${MAX_CRASHES} times in a row without finishing a step. Look for the cause (memory, perhaps) before you resume it.`;
  return stop(run, { how: "parked", reason: { code: "crash_loop", message } });
}

function decideCommand(machine: Machine, run: Run, received: Command, at: number): Decision {
  const command = received as RunCommand;
  const ending = machine.ending(run.state);
  if (run.stop?.how === "cancelled") {
    if (["cancel", "pause", "resume"].includes(command.type)) return [];
    return refuse("run_cancelled", `Run ${run.id} was cancelled. Start a new one instead.`);
  }
  switch (command.type) {
    case "pause": {
      if (ending) return [];
      const message = `Paused by you. ${machine.despitePause?.(run.state) ?? ""}`.trim();
      return stop(run, { how: "paused", reason: { code: "paused", message } });
    }
    case "cancel": {
      if (ending?.status === "succeeded") {
        return refuse(
          "run_ended",
          `Run ${run.id} has already succeeded, so nothing is left to stop.`,
        );
      }
      const { reason = { code: "cancelled", message: "Cancelled by you. Its work is kept." } } =
        command;
      return ending ? [] : [stopped({ how: "cancelled", reason })];
    }
    case "answer":
      return decideAnswer(machine, run, command, at);
    case "resume":
      return decideResume(machine, run, command, at);
    default: {
      const decision = machine.decide(run.state, { type: "command", at, command });
      return join(received.wakes ? wake(run) : [], decision);
    }
  }
}

function decideResume(
  machine: Machine,
  run: Run,
  command: RunCommand & { type: "resume" },
  at: number,
): Decision {
  const ends = command.now ? [hold.kind, timer.kind] : [hold.kind];
  const holds = machine.owed(run.state).filter(({ kind }) => ends.includes(kind));
  const own = machine.decide(run.state, { type: "command", at, command });
  if (isRefusal(own)) return own;
  const draft = new Draft(run, (state, event) => evolveRun(machine, state, event));
  draft.add(...wake(run), ...own);
  for (const { key } of holds) {
    const released = decideRun(machine, draft.state, { type: "result", at, key, value: null });
    invariant(!isRefusal(released), "a machine refused the end of its own hold");
    draft.add(...released);
  }
  return draft.events;
}

function decideAnswer(
  machine: Machine,
  run: Run,
  answer: Answer & { readonly key?: string },
  at: number,
): Decision {
  const open = machine
    .owed(run.state)
    .find(({ kind, key }) => kind === question.kind && key === (answer.key ?? key));
  if (!open) return refuse("no_question", `Run ${run.id} is not asking that.`, showRun(run.id));
  const value: Answer = { option: answer.option, text: answer.text };
  return (
    misfit(question.spec(open), value) ??
    join(wake(run), machine.decide(run.state, { type: "result", at, key: open.key, value }))
  );
}

function misfit(asked: Question, { option, text }: Answer): Refusal | null {
  const ids = asked.options.map(({ id }) => id);
  if (option === null ? text !== null && asked.text !== null : ids.includes(option)) return null;
  const ways = [...ids, ...(asked.text === null ? [] : ["your own words"])].join(", ");
  return refuse("bad_answer", `That does not answer the question. Answer with one of: ${ways}.`);
}

function block(run: Run, key: string, reason: Reason | null): readonly RunEvent[] {
  if (reason?.message === run.blocked[key]?.message) return [];
  return [reason ? { type: "effect.blocked", key, reason } : { type: "effect.unblocked", key }];
}

const stopped = (stop: Stop): RunEvent => ({ type: "run.stopped", stop });

const stop = (run: Run, how: Stop): readonly RunEvent[] => (run.stop ? [] : [stopped(how)]);

const wake = (run: Run): readonly RunEvent[] => (run.stop ? [{ type: "run.resumed" }] : []);

function join(first: readonly Event[], rest: Decision): Decision {
  return first.length === 0 || isRefusal(rest) ? rest : [...first, ...rest];
}
