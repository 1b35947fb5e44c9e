import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { loadavg } from "node:os";
import { join } from "node:path";
import type { App } from "../src/app/app.ts";
import { openCluster } from "../src/app/cluster/open.ts";
import { openApp } from "../src/app/open.ts";
import { KINDS } from "../src/features/all.ts";
import { load } from "../src/features/workflow/load.ts";
import { startWorkflow } from "../src/features/workflow/start.ts";
import { DROVER, ratio, Sandpit, table } from "./measure.ts";
import { startTemporal, TEMPORAL, type TemporalServer } from "./temporal-server.ts";

const RUNS = 16;
const SLOTS = 4;
const TURNS = 3;
const SLEEP_S = 10;

/** The line for agents' places, as it would be with 1,000 of them on 40 workers. */
const LINE = { owners: 40, tickets: 25, rounds: 10 };

const STEPS = Array.from({ length: TURNS }, (_, n) => `turn${n}`);

const GRAPH = `digraph Sleep { goal="Sleep" start [shape=Mdiamond] exit [shape=Msquare]
${STEPS.map((step) => `${step} [prompt="Sleep."]`).join(" ")} start -> ${STEPS.join(" -> ")} -> exit }`;

/** The same runs on 1, 2 and 4 workers that share no folder but the store's, and what a turn costs. */
export async function workers(): Promise<void> {
  const busy = loadavg()[0]?.toFixed(1);
  const server = await startTemporal(new Sandpit().dir);
  if (!server) throw new Error("This needs micromamba, to install Temporal's server.");
  try {
    const trials = [];
    for (const count of [1, 2, 4]) trials.push(await trial(server, count));
    const [first, , last] = trials as [Trial, Trial, Trial];
    console.log(`${RUNS} runs of ${TURNS} turns of ${SLEEP_S} s, at a load of ${busy} before.\n`);
    table(
      ["Workers", "Seconds", "Turns a minute", "÷ one worker", "÷ what the slots allow"],
      trials.map(({ count, seconds }) => [
        count,
        seconds,
        (60 * RUNS * TURNS) / seconds,
        ratio(first.seconds, seconds),
        ratio((RUNS * TURNS * SLEEP_S) / (count * SLOTS), seconds),
      ]),
    );
    table(["Cost", "Figure"], Object.entries(last.costs));
  } finally {
    await server.stop();
  }
}

interface Trial {
  readonly count: number;
  readonly seconds: number;
  readonly costs: Record<string, number>;
}

async function trial(server: TemporalServer, count: number): Promise<Trial> {
  const pit = new Sandpit();
  pit.sh("git clone -q --bare . ../remote.git && git remote add origin ../remote.git");
  const config = {
    agent: { session: "sleeper", max_concurrent: RUNS },
    providers: { sleeper: { command: ["sh", "-c", `sleep ${SLEEP_S}; echo Slept.`] } },
    engine: "temporal",
    temporal: { address: server.address, task_queue: `bench-${count}` },
  };
  pit.write("home/config.yaml", JSON.stringify(config));
  const children = await Promise.all(Array.from({ length: count }, () => startWorker(pit)));
  const app = openApp({ kinds: KINDS, cwd: pit.repo, env: pit.env });
  try {
    const loaded = await load(app, pit.write("sleep.dot", GRAPH), {});
    const ids: string[] = [];
    while (ids.length < RUNS) ids.push(await startWorkflow(app, loaded, {}));

    const pids = children.map(({ pid = 0 }) => pid);
    const before = { at: performance.now(), server: cpuMs([server.pid]), workers: cpuMs(pids) };
    await Promise.all(ids.map((id) => app.engine.drive(id)));
    const seconds = (performance.now() - before.at) / 1000;
    const turns = RUNS * TURNS;
    const spent = { server: cpuMs([server.pid]), workers: cpuMs(pids) };
    for (const id of ids) {
      const { status, reason } = (await app.engine.view(id)).summary;
      if (status !== "succeeded") throw new Error(`Run ${id} is ${status}: ${reason?.message}`);
    }
    if (count < 4) return { count, seconds, costs: {} };
    const history = historyOf(pit, server, `bench-${count}/run/${ids[0]}`);
    const costs = {
      "Worker's CPU a turn, with git, ms": (spent.workers - before.workers) / turns,
      "Server's CPU a turn, ms": (spent.server - before.server) / turns,
      "History events a turn": history.events / TURNS,
      "History a turn, kB": history.bytes / TURNS / 1000,
      "One worker's memory, MB": residentMb(pids[0] ?? 0),
      "Claims a second on one resource": await claimsPerSecond(app),
    };
    return { count, seconds, costs };
  } finally {
    app.engine.close();
    await Promise.all(children.map((child) => child.kill("SIGKILL") && once(child, "exit")));
  }
}

async function startWorker({ dir, env }: Sandpit): Promise<ChildProcess> {
  const args = [DROVER, "worker", "--json", "--slots", String(SLOTS)];
  const child = spawn(process.execPath, args, {
    cwd: dir,
    env,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [said] = await once(child.stdout, "data");
  if (String(said).includes('"error"')) throw new Error(String(said));
  return child;
}

async function claimsPerSecond(app: App): Promise<number> {
  const backend = (await openCluster(app, app.home))?.backend;
  const capacity = LINE.owners * LINE.tickets;
  const began = performance.now();
  // Temporal lets a workflow have ten updates in flight.
  for (let claim = 0; claim < LINE.owners * LINE.rounds; claim += 8) {
    const claims = Array.from({ length: 8 }, (_, n) => {
      const owner = `owner-${(claim + n) % LINE.owners}`;
      const ids = Array.from({ length: LINE.tickets }, (_, it) => `${owner}-${it}`);
      const tickets = ids.map((id) => ({ id, capacity }));
      return backend?.claim("bench", { owner, serial: claim, tickets, leaseMs: 60_000 });
    });
    await Promise.all(claims);
  }
  const seconds = (performance.now() - began) / 1000;
  await backend?.close();
  return (LINE.owners * LINE.rounds) / seconds;
}

function historyOf(
  { dir }: Sandpit,
  { address }: TemporalServer,
  workflow: string,
): { events: number; bytes: number } {
  const args = ["workflow", "describe", "-w", workflow, "--address", address, "--output", "json"];
  const env = { HOME: dir, TEMPORAL_VERSION_CHECK_DISABLED: "1" };
  const { workflowExecutionInfo: info } = JSON.parse(String(execFileSync(TEMPORAL, args, { env })));
  return { events: Number(info.historyLength), bytes: Number(info.historySizeBytes) };
}

/** These two read /proc, so they need Linux. With the children that each has waited for. */
function cpuMs(pids: readonly number[]): number {
  const ticks = pids.flatMap((pid) =>
    readFileSync(join("/proc", String(pid), "stat"), "latin1")
      .split(") ")[1]
      ?.split(" ")
      .slice(11, 15),
  );
  return 10 * ticks.reduce((sum, it) => sum + Number(it), 0);
}

function residentMb(pid: number): number {
  return Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "latin1"))?.[1]) / 1000;
}
