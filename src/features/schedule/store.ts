import type { App } from "../../app/app.ts";
import type { RunListing } from "../../kernel/engine.ts";
import { explain } from "../../kernel/errors.ts";
import { type ScheduleCommand, scheduleMachine } from "./machine/machine.ts";
import type { Schedule, SchedulesState } from "./machine/state.ts";

// One run holds every schedule, so they are in the journal, and in each backup of it.

const ID = "schedules";

const { kind } = scheduleMachine;

const listingOf = async ({ engine }: App): Promise<RunListing | undefined> =>
  (await engine.list({ kind, idPrefix: ID }))[0];

/** Reading stores nothing. */
export async function schedulesState(app: App): Promise<SchedulesState> {
  if (!(await listingOf(app))) return scheduleMachine.begin(null, ID);
  return (await app.engine.view(ID)).run.state as SchedulesState;
}

export async function tellSchedules(app: App, command: ScheduleCommand): Promise<void> {
  await app.engine.start({ id: ID, kind, params: null });
  await app.engine.send(ID, command);
}

/** The operator's part. Gives the schedules whose time had come, as they then stand. */
export async function fireDue(app: App, signal: AbortSignal): Promise<Schedule[]> {
  const listing = await listingOf(app);
  const dueAt = listing?.summary.dueAt;
  if (typeof dueAt !== "number" || dueAt > Date.now() || listing?.ownerPid !== null) return [];
  const { schedules: before } = await schedulesState(app);
  const command: ScheduleCommand = { type: "tick", wakes: true };
  try {
    await app.engine.drive(ID, { signal, command });
  } catch (error) {
    // Each tmux server can have an operator, and another got there first.
    if (explain(error).code === "run_owned") return [];
    throw error;
  }
  const { schedules } = await schedulesState(app);
  return Object.values(schedules).filter((it) => it.nextAt !== before[it.name]?.nextAt);
}
