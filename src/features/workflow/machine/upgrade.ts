import type { Event } from "../../../kernel/machine.ts";
import { withDefaultParams } from "../../../kernel/upgrade.ts";
import type { WorkflowEvent } from "./events.ts";
import { NO_SETTINGS } from "./state.ts";

/** A start at format 1 may lack any of those settings. */
export function upgrade(stored: Event): WorkflowEvent {
  return withDefaultParams(stored, NO_SETTINGS) as WorkflowEvent;
}
