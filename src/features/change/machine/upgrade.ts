import type { Event } from "../../../kernel/machine.ts";
import { withDefaultParams } from "../../../kernel/upgrade.ts";
import { LOCAL } from "../../../steps/forge.ts";
import type { ChangeEvent } from "./events.ts";
import type { ChangeParams } from "./state.ts";

/** What a start at format 1 may lack. */
const DEFAULTS: Partial<ChangeParams> = {
  shipping: { forge: LOCAL, withheld: null },
  watching: { reviewer: null, bots: [], pollMs: 30_000, polls: 20 },
  source: null,
  adoption: null,
  folder: null,
  briefed: false,
  notes: [],
};

export function upgrade(stored: Event): ChangeEvent {
  return withDefaultParams(stored, DEFAULTS) as ChangeEvent;
}
