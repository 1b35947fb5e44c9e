import { appendFileSync, mkdirSync } from "node:fs";
import { open } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Engine, Notice } from "../kernel/engine.ts";
import { errorCode } from "../kernel/errors.ts";
import type { Home } from "./home.ts";
import { type Line, narrate } from "./views/narrate.ts";

const FOLLOW_POLL_MS = 150;

export interface LogEntry extends Line {
  readonly at: number;
}

/** Each run's story, with its agents' actions and its programs' output. The journal never reads it. */
export class RunLog {
  readonly #home: Home;
  readonly #engine: Engine;
  readonly #listeners = new Set<(run: string, entry: LogEntry) => void>();

  constructor(home: Home, engine: Engine) {
    this.#home = home;
    this.#engine = engine;
    engine.subscribe((notice) => this.#record(notice));
  }

  /** Hears what this process logs. */
  subscribe(listener: (run: string, entry: LogEntry) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** With `follow`, it goes on for as long as some process runs the run. */
  async *read(run: string, follow: boolean): AsyncIterable<LogEntry> {
    const from = { byte: 0 };
    for (;;) {
      const [listing] = await this.#engine.list({ idPrefix: run });
      yield* this.#readOn(run, from);
      if (!follow || !listing?.ownerPid) return;
      await sleep(FOLLOW_POLL_MS);
    }
  }

  async *#readOn(run: string, from: { byte: number }): AsyncIterable<LogEntry> {
    const file = await open(this.#home.log(run)).catch((error: unknown) => {
      if (errorCode(error) !== "ENOENT") throw error;
    });
    if (!file) return;
    let rest = Buffer.alloc(0);
    for await (const chunk of file.createReadStream({ start: from.byte })) {
      const bytes = Buffer.concat([rest, chunk as Buffer]);
      const whole = bytes.lastIndexOf("\n") + 1;
      rest = bytes.subarray(whole);
      from.byte += whole;
      yield* bytes.toString("utf8", 0, whole).split("\n").flatMap(parseEntry);
    }
  }

  #record(notice: Notice): void {
    const { run, at } = notice;
    const lines: Line[] =
      notice.type === "events"
        ? notice.events.flatMap(narrate)
        : [{ kind: notice.type, step: null, text: notice.text }];
    if (lines.length === 0) return;
    const entries = lines.map((line) => ({ at, ...line }));
    try {
      mkdirSync(this.#home.runDir(run), { recursive: true });
      appendFileSync(this.#home.log(run), entries.map((it) => `${JSON.stringify(it)}\n`).join(""));
    } catch {
      // A run does not stop for its log. If the disk is full, its next commit says so.
    }
    for (const entry of entries) for (const listener of this.#listeners) listener(run, entry);
  }
}

/** A crash can leave half a line. */
function parseEntry(line: string): LogEntry[] {
  try {
    return line === "" ? [] : [JSON.parse(line) as LogEntry];
  } catch {
    return [];
  }
}
