import { expect, test } from "vitest";
import { workflowMachine as machine } from "../../src/features/workflow/machine/machine.ts";
import { NOTHING_SAID } from "../../src/features/workflow/machine/result.ts";
import { evolveRun, hasEnded, summarize } from "../../src/kernel/run.ts";
import { deadEnd } from "../support/dead-ends.ts";
import { drive } from "../support/driver.ts";
import { deadEndsOf, expectSoundShipping } from "../support/shipping.ts";
import { seeded, simulate as simulateShipping } from "../support/simulation.ts";
import { paramsOf } from "./stage.ts";

const NODES = [
  'prompt="Work"',
  'prompt="Work", max_retries=1, goal_gate=true',
  'script="work"',
  'script="work", max_retries=2',
  "shape=hexagon",
  'shape=insulator, duration="1s"',
];

/** Nests sequences, loops and fan-outs at random. */
function randomGraph({ chance, pick }) {
  const lines = [];
  const node = (attributes) => `n${lines.push(`n${lines.length + 1} [${attributes}]`)}`;
  const link = (from, to, attributes = "") => lines.push(`${from} -> ${to} [${attributes}]`);
  const part = (depth) => {
    const shape = depth > 2 ? "one" : pick(["one", "row", "row", "loop", "fan", "fan"]);
    if (shape === "one") return Array(2).fill(node(pick(NODES)));
    const [first, last] = part(depth + 1);
    if (shape === "fan") {
      const policy = chance(0.3) ? 'join_policy="first_success"' : `max_parallel=${pick([1, 3])}`;
      const [fork, join] = [node(`shape=component, ${policy}`), node("shape=tripleoctagon")];
      for (const [from, to] of [[first, last], part(depth + 1), part(3)]) {
        link(fork, from);
        link(to, join);
      }
      return [fork, join];
    }
    const [next, end] = shape === "row" ? part(depth + 1) : Array(2).fill(node(NODES[2]));
    link(last, next);
    if (shape === "loop") link(next, first, 'condition="outcome=fail"');
    return [first, end];
  };
  const [first, last] = part(0);
  return `${lines.join("\n")}\nstart -> ${first}\n${last} -> exit`;
}

/** A commit here is the list of the edits that it holds. */
function makeWorld({ chance, pick }) {
  const world = { troubled: true, edits: [], open: new Set(), landed: null };
  const bad = (p) => world.troubled && chance(p);
  const holding = (...commits) => {
    const commit = [...new Set(commits.flatMap((it) => it.split(" ")))].sort().join(" ");
    return { commit, tree: commit, documents: {}, furniture: [], leftOut: [] };
  };
  const edited = ({ snapshot }) => {
    world.edits.push(`e${world.edits.length}`);
    return holding(snapshot.commit, world.edits.at(-1));
  };
  const reason = { code: "simulated", message: "Simulated." };
  world.results = {
    base: () => ({ name: "main", branch: "main", ...holding("base"), dirty: null }),
    worktree: () => holding("base"),
    timer: () => null,
    agent() {
      const end = bad(0.2) ? pick(["failed", "interrupted", "limited"]) : "completed";
      return { end, reason: end === "completed" ? null : reason, session: null, usage: null };
    },
    reply: ({ workspace }) => ({ snapshot: edited(workspace), problem: null, facts: NOTHING_SAID }),
    script: ({ workspace }) => ({
      ...{ snapshot: edited(workspace), reading: NOTHING_SAID },
      ...{ failure: bad(0.25) ? "exited 1" : null, timedOut: false },
    }),
    checkpoint: ({ snapshot }) => snapshot,
    "branch-open": ({ worktree }) => void world.open.add(worktree),
    "branch-close": ({ worktree }) => void world.open.delete(worktree),
    merge({ workspace, branches }) {
      const conflicts = branches
        .filter(() => bad(0.1))
        .map(({ commit }) => ({ commit, paths: ["a"] }));
      const kept = branches.filter(({ commit }) => !conflicts.some((it) => it.commit === commit));
      return {
        snapshot: holding(...[workspace.snapshot, ...kept].map((it) => it.commit)),
        conflicts,
      };
    },
    land({ snapshot }) {
      // Landing also removes the worktrees of branches that were cut short.
      world.open.clear();
      world.landed = snapshot.commit.split(" ");
      return { commit: snapshot.commit, snapshot };
    },
  };
  return world;
}

