import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Database } from "../../src/runtime/database.ts";
import { RunTable, toListing } from "../../src/runtime/run-table.ts";

const PATIENCE = 30;
const ADOPTION_MS = 8000;

/** Someone who keeps at each run with Drover's own commands, most of which are to be killed. */
export function patientUser(s, random) {
  const runs = new RunTable(new Database(join(s.home, "journal.db")));
  const told = {};
  const user = { kills: 0, adoptionsMs: [], told };
  const look = (id) => toListing(runs.get(id));

  async function command(...args) {
    const { child, done } = s.start([...args, "--json"]);
    const killer = random() < 0.7 && setTimeout(() => child.kill("SIGKILL"), 150 + random() * 2500);
    const ended = await done.catch(() => ({ signal: "SIGKILL" }));
    clearTimeout(killer);
    user.kills += Number(ended.signal === "SIGKILL");
    const reason = ended.json?.error ?? ended.json?.reason;
    if (reason) told[reason.code] = (told[reason.code] ?? 0) + 1;
    return ended;
  }

  async function letOperatorAdopt(id) {
    const began = Date.now();
    const { updatedAt } = look(id);
    while (look(id).updatedAt === updatedAt && Date.now() - began < ADOPTION_MS) await sleep(50);
    if (look(id).updatedAt !== updatedAt) user.adoptionsMs.push(Date.now() - began);
  }

  /** Gives the commands that `next` names, until it names none. */
  user.persist = async (id, next) => {
    for (let tries = 0; tries < PATIENCE; tries++) {
      while (look(id).ownerPid !== null) await sleep(100);
      const args = next(look(id).summary);
      if (!args) return;
      const { signal } = await command(...args);
      if (!signal) await sleep(200);
      else if (look(id).summary.reason?.code === "interrupted" && random() < 0.3)
        await letOperatorAdopt(id);
    }
    throw new Error(`Run ${id} is stuck: ${JSON.stringify(look(id).summary.reason)}`);
  };

  /** Repeats a command that starts a run, until a run is stored that has the unique word. */
  user.begin = async (word, args) => {
    const sql =
      "SELECT id FROM runs JOIN events ON place = num << 32 | 1 WHERE instr(body || summary, ?)";
    const database = new Database(join(s.home, "journal.db"));
    for (let tries = 0; tries < PATIENCE; tries++) {
      await command(...args);
      const found = database.get(`${sql} AND parent IS NULL AND kind <> 'queue'`, word);
      if (found) return database.close() ?? found.id;
    }
    throw new Error(`${args.join(" ")} never began`);
  };

  user.look = look;
  user.openQueue = () => runs.list({ kind: "queue" })[0]?.id;
  return user;
}
