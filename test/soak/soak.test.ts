import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { machinesOf } from "../../src/app/kinds.ts";
import { KINDS } from "../../src/features/all.ts";
import { BROKEN, blocks, MENDED, SCHEMA, toy, unzipped } from "../generate/support.ts";
import { graphOf } from "../support/flow.ts";
import { onGitHub, startGitHub } from "../support/github.ts";
import { expectSoundJournal, processesWith } from "../support/invariants.ts";
import { checkoutsIn, lines, ROOT, write } from "../support/scratch.ts";
import { seeded } from "../support/simulation.ts";
import { patientUser } from "./user.ts";
import { startWeather } from "./weather.ts";

// `npm run soak` runs this in a mount namespace, where it can have a small disk of its own.

const RUNS = Number(process.env.SOAK_RUNS ?? 200);
const SEED = Number(process.env.SOAK_SEED ?? 1);
const AT_ONCE = 3;

const GRAPH = `fork [shape=component] join [shape=tripleoctagon] left right last
  start -> fork  fork -> left -> join  fork -> right -> join  join -> last -> exit`;

const UNBOUNDED = { turns: 1e6 };

const CONFIG = {
  providers: { mine: { command: ["sh", join(ROOT, "test/soak/agent.sh")] } },
  agent: { max_concurrent: 2, max_attempts: 10, retry_delay: "500ms" },
  budget: { run: UNBOUNDED, day: UNBOUNDED },
  forge: { push: true, copilot: false, poll_interval: "100ms", poll_timeout: "200ms" },
};

async function setUp() {
  const hub = await startGitHub();
  const s = toy({ config: CONFIG, sound: false, tools: ["flock", "head"] });
  const replies = { design: blocks({ "schema.yaml": SCHEMA }), write: BROKEN, patch: MENDED };
  for (const [step, reply] of Object.entries(replies)) write(join(s.dir, `${step}.reply`), reply);
  const disk = join(s.dir, "disk");
  mkdirSync(disk);
  execFileSync("mount", ["-t", "tmpfs", "-o", "size=600m", "tmpfs", disk]);
  onTestFinished(() => {
    if (process.env.SOAK_KEEP) cpSync(disk, process.env.SOAK_KEEP, { recursive: true });
    execFileSync("umount", ["--lazy", disk]);
  });
  cpSync(s.home, join(disk, "home"), { recursive: true });
  s.home = s.env.DROVER_HOME = join(disk, "home");
  const repos = ["x", "y"].map((name) => {
    const dir = join(disk, name);
    cpSync(s.repo, dir, { recursive: true });
    const git = (...args) => s.gitIn(dir, ...args);
    return { dir, git, forge: onGitHub({ env: s.env, git }, hub, `team/${name}`) };
  });
  await s.run("ls");
  return { s, hub, disk, repos };
}

/** Each takes its runs to their end, and says where each one's edits must then be. */
function kindsOfWork(s, user) {
  const resumed = (id) => (summary) =>
    summary.status !== "succeeded" && [
      "resume",
      id,
      ...(summary.status === "failed" ? ["--retry"] : []),
    ];
  const onMain = (repo) => (path) => repo.forge.git("show", `main:${path}`);
  const onBranch = async (id, repo) => {
    await user.persist(id, resumed(id));
    return { [id]: (path) => repo.git("show", `${user.look(id).summary.branch}:${path}`) };
  };
  const landed = (id) =>
    user.persist(id, (it) => resumed(id)(it) || (!it.change.merged && ["change", "merge", id]));
  const change = (lane) => async (word, repo) => {
    const id = await user.begin(word, ["do", `Add ${word}`, lane, "--repo", repo.dir]);
    await landed(id);
    return { [id]: onMain(repo) };
  };
  return {
    light: change("--light"),
    full: change("--full"),
    async queue(word, repo) {
      const ids = [];
      for (const part of ["a", "b", "c"])
        ids.push(
          await user.begin(word + part, ["queue", "add", `Add ${word + part}`, "--repo", repo.dir]),
        );
      const queue = user.openQueue();
      const start = ["queue", "start", "--yes", "--mode", "merge-auto", "--parallel", "2"];
      await user.persist(
        queue,
        ({ status, reason }) =>
          status !== "succeeded" &&
          (/^(confirm_queue|not_started)$/.test(reason?.code) ? start : ["queue", "resume"]),
      );
      return Object.fromEntries(ids.map((id) => [id, onMain(repo)]));
    },
    async workflow(word, repo) {
      write(join(s.dir, `${word}.dot`), graphOf(GRAPH).replace("Test", word));
      return onBranch(
        await user.begin(word, ["run", join(s.dir, `${word}.dot`), "--repo", repo.dir]),
        repo,
      );
    },
    async loop(word, repo) {
      const args = ["loop", "start", `Reach ${word}`, "--verify", "test -e edits/goal", "--local"];
      return onBranch(await user.begin(word, [...args, "--repo", repo.dir]), repo);
    },
    async job(word) {
      const id = await user.begin(word, ["generate", `a library ${word}`, "--type", "toy"]);
      await user.persist(id, resumed(id));
      const { files } = await s.run("show", id);
      expect(Object.values(unzipped(files.archive)).join("")).toContain("// mended");
      return { [id]: null };
    },
  };
}

