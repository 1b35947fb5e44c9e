import type { App } from "../../app/app.ts";
import { dated, lastSeq } from "../../app/views/log.ts";
import { narrate } from "../../app/views/narrate.ts";
import type { RunRecord, StoredEvent } from "../../kernel/engine.ts";
import { badCursor, type Sent, type Source } from "./sse.ts";

// A cursor is the last event's number and the place in the log. Both are stored, so it outlasts the server.

const EVENTS_AT_ONCE = 500;

const iso = (ms: number): string => new Date(ms).toISOString();

function eventsAfter(record: RunRecord, seq: number): StoredEvent[] {
  const events: StoredEvent[] = [];
  for (const stored of record.newestEvents()) {
    if (stored.seq <= seq) break;
    events.push(stored);
  }
  return events.reverse();
}

export async function runSource(app: App, id: string, cursor = "0.0"): Promise<Source> {
  if (!/^\d{1,15}\.\d{1,15}$/.test(cursor)) throw badCursor();
  let [seq = 0, place = 0] = cursor.split(".").map(Number);
  if (seq > lastSeq(await app.engine.view(id))) throw badCursor();
  let unsent: StoredEvent[] = [];
  return async () => {
    if (unsent.length === 0) unsent = eventsAfter(await app.engine.view(id), seq);
    const page = await app.log.page(id, { after: place });
    const messages: Sent[] = [];
    for (const { event, at, seq: next } of unsent.splice(0, EVENTS_AT_ONCE)) {
      seq = next;
      const data = { seq, at: iso(at), type: event.type, lines: narrate(app.kinds, event) };
      messages.push({ type: "event", cursor: `${seq}.${place}`, data });
    }
    for (const entry of page.entries)
      messages.push({ type: "log", cursor: `${seq}.${entry.end}`, data: dated(entry) });
    place = page.end;
    return messages;
  };
}
