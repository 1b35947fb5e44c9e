import { changeMachine } from "../../src/features/change/machine/machine.ts";
import { STAGES, STATUS_EVENTS } from "../../src/features/change/machine/stages.ts";
import { hasEnded } from "../../src/kernel/run.ts";
import { drive } from "./driver.ts";
import { forgeOf, order, verdict, WATCHING } from "./simulated-forge.ts";

// Drives the change machine through a made-up world. It imports nothing but pure code, so it also
// runs in a bare VM.

export function seeded(seed) {
  let state = Math.imul(seed + 1, 2654435761) >>> 0;
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  return {
    next,
    chance: (p) => next() < p,
    pick: (items) => items[Math.floor(next() * items.length)],
  };
}

const agent = {
  provider: "a",
  driver: "command",
  account: "a",
  model: null,
  effort: null,
  allow: [],
};
const AGENTS = {
  default: agent,
  doing: { ...agent, provider: "b" },
  review: agent,
  hydrate: agent,
};

export function paramsFor({ chance, pick }, hosted) {
  const command = { command: "check", dir: "", timeoutMs: 1 };
  const hooks = STAGES.flatMap((stage) => ["pre", "post"].map((when) => `${stage}.${when}`));
  return {
    title: "Simulated",
    request: "request",
    site: {
      repo: { root: "/r", gitDir: "/r/.git" },
      branch: "b",
      worktree: "/w",
      documentsDir: "/d",
    },
    furnishing: { copy: [], passEnv: [] },
    base: { ref: null, includeDirty: false },
    agents: AGENTS,
    sandboxGaps: chance(0.1) ? { a: "none here" } : {},
    templates: {},
    hooks: Object.fromEntries(hooks.filter(() => chance(0.1)).map((name) => [name, command])),
    lane: pick([null, null, "light", "full"]),
    shipping: { forge: { kind: "local" }, withheld: null },
    watching: { reviewer: null, bots: [], pollMs: 30_000, polls: 20 },
    ...{ source: null, adoption: null, folder: null, briefed: false, notes: [] },
    ...(hosted && {
      shipping: { forge: { kind: "github" } },
      watching: WATCHING,
      folder: chance(0.3) ? { name: "260101-abcd-sim" } : null,
    }),
    reviewIntake: chance(0.1),
    hydrate: pick([null, true]),
    limits: {
      lightMaxTasks: 5,
      maxCycles: pick([0, 3]),
      maxRepairs: 2,
      maxAttempts: 3,
      retryDelayMs: 1,
    },
    settings: {
      checks: [command],
      setup: [],
      force: false,
      until: pick([null, null, ...STAGES]),
      sandboxFallback: null,
    },
  };
}

