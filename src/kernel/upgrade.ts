import type { Event } from "./machine.ts";
import type { RunStarted } from "./run.ts";

/** For a machine's `upgrade`: a run's first event gains the parameters that it was stored without. */
export function withDefaultParams(stored: Event, defaults: object): Event {
  if (stored.type !== "run.started") return stored;
  const started = stored as RunStarted;
  const upgraded: RunStarted = {
    ...started,
    params: { ...defaults, ...(started.params as object) },
  };
  return upgraded;
}
