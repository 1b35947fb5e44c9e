import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Database } from "../../src/runtime/database.ts";
import { RunTable, toListing } from "../../src/runtime/run-table.ts";

// Someone who keeps at each run with Drover's own commands, most of which are to be killed. What
// Drover says of a run only tells them what to type next.

const PATIENCE = 40;
const ADOPTION_MS = 8000;

function patientUser(s, random, { rested, afterKill }) {
  const user = { kills: 0, told: {}, rested };

  user.command = async (...args) => {
    const { child, done } = s.start([...args, "--json"]);
    const killer = random() < 0.7 && setTimeout(() => child.kill("SIGKILL"), 150 + random() * 2500);
    const ended = await done.catch(() => ({ signal: "SIGKILL" }));
    clearTimeout(killer);
    user.kills += Number(ended.signal === "SIGKILL");
    const reason = ended.json?.error ?? ended.json?.reason;
    if (reason) user.told[reason.code] = (user.told[reason.code] ?? 0) + 1;
    return ended;
  };

  /** Gives the commands that `next` names, until it names none. */
  user.persist = async (id, next) => {
    let [run, ended] = [];
    for (let tries = 0; tries < PATIENCE; tries++) {
      run = await rested(id);
      const args = next(run);
      if (!args) return run;
      ended = await user.command(...args);
      await (ended.signal ? afterKill?.(id) : sleep(200));
    }
    const why = [run.status, run.reason, run.change?.notMerged, ended.json?.error];
    throw new Error(`Run ${id} is stuck: ${JSON.stringify(why)}`);
  };
  return user;
}

export function localUser(s, random) {
  const database = new Database(join(s.home, "journal.db"));
  const runs = new RunTable(database);
  const listing = (id) => toListing(runs.get(id));
  const adoptionsMs = [];

  async function rested(id) {
    while (listing(id).ownerPid !== null) await sleep(100);
    return listing(id).summary;
  }

  async function afterKill(id) {
    const { summary, updatedAt } = listing(id);
    if (summary.reason?.code !== "interrupted" || random() >= 0.3) return;
    const began = Date.now();
    const hasMoved = () => listing(id).updatedAt !== updatedAt;
    while (!hasMoved() && Date.now() - began < ADOPTION_MS) await sleep(50);
    if (hasMoved()) adoptionsMs.push(Date.now() - began);
  }

  const user = patientUser(s, random, { rested, afterKill });
  return Object.assign(user, {
    adoptionsMs,
    look: (id) => listing(id).summary,
    openQueue: () => runs.list({ kind: "queue" })[0]?.id,
    /** Repeats a command that starts a run, until a run is stored that has the unique word. */
    async begin(word, args) {
      const sql = `SELECT id FROM runs JOIN events ON place = num << 32 | 1
        WHERE instr(body || summary, ?) AND parent IS NULL AND kind <> 'queue' ORDER BY num`;
      for (let tries = 0; tries < PATIENCE; tries++) {
        await user.command(...args);
        const found = database.get(sql, word);
        if (found) return found.id;
      }
      throw new Error(`${args.join(" ")} never began`);
    },
  });
}

export function temporalUser(s, random) {
  /** A run goes on without its command, so there is nothing to do until it stops. */
  async function rested(id) {
    const deadline = Date.now() + 600_000;
    while (Date.now() < deadline) {
      const run = await s.run("show", id);
      if (run.status && run.status !== "running") return run;
      await sleep(4000);
    }
    throw new Error(`Run ${id} never stops`);
  }

  const user = patientUser(s, random, { rested });
  const known = new Set();
  const begun = (id) => known.add(id) && id;
  /** A list can lag, so the command is killed only once its run is listed. */
  user.begin = async (_word, args) => {
    for (let tries = 0; tries < PATIENCE; tries++) {
      const { child, done } = s.start([...args, "--json"]);
      while (child.exitCode === null) {
        await sleep(2000);
        const { runs = [] } = await s.run("ls", "--all");
        const found = runs.find(({ id }) => !known.has(id));
        if (!found) continue;
        user.kills += Number(child.kill("SIGKILL"));
        return begun(found.id);
      }
      const { json } = await done;
      if (json.id) return begun(json.id);
    }
    throw new Error(`${args.join(" ")} never began`);
  };
  return user;
}
