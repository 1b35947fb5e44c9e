import { appendFileSync, mkdirSync } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Engine, Notice } from "../kernel/engine.ts";
import { errorCode, InputError } from "../kernel/errors.ts";
import type { Lazy } from "./cluster/router.ts";
import type { Home } from "./home.ts";
import type { Line, Narrator } from "./views/line.ts";
import { narrate } from "./views/narrate.ts";

const FOLLOW_POLL_MS = 150;
const CATCH_UP_MS = 1000;

const PAGE_BYTES = 64 * 1024;

const NEWLINE = 10;

export interface LogEntry extends Line {
  readonly at: number;
}

/** The entries between two places in a log. A log begins at 0, and `end` is the place after an entry. */
export interface LogPage {
  readonly start: number;
  readonly end: number;
  readonly entries: readonly (LogEntry & { readonly end: number })[];
}

type Listener = (run: string, entries: readonly LogEntry[]) => void;

/** Each run's story, with its agents' actions and its programs' output. The journal never reads it. */
export class RunLog {
  readonly #home: Home;
  readonly #engine: Engine;
  readonly #kinds: readonly Narrator[];
  readonly #keeperOf: (run: string) => Lazy | null;
  readonly #listeners = new Set<Listener>();

  /** `keeperOf` gives the cluster for a run that workers run. Its file here is then only a copy. */
  constructor(
    home: Home,
    engine: Engine,
    kinds: readonly Narrator[],
    keeperOf: (run: string) => Lazy | null,
  ) {
    this.#home = home;
    this.#engine = engine;
    this.#kinds = kinds;
    this.#keeperOf = keeperOf;
    engine.subscribe((notice) => this.#record(notice));
  }

  async catchUp(run: string): Promise<void> {
    const keeper = await this.#keeperOf(run)?.();
    await keeper?.catchUp(run, (notice) => this.#append(run, entriesOf(this.#kinds, notice)));
  }

  /** Hears what this process logs. */
  subscribe(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** With `follow`, it goes on for as long as some process runs the run. */
  async *read(run: string, follow: boolean): AsyncIterable<LogEntry> {
    const from = { byte: 0 };
    for (;;) {
      const [listing] = await this.#engine.list({ idPrefix: run });
      await this.catchUp(run);
      yield* this.#readOn(run, from);
      if (!follow || !listing?.ownerPid) return;
      await sleep(this.#keeperOf(run) ? CATCH_UP_MS : FOLLOW_POLL_MS);
    }
  }

  /** The page after a place, or before one, or else the last. It costs the same in a log of any size. */
  async page(
    run: string,
    { after, before }: { after?: number; before?: number },
  ): Promise<LogPage> {
    if (before === undefined) await this.catchUp(run);
    const file = await this.#open(run);
    try {
      const size = (await file?.stat())?.size ?? 0;
      const read = async (from: number, to: number): Promise<Buffer> => {
        const bytes = Buffer.alloc(to - from);
        await file?.read(bytes, 0, bytes.length, from);
        return bytes;
      };
      const place = after ?? before;
      if (place && (place > size || (await read(place - 1, place))[0] !== NEWLINE)) {
        const message = `That cursor is no place in the log of run ${run}. Read it again without one.`;
        throw new InputError("bad_cursor", message);
      }
      // A line may be longer than a page.
      for (let span = PAGE_BYTES; ; span *= 2) {
        const to = after === undefined ? (before ?? size) : Math.min(size, after + span);
        const from = after ?? Math.max(0, to - span);
        const bytes = await read(from, to);
        const cut = after === undefined && from > 0 ? bytes.indexOf(NEWLINE) + 1 : 0;
        const page = pageOf(bytes.subarray(cut), from + cut);
        if (page.end > page.start || (after === undefined ? from === 0 : to === size)) return page;
      }
    } finally {
      await file?.close();
    }
  }

  #open(run: string): Promise<FileHandle | null> {
    return open(this.#home.log(run)).catch((error: unknown) => {
      if (errorCode(error) !== "ENOENT") throw error;
      return null;
    });
  }

  async *#readOn(run: string, from: { byte: number }): AsyncIterable<LogEntry> {
    const file = await this.#open(run);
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
    const { run } = notice;
    const entries = entriesOf(this.#kinds, notice);
    if (entries.length === 0) return;
    if (!this.#keeperOf(run)) this.#append(run, entries);
    for (const listener of this.#listeners) listener(run, entries);
  }

  #append(run: string, entries: readonly LogEntry[]): void {
    const file = this.#home.log(run);
    try {
      appendInFolder(file, entries.map((it) => `${JSON.stringify(it)}\n`).join(""));
    } catch {
      // A run does not stop for its log. If the disk is full, its next commit says so.
    }
  }
}

function appendInFolder(file: string, text: string): void {
  try {
    appendFileSync(file, text);
  } catch (error) {
    if (errorCode(error) !== "ENOENT") throw error;
    mkdirSync(dirname(file), { recursive: true });
    appendFileSync(file, text);
  }
}

function entriesOf(kinds: readonly Narrator[], notice: Notice): LogEntry[] {
  const lines: Line[] =
    notice.type === "events"
      ? notice.events.flatMap((event) => narrate(kinds, event))
      : [{ kind: notice.type, step: null, text: notice.text }];
  return lines.map((line) => ({ at: notice.at, ...line }));
}

function pageOf(bytes: Buffer, start: number): LogPage {
  const entries: LogPage["entries"][number][] = [];
  let from = 0;
  for (let to = bytes.indexOf(NEWLINE); to >= 0; to = bytes.indexOf(NEWLINE, from)) {
    const [entry] = parseEntry(bytes.toString("utf8", from, to));
    from = to + 1;
    if (entry) entries.push({ ...entry, end: start + from });
  }
  return { start, end: start + from, entries };
}

/** A crash can leave half a line. */
function parseEntry(line: string): LogEntry[] {
  try {
    return line === "" ? [] : [JSON.parse(line) as LogEntry];
  } catch {
    return [];
  }
}
