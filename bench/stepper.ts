import { statSync } from "node:fs";
import type { Machine } from "../src/kernel/machine.ts";
import { Database } from "../src/runtime/database.ts";
import { Host } from "../src/runtime/host.ts";
import { openDatabase } from "../src/runtime/migrations.ts";
import { payload, report } from "./stepping.ts";

// One measurement, in a process of its own: `stepper <bare|host|resume> <database> <steps> [runs]`.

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

const [way, path = "", ...sizes] = process.argv.slice(2);
const [count = 0, runs = 1] = sizes.map(Number);

function sizeOf(database: Database): number {
  database.close();
  return statSync(path).size;
}

/** The least that a durable step can do: insert an event and update its run, in one commit. */
async function bare(): Promise<void> {
  const database = new Database(path);
  database.useWriteAheadLog();
  database.exec(`CREATE TABLE events (seq INTEGER PRIMARY KEY, body TEXT);
                 CREATE TABLE runs (num INTEGER PRIMARY KEY, seq INTEGER);
                 INSERT INTO runs VALUES (1, 0)`);
  const work = async (): Promise<void> => {
    for (let seq = 1; seq <= count; seq++) {
      database.transaction(() => {
        database.run("INSERT INTO events VALUES (?, ?)", seq, payload());
        database.run("UPDATE runs SET seq = ? WHERE num = 1", seq);
      });
    }
  };
  await report(count, work, async () => ({ bytes: sizeOf(database) }));
}

async function hosted(): Promise<void> {
  const database = openDatabase(path);
  const work = { perform: async (): Promise<string> => payload() };
  const handler = async (): Promise<typeof work> => work;
  const host = new Host({ database, build: "bench", machines: [counter], handler });
  // The run has taken its steps, so this is all that a new process does before a next one.
  if (way === "resume") return host.drive("run-0");
  const ids = Array.from({ length: runs }, (_, index) => `run-${index}`);
  for (const id of ids) await host.start({ id, kind: counter.kind, params: count });
  const leastDone = async (): Promise<number> =>
    Math.min(...(await host.list()).map(({ summary }) => Number(summary.done)));
  let atFirstEnd: Promise<number> | undefined;
  const drive = async (id: string): Promise<void> => {
    await host.drive(id);
    atFirstEnd ??= leastDone();
  };
  await report(
    count * runs,
    () => Promise.all(ids.map(drive)),
    async () => {
      if ((await leastDone()) !== count) throw new Error("a run did not finish");
      return { slowest: Number(await atFirstEnd) / count, bytes: sizeOf(database) };
    },
  );
}

await (way === "bare" ? bare() : hosted());
