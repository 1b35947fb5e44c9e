/** The places where a test can have the process killed. The tests fail if one is never reached. */
export const FAULT_POINTS = [
  "run.created",
  "commit.before",
  "commit.after",
  "effect.recovered",
  "run.releasing",
  "checkout.registered",
  "agent.started",
  "agent.exited",
  "snapshot.written",
  "ship.staged",
  "ship.committed",
] as const;

/** No change passes these, so the fleet's tests kill at each. */
export const FLEET_FAULT_POINTS = [
  "keys.sending",
  "keys.sent",
  "spawn.stored",
  "spawn.opened",
] as const;

/** The same for a goal's. */
export const GOAL_FAULT_POINTS = ["goal.change_stored", "goal.queued"] as const;

export type FaultPoint =
  | (typeof FAULT_POINTS | typeof FLEET_FAULT_POINTS | typeof GOAL_FAULT_POINTS)[number]
  | "schedule.stored";
