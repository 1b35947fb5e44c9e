import { requireChange } from "../../app/machines.ts";
import type { RunRecord } from "../../kernel/engine.ts";
import type { ChangeEvent } from "./machine/events.ts";
import { entriesOf, type HistoryEntry } from "./machine/history.ts";

export function historyOf(record: RunRecord): HistoryEntry[] {
  requireChange(record);
  const history: HistoryEntry[] = [];
  for (const { event, at } of [...record.newestEvents()].reverse())
    history.push(...entriesOf(event as ChangeEvent, at, history));
  return history;
}
