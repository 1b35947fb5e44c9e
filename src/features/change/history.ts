import type { RunRecord } from "../../kernel/engine.ts";
import type { ChangeEvent } from "./machine/events.ts";
import { entriesOf } from "./machine/history.ts";
import type { HistoryEntry } from "./machine/history-entry.ts";
import { requireChange } from "./record.ts";

export function historyOf(record: RunRecord): HistoryEntry[] {
  requireChange(record);
  const history: HistoryEntry[] = [];
  for (const { event, at } of [...record.newestEvents()].reverse())
    history.push(...entriesOf(event as ChangeEvent, at, history));
  return history;
}