/** Answers effects, and keeps its own record of which trees really passed a check and a review. */
export function makeWorld({ chance, pick }, { measured, talkative }) {
  const world = {
    troubled: true,
    tree: "base",
    passed: new Set(),
    reviewed: new Set(),
    held: new Set(),
    /** Those that passed with no finding. */
    clean: new Set(),
    untested: new Set(),
    commits: [],
    pushes: [],
    replies: [],
    merges: [],
    /** For each commit that a clean rebase made, the one that it was made of. */
    rebasedFrom: {},
  };
  const facts = {
    intake: null,
    plan: null,
    hasMemory: false,
    review: null,
    noChange: null,
    action: null,
  };
  const bad = (p) => world.troubled && chance(p);
  const says = (p) => talkative && bad(p);
  const snapshot = () => ({
    commit: world.tree,
    tree: world.tree,
    documents: {},
    furniture: [],
    leftOut: [],
  });
  const reason = { code: "simulated", message: "Simulated." };
  let edits = 0;
  world.edit = () => {
    world.tree = `tree-${++edits}`;
  };

  function survey({ expect, completed, mayChange, workspace }) {
    const before = workspace.snapshot.tree;
    if (mayChange) world.tree = before;
    const found = {};
    const problem = completed && expect.for !== "nothing" && bad(0.15) ? reason : null;
    if (completed && !problem) {
      const confidence = { score: bad(0.3) ? 1 : 5 };
      if (expect.for === "intake")
        facts.intake = { confidence, large: chance(0.1), questions: [], unscored: 0 };
      if (expect.for === "intake" && says(0.3)) facts.intake.small = true;
      if (expect.for === "intake" && expect.startTree && facts.intake.small && says(0.5)) {
        found.isApplied = true;
        world.edit();
      }
      if (expect.mayGrow && says(0.3)) found.tooBig = "It is big.";
      if (expect.mayDecline && says(0.3)) found.declined = "I will not.";
      if (expect.for === "plan") facts.plan = { tasks: pick([2, 5, 6, 9]) };
      if (expect.for === "tasks" && world.tree === "base" && bad(0.1))
        found.noChange = "It is done.";
      else if (expect.for === "tasks") world.edit();
      if (expect.for === "triage") found.triage = "t";
      if (expect.for === "resolution" || (expect.for === "triage" && chance(0.7))) world.edit();
      if (expect.for === "verdict") {
        found.review = {
          passed: !bad(0.5),
          findings: "f",
          mustFix: 1,
          others: 0,
          headlines: ["h"],
        };
        if (found.review.passed) world.reviewed.add(world.tree);
      }
    }
    return { snapshot: snapshot(), problem, facts: { ...facts, ...found } };
  }

  /** An attempt has a tree of its own. */
  const trees = {};
  function surveyIn(spec) {
    const { offshoot, snapshot: last } = spec.workspace;
    if (!offshoot) return survey(spec);
    const own = world.tree;
    world.tree = trees[offshoot] ?? last.tree;
    const found = survey(spec);
    [trees[offshoot], world.tree] = [world.tree, own];
    return found;
  }

  const results = {
    "open-attempt": ({ workspace }) => workspace.offshoot,
    "cross-test": ({ others }) =>
      others.map(({ number }) => ({
        ...{ attempt: number, passed: 1, failures: [] },
        ...{ failed: Number(chance(0.3)), unfit: Number(chance(0.2)) },
      })),
    "read-choice": ({ workspace, among }) => ({
      snapshot: workspace.snapshot,
      ...(bad(0.3) ? { problem: reason, facts: null } : { facts: { winner: pick(among) } }),
    }),
    "take-attempt": ({ winner }) => Object.assign(world, { tree: winner.tree }) && winner,
    base: () => ({ name: "main", branch: "main", commit: "base", tree: "base", dirty: null }),
    worktree: snapshot,
    hook: () => ({ failure: bad(0.3) ? "It failed." : null }),
    survey: surveyIn,
    "prepare-agents": ({ choose }) => choose && { agents: AGENTS, sandboxGaps: {} },
    agent({ agent }) {
      if (bad(0.1)) return { deferred: reason, untilMs: pick([null, 1e9]) };
      const end = bad(0.3) ? pick(["failed", "interrupted", "limited", "lost"]) : "completed";
      const session = {
        provider: agent.provider,
        account: "a",
        model: null,
        effort: null,
        id: "s",
        carry: {},
      };
      return {
        end,
        reason: end === "completed" ? null : reason,
        session,
        usage: null,
        reply: null,
        gist: "",
        ...(says(0.1) && { question: "Which?" }),
      };
    },
    proof({ commit, site }) {
      const failure = bad(0.3)
        ? { command: "check", how: "exited 1", couldNotStart: chance(0.3), output: "o" }
        : null;
      // What was measured of an attempt proves nothing of the change.
      const counts = !failure && !site.offshoot;
      if (counts) world.passed.add(commit);
      if (world.pushes.length > 0 && bad(0.3)) world.held.add(commit);
      if (counts && !world.held.has(commit)) world.clean.add(commit);
      if (measured && chance(0.5)) world.untested.add(commit);
      const gaps = [{ file: "f", line: 1, message: "m" }];
      return {
        ...(world.untested.has(commit) && { strength: { grade: "untested", gaps } }),
        commit,
        tree: commit,
        verdict: failure ? "failed" : world.held.has(commit) ? "held" : "proven",
        ran: ["check"],
        litter: [],
        failure,
      };
    },
    commit({ workspace }) {
      if (says(0.3)) return { rejected: "o", lastLines: "", ofMessage: "m" };
      if (bad(0.2)) return { rejected: "o", lastLines: "" };
      const { tree } = workspace.snapshot;
      world.commits.push(tree);
      return { shipped: { commit: tree, tree } };
    },
    ...forgeOf(world, { bad, pick, snapshot, reason }),
    timer: () => null,
  };
  world.answer = (effect) => results[effect.kind](effect.spec);
  return world;
}

