import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { machinesOf } from "../../src/app/kinds.ts";
import { KINDS } from "../../src/features/all.ts";
import { withTmux } from "../real/with-tmux.ts";
import { startGitHub } from "../support/github.ts";
import { expectSoundJournal, processesWith } from "../support/invariants.ts";
import { lines } from "../support/scratch.ts";
import { seeded } from "../support/simulation.ts";
import { harmTo, leftAfterCleaning, mergesIn } from "./aftermath.ts";
import { editsOf, misplaced } from "./edits.ts";
import { client, laptop } from "./machines.ts";
import { startFleet } from "./panes.ts";
import { tableOf } from "./table.ts";
import { localUser, temporalUser } from "./user.ts";
import { startWeather } from "./weather.ts";
import { kindsOfWork } from "./work.ts";
import { startWorkers } from "./workers.ts";

// `npm run soak` runs this in a mount namespace, where it can have a small disk of its own.

const RUNS = Number(process.env.SOAK_RUNS ?? 200);
const MINUTES = Number(process.env.SOAK_MINUTES ?? Infinity);
const SEED = Number(process.env.SOAK_SEED ?? 1);

/** Each seat does all its kinds once, and then any. Only one queue is open at a time. */
const SEATS = [
  ["goal", "queue", "light"],
  ["conflict", "full", "job"],
  ["attempts", "workflow", "loop", "light"],
];
const ON_TEMPORAL = ["light", "workflow", "attempts", "conflict"];

const PLURALS = {
  ...{ light: "light changes", full: "full changes", attempts: "changes with two attempts" },
  ...{ conflict: "pairs of changes that conflict", queue: "queues of three", goal: "goals" },
  ...{ workflow: "workflows", loop: "loops", job: "jobs" },
};

function usageOf(pid) {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  const megabytes = Math.round(/VmRSS:\s+(\d+)/.exec(status)[1] / 1024);
  return { megabytes, handles: readdirSync(`/proc/${pid}/fd`).length };
}

test("mixed runs lose nothing and do nothing twice", {
  timeout: 4 * 3_600_000,
}, async (context) => {
  const { next: random, pick } = seeded(SEED);
  const hub = await startGitHub();
  const machines = [await laptop(hub), await client(hub)];
  const [here, away] = machines;
  const repos = machines.flatMap((it) => it.repos);
  const logged = (name) => machines.flatMap(({ s }) => lines(join(s.dir, name)));
  here.user = localUser(here.s, random);
  away.user = temporalUser(away.s, random);

  const began = Date.now();
  const operator = here.s.start(["operator", "start"]);
  const tmux = withTmux(context, here.s);
  const fleet = startFleet(here.s, tmux, here.user, random);
  const endWorkers = startWorkers(away.s, random);
  const endWeather = startWeather({ machines, hub, disk: here.disk, random });

  const [places, kinds, stuck, usage] = [{}, {}, [], []];
  const wantsMore = () =>
    Object.keys(places).length + stuck.length < RUNS && Date.now() < began + MINUTES * 60_000;
  let begun = 0;
  async function sit({ s, user, repos }, choices) {
    const work = kindsOfWork(s, user);
    for (let round = 0; wantsMore(); round++) {
      const kind = choices[round] ?? pick(choices);
      kinds[PLURALS[kind]] = (kinds[PLURALS[kind]] ?? 0) + 1;
      await work[kind](`soak${++begun}x`, pick(repos)).then(
        (done) => Object.assign(places, done),
        (error) => stuck.push(`${kind}: ${error.message}`),
      );
      usage.push(usageOf(operator.child.pid));
    }
  }
  async function tendPanes() {
    while (wantsMore())
      await fleet.pane(pick(here.repos).dir).catch((error) => stuck.push(error.message));
  }
  await Promise.all([...SEATS.map((it) => sit(here, it)), sit(away, ON_TEMPORAL), tendPanes()]);
  const weather = await endWeather();
  const ms = Date.now() - began;
  const watched = await fleet.end();
  operator.child.kill("SIGTERM");
  await operator.done;
  const killedWorkers = await endWorkers();

  const edits = machines.flatMap(({ s }) => editsOf(s));
  const colleagues = repos.map((it) => [`colleague-${it.name}`, { git: it.main, commit: "main" }]);
  const allPlaces = { ...places, ...Object.fromEntries(colleagues) };
  const { redone, ...wrongEdits } = misplaced(edits, allPlaces, killedWorkers);
  const merges = repos.map((repo) => mergesIn(repo, places));
  const harm = repos.flatMap((repo) => harmTo(repo, Object.keys(places)));
  const left = [await leftAfterCleaning(here, places), await leftAfterCleaning(away, places)];
  const faults = {
    ...{ stuck, ...wrongEdits, harm, panes: watched.mistreated, overCap: logged("over-cap") },
    duplicatePulls: merges.flatMap((it) => it.duplicatePulls),
    unorderedMerges: merges.map((it) => it.unordered).filter(Boolean),
    uncleaned: left.flatMap((it) => it.harm),
    worktrees: left.flatMap((it) => it.worktrees),
    // The tmux server and its first window last until the test ends.
    processes: machines
      .flatMap(({ s }) => processesWith(`SCRATCH=${s.dir}`))
      .filter((words) => !/^(sh -c )?cat $/.test(words) && !words.includes(tmux.socket)),
  };
  const figures = {
    ...{ ms, kinds, weather, usage, edits: edits.length, redone: redone.length },
    ...{ panes: watched.panes, adoptionsMs: here.user.adoptionsMs },
    runs: Object.keys(places).length,
    onTemporal: Object.values(places).filter(({ repo }) => away.repos.includes(repo)).length,
    merges: merges.reduce((sum, { made }) => sum + made, 0),
    kills: {
      commands: here.user.kills + away.user.kills,
      operators: watched.kills,
      "Temporal workers": killedWorkers.length,
    },
    met: {
      "conflicts that an author resolved": logged("resolved").length,
      "turns that the provider did not answer": logged("unanswered").length,
      "requests that the forge did not answer": hub.dropped,
    },
  };
  const reasonsMet = machines.map(({ user }) => user.told);
  console.log(`${JSON.stringify({ reasonsMet, faults }, null, 1)}\n\n${tableOf(figures, faults)}`);

  expect(Object.entries(faults).filter(([, found]) => found.length > 0)).toEqual([]);
  expectSoundJournal(join(here.s.home, "journal.db"), await machinesOf({ kinds: KINDS }));
  const { merges: merged, panes, onTemporal, kills, met } = figures;
  const amounts = [merged, panes, onTemporal, ...Object.values({ ...kills, ...weather, ...met })];
  expect(amounts, "The soak was too short to try everything").not.toContain(0);
});
