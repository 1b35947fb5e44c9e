import { type CommonEvent, noteOf } from "../../../kernel/common-events.ts";
import { invariant } from "../../../kernel/errors.ts";
import { type EffectInput, type Machine, type Refusal, refuse } from "../../../kernel/machine.ts";
import { own, without } from "../../../kernel/record.ts";
import { remedy } from "../../../kernel/remedy.ts";
import { fire, type NewSchedule, type Schedule, type SchedulesState } from "./state.ts";

export type ScheduleCommand = { readonly wakes?: boolean } & (
  | { readonly type: "add"; readonly schedule: NewSchedule }
  | { readonly type: "remove"; readonly name: string }
  /** The operator has seen that a time has come. */
  | { readonly type: "tick" }
);

type ScheduleEvent =
  | CommonEvent
  | { readonly type: "schedule.added"; readonly schedule: Schedule }
  | {
      readonly type: "schedule.changed";
      readonly name: string;
      readonly changes: Partial<Schedule>;
    }
  | { readonly type: "schedule.removed"; readonly name: string };

const LIST = remedy("List the schedules", "list_schedules", {});

const keyOf = ({ name, addedAt, nextAt }: Schedule): string => `${name}-${addedAt}-${nextAt}`;

/** All the recurring requests of one home. It never ends. */
export const scheduleMachine: Machine<SchedulesState, ScheduleEvent, null, ScheduleCommand> = {
  kind: "schedule",
  format: 1,
  events: { "schedule.added": true, "schedule.changed": true, "schedule.removed": true },
  begin: () => ({ schedules: {} }),
  evolve,
  owed: ({ schedules }) =>
    Object.values(schedules).flatMap((it) => (it.isFiring ? fire.owe(keyOf(it), it) : [])),
  ending: () => null,
  outline({ schedules }) {
    const times = Object.values(schedules).flatMap(({ nextAt }) => nextAt ?? []);
    return { title: "Schedules", repo: null, dueAt: times.length > 0 ? Math.min(...times) : null };
  },
  decide(state, input) {
    if (input.type === "command") return decideCommand(state, input.command, input.at);
    return input.type === "result" ? fired(state, input) : [];
  },
};

export function refuseName({ schedules }: SchedulesState, name: string): Refusal | null {
  if (!/^[a-z\d][\w.-]{0,63}$/i.test(name))
    return refuse(
      "bad_schedule",
      "A schedule is named by at most 64 letters, digits, - _ or dots.",
    );
  if (!own(schedules, name)) return null;
  const message = `There is a schedule ${name}. Remove it first, or choose another name.`;
  return refuse("schedule_exists", message, remedy("Remove it", "remove_schedule", { name }));
}

function decideCommand(
  state: SchedulesState,
  command: ScheduleCommand,
  at: number,
): ScheduleEvent[] | Refusal {
  switch (command.type) {
    case "add": {
      const fresh = { addedAt: at, isFiring: false, change: null, failures: 0, missed: null };
      const schedule = { ...command.schedule, ...fresh };
      return refuseName(state, schedule.name) ?? [{ type: "schedule.added", schedule }];
    }
    case "remove": {
      const { name } = command;
      if (own(state.schedules, name)) return [{ type: "schedule.removed", name }];
      return refuse("unknown_schedule", `There is no schedule ${name}.`, LIST);
    }
    case "tick":
      return Object.values(state.schedules)
        .filter(({ isFiring, nextAt }) => !isFiring && nextAt !== null && nextAt <= at)
        .map(({ name }) => ({ type: "schedule.changed", name, changes: { isFiring: true } }));
    default:
      return refuse("unknown_command", "Schedules do not take that command. Upgrade Drover.");
  }
}

function fired({ schedules }: SchedulesState, input: EffectInput): ScheduleEvent[] {
  const schedule = Object.values(schedules).find((it) => keyOf(it) === input.key);
  invariant(schedule, `${input.key} is not under way`);
  const { name, missed } = schedule;
  const result = fire.result(input);
  const ended = (changes: Partial<Schedule>): ScheduleEvent => ({
    type: "schedule.changed",
    name,
    changes: { ...changes, nextAt: result.nextAt, isFiring: false },
  });
  if ("change" in result) {
    const { change, failures } = result;
    return [
      ended({ change, failures, missed: null }),
      noteOf({ code: "scheduled", message: `The schedule ${name} started ${change}.` }),
    ];
  }
  const { reason } = result;
  return [
    ended({ missed: { at: input.at, times: (missed?.times ?? 0) + 1, reason } }),
    noteOf({ ...reason, message: `The schedule ${name} started nothing. ${reason.message}` }),
  ];
}

function evolve(state: SchedulesState, event: ScheduleEvent): SchedulesState {
  const { schedules } = state;
  switch (event.type) {
    case "schedule.added":
      return { schedules: { ...schedules, [event.schedule.name]: event.schedule } };
    case "schedule.changed": {
      const before = own(schedules, event.name);
      invariant(before, `there is no schedule ${event.name}`);
      return { schedules: { ...schedules, [event.name]: { ...before, ...event.changes } } };
    }
    case "schedule.removed":
      return { schedules: without(schedules, event.name) };
    default:
      return state;
  }
}
