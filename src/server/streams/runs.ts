import { createHash } from "node:crypto";
import { isVolatile, LIST_LAG_MS } from "../../app/run-index.ts";
import { briefOf } from "../../app/views/brief.ts";
import type { RunListing } from "../../kernel/engine.ts";
import type { Desk } from "../operation.ts";
import { badCursor, type Source } from "./sse.ts";

// Runs' events have no common order, and a list may lag. So a cursor is a time before which all has
// been sent, and a mark for each run that was sent but could still be mistaken for news.

const MAX_AGE_MS = 500;
const MARK_CHARS = 8;

/** A cursor must fit in a header. Past this, a client that connects again hears some runs twice. */
const MOST_MARKS = 800;

const CURSOR = /^(\d{1,15})\.((?:[\w-]{8})*)$/;

const marks = new WeakMap<RunListing, string>();

function markOf(listing: RunListing): string {
  const { id, updatedAt, summary } = listing;
  const mark =
    marks.get(listing) ??
    createHash("sha256")
      .update(JSON.stringify([id, updatedAt, summary]))
      .digest("base64url")
      .slice(0, MARK_CHARS);
  marks.set(listing, mark);
  return mark;
}

function readCursor(cursor: string): { since: number; sent: Set<string> } {
  const [, since, sent] = CURSOR.exec(cursor) ?? [];
  if (since === undefined || Number(since) > Date.now()) throw badCursor();
  return { since: Number(since), sent: new Set(sent?.match(/.{8}/g)) };
}

/** With no cursor it begins now, with an empty message that gives one. */
export function runsSource({ app, index }: Desk, cursor: string | undefined): Source {
  let place = cursor === undefined ? null : readCursor(cursor);
  let isFirst = true;
  return async () => {
    const { runs, at } = await index.read(isFirst ? 0 : MAX_AGE_MS);
    isFirst = false;
    const unsettled = (since: number): RunListing[] =>
      runs.filter((run) => run.updatedAt >= since || isVolatile(run));
    const before = place;
    const news = before && unsettled(before.since).filter((run) => !before.sent.has(markOf(run)));
    const since = Math.max(before?.since ?? 0, at - LIST_LAG_MS);
    place = { since, sent: new Set(unsettled(since).map(markOf)) };
    if (news?.length === 0) return [];
    const data = { runs: (news ?? []).map((run) => briefOf(app.home, run)) };
    const sent = [...place.sent].slice(0, MOST_MARKS).join("");
    return [{ type: "runs", cursor: `${since}.${sent}`, data }];
  };
}