function usageOf(pid) {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  const megabytes = Math.round(/VmRSS:\s+(\d+)/.exec(status)[1] / 1024);
  return { megabytes, handles: readdirSync(`/proc/${pid}/fd`).length };
}

const repeats = (all) => all.length - new Set(all).size;

test(`${RUNS} mixed runs lose nothing and do nothing twice`, {
  timeout: 4 * 3_600_000,
}, async () => {
  const { next: random } = seeded(SEED);
  const { s, hub, disk, repos } = await setUp();
  const user = patientUser(s, random);
  const work = kindsOfWork(s, user);
  const operator = s.start(["operator", "start"]);
  const endWeather = startWeather({ s, hub, disk, random });

  const readers = {};
  const [kinds, stuck, usage] = [{}, [], []];
  let begun = 0;
  await Promise.all(
    Array.from({ length: AT_ONCE }, async (_, seat) => {
      // There is one open queue at a time.
      const choices = Object.keys(work).filter((kind) => kind !== "queue" || seat === 0);
      while (Object.keys(readers).length + stuck.length < RUNS) {
        const kind = choices[Math.floor(random() * choices.length)];
        kinds[kind] = (kinds[kind] ?? 0) + 1;
        await work[kind](`soak${++begun}x`, repos[begun % repos.length]).then(
          (done) => Object.assign(readers, done),
          (error) => stuck.push(`${kind}: ${error.message}`),
        );
        usage.push(usageOf(operator.child.pid));
      }
    }),
  );
  const weather = await endWeather();
  operator.child.kill("SIGTERM");
  await operator.done;

  const isKept = ([id, path]) => {
    try {
      return readers[id](path) === "whole";
    } catch {
      return false;
    }
  };
  const edits = lines(join(s.dir, "edits")).map((line) => line.split(" "));
  const worktrees = () => readdirSync(join(s.home, "worktrees"));
  // A run's own worktree, its nodes' and its build folder stay until it is cleaned. No other may.
  const beside = worktrees().filter((name) => !/^\w+(-node-\w+|-build)?$/.test(name));
  await s.run("clean", "--all");
  const faults = {
    stuck,
    lostEdits: edits.filter((edit) => !isKept(edit)),
    duplicatePulls: repeats(repos.flatMap(({ forge }) => forge.pulls.map(({ branch }) => branch))),
    duplicateMerges: repeats(
      repos.flatMap(({ forge }) =>
        forge.merges.map(({ number }) => forge.pulls[number - 1].branch),
      ),
    ),
    strayProcesses: processesWith(`SCRATCH=${s.dir}`),
    strayWorktrees: [...beside, ...worktrees(), ...repos.flatMap(({ dir }) => checkoutsIn(dir))],
    turnsOverTheCap: lines(join(s.dir, "over-cap")),
  };
  const adoptions = user.adoptionsMs.toSorted((a, b) => a - b);
  const figures = {
    ...{
      runs: Object.keys(readers).length,
      kinds,
      edits: edits.length,
      kills: user.kills,
      ...weather,
    },
    merges: repos.flatMap(({ forge }) => forge.merges).length,
    adoptionMs: {
      count: adoptions.length,
      median: adoptions[adoptions.length >> 1],
      most: adoptions.at(-1),
    },
    operatorByQuarter: [1, 2, 3, 4].map((part) => usage[Math.ceil((usage.length * part) / 4) - 1]),
    reasonsMet: user.told,
  };
  console.log(JSON.stringify({ figures, faults }, null, 1));
  expect(
    Math.min(edits.length, figures.merges, user.kills, ...Object.values(weather)),
  ).toBeGreaterThan(0);
  expect(faults).toEqual({
    ...{ stuck: [], lostEdits: [], duplicatePulls: 0, duplicateMerges: 0 },
    ...{ strayProcesses: [], strayWorktrees: [], turnsOverTheCap: [] },
  });
  expectSoundJournal(join(s.home, "journal.db"), await machinesOf({ kinds: KINDS }));
});
