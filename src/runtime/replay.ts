import { COMMON_EVENTS } from "../kernel/common-events.ts";
import type { StoredEvent } from "../kernel/engine.ts";
import { DroverError, errorMessage } from "../kernel/errors.ts";
import type { Event, Machine } from "../kernel/machine.ts";
import { beginRun, evolveRun, RUN_EVENTS, type Run, type RunStarted } from "../kernel/run.ts";
import type { Database } from "./database.ts";
import type { RunRow } from "./run-table.ts";

const PAGE = 500;

interface EventRow {
  readonly seq: number;
  readonly at: number;
  readonly format: number;
  readonly body: string;
}

/** Reads one run back from the journal, as far as `row.seq`. It never writes. */
export class Replay {
  readonly #database: Database;
  readonly #machine: Machine;
  readonly #row: RunRow;

  constructor(database: Database, machine: Machine, row: RunRow) {
    this.#database = database;
    this.#machine = machine;
    this.#row = row;
  }

  /** A snapshot is a cache of one build's state, so any other build folds the events afresh. */
  state(build: string, known?: { seq: number; run: Run }): Run {
    let { seq, run } = known ?? this.#snapshot(build) ?? { seq: 1, run: this.#begin() };
    for (; seq < this.#row.seq; seq += PAGE) {
      for (const stored of this.#read(seq + 1, Math.min(seq + PAGE, this.#row.seq))) {
        run = this.#guard(stored.seq, () => evolveRun(this.#machine, run, stored.event));
      }
    }
    return run;
  }

  started(): RunStarted {
    const first = this.#read(1, 1)[0]?.event;
    if (first?.type !== "run.started") throw this.#damaged("it has no start");
    return first as RunStarted;
  }

  *newestEvents(): Iterable<StoredEvent> {
    for (let last = this.#row.seq; last > 0; last -= PAGE) {
      yield* this.#read(Math.max(1, last - PAGE + 1), last).reverse();
    }
  }

  #begin(): Run {
    const started = this.started();
    return this.#guard(1, () => beginRun(this.#machine, started));
  }

  #snapshot(build: string): { seq: number; run: Run } | null {
    const row = this.#database.get<{ seq: number; state: string }>(
      "SELECT seq, state FROM snapshots WHERE run = ? AND build = ? AND seq <= ?",
      this.#row.num,
      build,
      this.#row.seq,
    );
    if (!row) return null;
    try {
      const run = JSON.parse(row.state) as Run;
      return run.id === this.#row.id ? { seq: row.seq, run } : null;
    } catch {
      return null;
    }
  }

  #read(first: number, last: number): StoredEvent[] {
    const rows = this.#database.all<EventRow>(
      `SELECT place & 0xffffffff AS seq, at, format, body FROM events
       WHERE place BETWEEN ?1 << 32 | ?2 AND ?1 << 32 | ?3 ORDER BY place`,
      this.#row.num,
      first,
      last,
    );
    if (rows.length !== last - first + 1) throw this.#damaged("some of its events are missing");
    return rows.map((row) => ({ seq: row.seq, at: row.at, event: this.#parse(row) }));
  }

  #parse({ seq, format, body }: EventRow): Event {
    const machine = this.#machine;
    const { id } = this.#row;
    return currentEvent(machine, id, format, (upgrade) =>
      this.#guard(seq, () => {
        const stored = JSON.parse(body) as Event;
        if (typeof stored.type !== "string") throw new Error("it has no type");
        return upgrade(stored);
      }),
    );
  }

  #guard<T>(seq: number, work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw this.#damaged(`event ${seq} cannot be read: ${errorMessage(error)}`);
    }
  }

  #damaged(how: string): DroverError {
    const { id } = this.#row;
    return new DroverError(
      "run_damaged",
      `Run ${id} is damaged in the journal (${how}). Other runs are not affected, and its code is safe in its repository: see \`git for-each-ref refs/drover/${id}\`.`,
    );
  }
}

/** Reads a stored event in this build's shape, and refuses one from a later build. */
export function currentEvent(
  machine: Machine,
  run: string,
  format: number,
  read: (upgrade: (stored: Event) => Event) => Event,
): Event {
  if (format > machine.format) throw tooNew(run, `format ${format}`);
  const event = read((stored) =>
    format < machine.format && machine.upgrade ? machine.upgrade(stored, format) : stored,
  );
  const known = [machine.events, RUN_EVENTS, COMMON_EVENTS];
  if (known.some((types) => Object.hasOwn(types, event.type))) return event;
  throw tooNew(run, `the event "${event.type}"`);
}

export function machineFor(
  machines: readonly Machine[],
  { id, kind }: { id: string; kind: string },
): Machine {
  const machine = machines.find((candidate) => candidate.kind === kind);
  if (!machine) throw tooNew(id, `the kind "${kind}"`);
  return machine;
}

function tooNew(id: string, what: string): DroverError {
  const message = `Run ${id} uses ${what}, which this Drover does not know. Upgrade Drover. Nothing was changed.`;
  return new DroverError("run_too_new", message);
}
