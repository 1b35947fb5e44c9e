import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Machine } from "../src/kernel/machine.ts";
import { Database } from "../src/runtime/database.ts";
import { Host } from "../src/runtime/host.ts";
import { openDatabase } from "../src/runtime/migrations.ts";

// One measurement, in a process of its own: `steps <bare|host> <count>` prints a `Measured`.

export interface Measured {
  readonly stepsPerSecond: number;
  readonly bytesPerStep: number;
  readonly peakMb: number;
}

interface Counted {
  readonly type: "counted";
  readonly payload: unknown;
}

/** Owes one effect at a time, so each result is on disk before the next effect starts. */
const counter: Machine<{ done: number; goal: number }, Counted, number> = {
  kind: "counter",
  format: 1,
  events: { counted: true },
  begin: (goal) => ({ done: 0, goal }),
  decide: (_, input) =>
    input.type === "result" ? [{ type: "counted", payload: input.value }] : [],
  evolve: ({ done, goal }) => ({ done: done + 1, goal }),
  owed: ({ done, goal }) =>
    done < goal ? [{ key: `step-${done}`, kind: "work", spec: null }] : [],
  ending: ({ done, goal }) => (done < goal ? null : { status: "succeeded", reason: null }),
  outline: ({ done }) => ({ title: "Counting", repo: null, done }),
};

const payload = (): string => randomBytes(100).toString("hex");

/** Each prepares a database, and returns the part that is timed. */
const WAYS: Record<string, (path: string, count: number) => Promise<() => Promise<Database>>> = {
  /** The least that a durable step can do: insert an event and update its run, in one commit. */
  async bare(path, count) {
    const database = new Database(path);
    database.useWriteAheadLog();
    database.exec(`CREATE TABLE events (seq INTEGER PRIMARY KEY, body TEXT);
                   CREATE TABLE runs (num INTEGER PRIMARY KEY, seq INTEGER);
                   INSERT INTO runs VALUES (1, 0)`);
    return async () => {
      for (let seq = 1; seq <= count; seq++) {
        database.transaction(() => {
          database.run("INSERT INTO events VALUES (?, ?)", seq, payload());
          database.run("UPDATE runs SET seq = ? WHERE num = 1", seq);
        });
      }
      return database;
    };
  },

  async host(path, count) {
    const database = openDatabase(path);
    const work = { perform: async (): Promise<string> => payload() };
    const host = new Host({
      database,
      build: "bench",
      machines: [counter],
      performer: async () => work,
    });
    await host.start({ id: "run", kind: counter.kind, params: count });
    return async () => {
      await host.drive("run");
      const [listed] = await host.list();
      if (listed?.summary.done !== count) throw new Error("the run did not finish");
      return database;
    };
  },
};

const [way = "", size] = process.argv.slice(2);
const count = Number(size);
const dir = mkdtempSync(join(tmpdir(), "drover-bench-"));
const path = join(dir, "journal.db");
const timed = await WAYS[way]?.(path, count);
if (!timed) throw new Error(`no way named ${way}`);
const began = performance.now();
const database = await timed();
const seconds = (performance.now() - began) / 1000;
database.close();
const measured: Measured = {
  stepsPerSecond: count / seconds,
  bytesPerStep: statSync(path).size / count,
  peakMb: process.resourceUsage().maxRSS / 1024,
};
rmSync(dir, { recursive: true });
console.log(JSON.stringify(measured));
