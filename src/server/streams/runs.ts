import { createHash } from "node:crypto";
import type { App } from "../../app/app.ts";
import { briefOf } from "../../app/views/brief.ts";
import type { RunListing } from "../../kernel/engine.ts";
import type { Source } from "./sse.ts";
import { MARK_CHARS, type Trail } from "./trail.ts";

// Runs' events have no common order, and a list may lag. So a cursor is no time or number: it names
// how every run stood, and news is whatever stands otherwise.

const MAX_AGE_MS = 500;

const marks = new WeakMap<RunListing, string>();

function markOf(listing: RunListing): string {
  const known = marks.get(listing);
  if (known) return known;
  const { id, updatedAt, summary } = listing;
  const hash = createHash("sha256").update(JSON.stringify([id, updatedAt, summary]));
  const mark = hash.digest("base64url").slice(0, MARK_CHARS);
  marks.set(listing, mark);
  return mark;
}

/** With no cursor it begins now, with an empty message that gives one. */
export async function runsSource(
  app: App,
  trail: Trail,
  cursor: string | undefined,
): Promise<Source> {
  let heard = cursor === undefined ? null : await trail.recall(cursor);
  let isFirst = true;
  return async () => {
    const runs = await app.index.read(isFirst ? 0 : MAX_AGE_MS);
    isFirst = false;
    const before = heard;
    const news = before ? runs.filter((run) => !before.has(markOf(run))) : [];
    if (before && news.length === 0) return [];
    heard = new Set(runs.map(markOf));
    const data = { runs: news.map((run) => briefOf(app, run)) };
    return [{ type: "runs", cursor: await trail.record(heard), data }];
  };
}
