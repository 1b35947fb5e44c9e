import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { readText, writeDurably } from "../../adapters/files/durable.ts";
import type { Store } from "../../adapters/files/store.ts";
import type { Notice } from "../../kernel/engine.ts";
import type { Backend } from "../../runtime/cluster/contract.ts";
import { lastSeq, type Stories } from "../../runtime/cluster/stories.ts";
import type { App } from "../app.ts";

// What agents and programs say never enters a history. Workers write it to the store in parts.

const FLUSH_MS = 1000;

/** A part can arrive this long after a later one, from a slow write or a clock that is behind. */
const LATE_MS = 60_000;

const nameAt = (at: number): string => String(Math.max(0, at)).padStart(15, "0");

/** The names of the latest parts that have been read. */
type Seen = readonly string[];

export class LogUploader {
  readonly #store: Store;
  readonly #unwritten = new Map<string, Notice[]>();

  constructor(store: Store) {
    this.#store = store;
  }

  add(notice: Notice): void {
    const { run } = notice;
    if (this.#unwritten.get(run)?.push(notice)) return;
    this.#unwritten.set(run, [notice]);
    setTimeout(() => this.flush(run), FLUSH_MS).unref();
  }

  async flush(run: string): Promise<void> {
    const notices = this.#unwritten.get(run);
    if (!this.#unwritten.delete(run)) return;
    const key = `logs/${run}/${nameAt(Date.now())}-${randomUUID().slice(0, 8)}`;
    // A run does not stop for its log. If the store is away, its next hand-over says so.
    await this.#store.write(key, Buffer.from(JSON.stringify(notices))).catch(() => {});
  }
}

async function readOn(
  store: Store,
  run: string,
  seen: Seen,
): Promise<{ notices: Notice[]; seen: Seen }> {
  const horizon = (names: Seen): string =>
    nameAt(Number.parseInt(names.at(-1) ?? "0", 10) - LATE_MS);
  const names = await store.names(`logs/${run}`, horizon(seen));
  const notices: Notice[] = [];
  for (const name of names.filter((it) => !seen.includes(it)))
    notices.push(...JSON.parse(String((await store.read(`logs/${run}/${name}`)) ?? "[]")));
  const all = [...new Set([...seen, ...names])].sort();
  return { notices, seen: all.filter((name) => name > horizon(all)) };
}

/** Each call of the result gives what is new. */
export function saidSince(store: Store, run: string, since: number): () => Promise<Notice[]> {
  let seen: Seen = [nameAt(since)];
  return async () => {
    const read = await readOn(store, run, seen);
    seen = read.seen;
    return read.notices.filter(({ at }) => at >= since);
  };
}

/** Brings this machine's log of a run up to date, from the run's events and from what was said. */
export function catchUp(
  { app, backend, store, stories }: { app: App; backend: Backend; store: Store; stories: Stories },
  run: string,
  write: (notice: Notice) => void,
): Promise<void> {
  return app.exclusively(`log:${run}`, async () => {
    const reading = await backend.read(run);
    if (!reading) return;
    const { card, story, posted } = reading;
    const file = join(app.home.runDir(run), "log-place.json");
    const was = (await readText(file)) ?? '{"seq":0,"seen":[]}';
    const place = JSON.parse(was) as { seq: number; seen: Seen };
    const { notices, seen } = await readOn(store, run, place.seen);
    const told = (await stories.events(card, story, place.seq)).map(
      ({ at, event }): Notice => ({
        type: "events",
        run,
        at,
        events: [event],
        summary: posted.summary,
      }),
    );
    for (const notice of [...told, ...notices].sort((a, b) => a.at - b.at)) write(notice);
    const now = JSON.stringify({ seq: Math.max(place.seq, lastSeq(story)), seen });
    if (now !== was) await writeDurably(file, now);
  });
}