/**
 * One seed gives one trace. Troubles stop after a while, and a patient person answers each wait.
 * With `after`, it carries on with a run of another `machine`, whose ship step has just begun.
 * With `measured`, some code is untested, and some orders to merge are a queue's or accept findings.
 * With `overlapping`, effects that are owed together end in any order.
 * With `attempts`, the code is first written that many times.
 * With `talkative`, the person steers, agents ask and decline, and some changes have no plan.
 */
export function simulate(
  seed,
  {
    meddling = false,
    hosted = false,
    after = null,
    measured = false,
    overlapping = false,
    talkative = false,
    attempts = 1,
  } = {},
) {
  const random = seeded(seed);
  const { chance, pick } = random;
  const machine = after?.machine ?? changeMachine;
  const world = makeWorld(random, { measured, talkative });
  const params = {
    ...paramsFor(random, hosted),
    ...(talkative && chance(0.4) && { lane: "quick" }),
    ...(attempts > 1 && { attempts: { count: attempts, agents: [] } }),
  };
  const d = drive(machine, params, {}, { run: after?.run, now: 1 });
  const states = [{ events: d.events.length, run: d.run }];
  const answered = [];
  const state = () => d.state.ship ?? d.state;

  function feed(input) {
    d.now++;
    if (!d.feed(input)) states.push({ events: d.events.length, run: d.run });
  }
  const command = (it) => feed({ type: "command", command: it });

  if (after) {
    const { shipped, proof } = state();
    world.tree = shipped.tree;
    if (proof) for (const trees of [world.passed, world.clean]) trees.add(proof.tree);
  }
  for (let turn = 0; turn < 1000; turn++) {
    world.troubled = turn < (hosted ? 150 : 60 * attempts);
    const { status } = d.summary;
    const owed = machine.owed(d.run.state);
    const effect = overlapping ? pick(owed) : owed[0];
    if (status === "failed") command({ type: "resume", retry: true });
    else if (hosted && world.troubled && chance(hasEnded(status) ? 1 : 0.05))
      command(measured && chance(0.4) ? order(random) : verdict(random, state(), world));
    else if (hosted && status === "succeeded" && !state().ending.reason) {
      command({ type: "accept", commit: state().shipped.commit });
      if (measured) command(order(random));
      if (state().delivery.merging) continue;
      command({
        type: state().delivery.declined ? "revisit" : "merge",
        method: "squash",
        watching: WATCHING,
      });
      command({ type: "merge", method: "squash" });
    } else if (hasEnded(status)) break;
    else if (world.troubled && chance(0.05)) feed({ type: "crashed" });
    else if (world.troubled && chance(0.04)) command({ type: "pause" });
    else if (world.troubled && talkative && chance(0.06))
      command({ type: "steer", words: "w", gist: "g" });
    else if (world.troubled && meddling && chance(0.15)) {
      command({ type: "move", event: pick(STATUS_EVENTS), stage: pick(STAGES), wakes: true });
    } else if (d.run.stop || effect.kind === "hold") {
      if (world.troubled && state().snapshot && chance(0.3)) world.edit();
      command({ type: "resume" });
    } else if (effect.kind === "question") {
      const words = effect.spec.text && (effect.spec.options.length === 0 || chance(0.5));
      command({
        type: "answer",
        option: words ? null : pick(effect.spec.options).id,
        text: words ? "So." : null,
      });
    } else {
      answered.push(effect.key);
      feed({ type: "result", key: effect.key, value: world.answer(effect) });
    }
  }
  return { events: d.events, states, answered, world, summary: d.summary };
}
