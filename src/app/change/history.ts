import type { RunRecord } from "../../kernel/engine.ts";
import type { ChangeEvent } from "../../machines/change/events.ts";
import { entriesOf, type HistoryEntry } from "../../machines/change/history.ts";
import { requireChange } from "../machines.ts";

export function historyOf(record: RunRecord): HistoryEntry[] {
  requireChange(record);
  const history: HistoryEntry[] = [];
  for (const { event, at } of [...record.newestEvents()].reverse())
    history.push(...entriesOf(event as ChangeEvent, at, history));
  return history;
}