function simulate(seed) {
  const random = seeded(seed);
  const { chance, pick } = random;
  const [params, world] = [paramsOf(randomGraph(random)), makeWorld(random)];
  const d = drive(machine, params);
  const answered = [];
  let replayed = d.replayed();
  for (let turn = 0; turn < 2000 && !hasEnded(d.summary.status); turn++) {
    world.troubled = seed % 4 > 0 && turn < 60;
    expect(deadEnd(machine, d.run), `seed ${seed}`).toBeNull();
    const effect = pick(machine.owed(d.run.state));
    const before = d.events.length;
    d.now = before;
    if (d.run.stop) d.send({ type: "resume" });
    else if (world.troubled && chance(0.05)) d.feed({ type: "crashed" });
    else if (world.troubled && chance(0.03)) d.send({ type: "pause" });
    else if (effect.kind === "question") {
      const { key, spec } = effect;
      expect(d.send({ type: "answer", key, option: pick(spec.options).id, text: null })).toBeNull();
    } else {
      answered.push(effect.key);
      d.finish(effect, world.results[effect.kind](effect.spec));
    }
    for (const event of JSON.parse(JSON.stringify(d.events.slice(before))))
      replayed = evolveRun(machine, replayed, event);
    if (JSON.stringify(replayed) !== JSON.stringify(d.run)) expect(replayed).toEqual(d.run);
  }
  const { run, events, summary } = d;
  return { run, graph: params.graph, events, answered, world, summary };
}

test("a random graph ends, whatever fails and in whatever order, and loses no edit in silence", () => {
  const endings = new Set();
  let whole = 0;
  for (let seed = 0; seed < 100; seed++) {
    const { graph, events, answered, world, summary } = simulate(seed);
    const label = `seed ${seed}`;
    endings.add(summary.status);
    expect(seed % 4 > 0 ? ["succeeded", "failed"] : ["succeeded"], label).toContain(summary.status);
    expect(new Set(answered).size, label).toBe(answered.length);
    expect([...world.open], label).toEqual([]);
    if (summary.status === "failed") expect(summary.reason.message, label).not.toBe("");
    const forks = Object.values(graph.nodes).filter(({ fork }) => fork);
    const told = events.some(
      ({ type, name, outcome }) =>
        type === "step.ended" && outcome !== "succeeded" && forks.some(({ id }) => id === name),
    );
    if (summary.status === "failed" || told || forks.some(({ fork }) => fork.firstSuccess))
      continue;
    expect(world.landed.toSorted(), label).toEqual(["base", ...world.edits].sort());
    whole += Number(forks.length > 0);
  }
  expect(whole).toBeGreaterThan(5);
  expect([...endings].sort()).toEqual(["failed", "succeeded"]);
});

test("a finished workflow is proved before it is pushed or merged, whatever people and services do", () => {
  const { run, answered } = simulate(0);
  expect(summarize(machine, run).workflow).toMatchObject({ proof: null, merged: null });
  const endings = new Set();
  for (let seed = 0; seed < 60; seed++) {
    const trace = simulateShipping(seed, { hosted: true, after: { machine, run } });
    const keys = [...answered, ...trace.answered];
    endings.add(trace.summary.reason?.code);
    expectSoundShipping(trace, `seed ${seed}`);
    expect([deadEndsOf(machine, trace), new Set(keys).size]).toEqual([[], keys.length]);
  }
  expect([...endings]).toContain("merged");
});

test("one seed gives one trace", () => {
  expect(simulate(5).events).toEqual(simulate(5).events);
});
