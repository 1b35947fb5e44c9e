import fc from "fast-check";
import { expect, test } from "vitest";
import { queueOffers } from "../../src/features/queue/machine/actions.ts";
import { queueMachine } from "../../src/features/queue/machine/machine.ts";
import { affectedBySkip } from "../../src/features/queue/machine/skipping.ts";
import { MODES, ORDERS } from "../../src/features/queue/machine/state.ts";
import { whyWaiting } from "../../src/features/queue/waits.ts";
import { acceptedActions } from "../../src/steps/actions.ts";
import { NO_SPEND } from "../../src/steps/usage.ts";
import { deadEnd } from "../support/dead-ends.ts";
import { drive } from "../support/driver.ts";
import { seeded } from "../support/simulation.ts";

const TERMS = { method: null, allowUnchecked: false };
const because = (code) => ({ code, message: "It went wrong." });

/** A queue over changes and forges that exist only as facts, which are what the rules are held against. */
function world(entries, { trouble = () => null, confidence = () => 4 } = {}) {
  const changes = Object.fromEntries(
    entries.map((it) => [it.id, { ...it, at: "new", released: false, built: [], commit: it.id }]),
  );
  const w = {
    changes,
    releases: [],
    resolutions: [],
    checks: [],
    merges: [],
    armed: new Set(),
    /** By change, what it was proved ahead on. `moves` are others' commits to the bases. */
    kept: new Map(),
    moves: 0,
    guesses: [],
    at: 0,
  };
  /** The commits of the latest order to merge, while that is the only leave that there is. */
  let approved = null;
  const d = drive(queueMachine, null, {}, { id: "q" });
  const heard = new Set();

  w.feed = (input) => {
    d.now = ++w.at;
    return d.feed(input)?.code ?? null;
  };
  w.command = (command) => w.feed({ type: "command", command });
  w.start = (plan, terms) =>
    w.command({
      type: "start",
      confirmed: true,
      ...terms,
      plan: {
        mode: MODES[0],
        order: "given",
        parallel: null,
        deadlineMs: null,
        merge: TERMS,
        ...plan,
      },
    });
  w.merge = (only = null, confirmed = true) => {
    const commits = Object.fromEntries(Object.values(changes).map((it) => [it.id, it.commit]));
    const refusal = w.command({ type: "merge", only, commits, confirmed, ...TERMS });
    if (!refusal) approved = commits;
    return refusal;
  };
  /** A person, a reviewer's comment or a repair gives it another commit, and the queue is not told. */
  w.revise = (id) => {
    const change = changes[id];
    if (change.at === "shipped") change.commit += "+";
  };
  w.state = () => d.state;
  w.summary = () => d.summary;
  const offers = (state, situation) => queueOffers(state, situation, true);
  w.deadEnd = () => deadEnd(queueMachine, d.run, offers);
  w.actions = () =>
    acceptedActions(queueMachine, d.run, offers(d.state, { summary: w.summary() }), w.at);
  w.states = () =>
    w
      .summary()
      .queue.entries.map(({ id, state }) => `${id}:${state}`)
      .join(" ");
  w.owed = () => queueMachine.owed(d.state).filter(({ kind }) => kind !== "hold");
  w.proving = () =>
    w.owed().flatMap(({ kind, spec }) => (kind === "prove-ahead" ? spec.change : []));

  /** What an effect does outside, which a crash may keep the queue from hearing of. */
  w.act = ({ key, kind, spec }) => {
    if (kind === "timer") return null;
    if (kind === "conclude") return check();
    const change = changes[spec.change];
    if (kind === "prove-ahead") return guess(change, spec.ahead);
    if (kind === "discard-guess") {
      w.kept.delete(change.id);
      return null;
    }
    const isNew = !heard.has(key);
    heard.add(key);
    if (kind === "disarm") {
      w.armed.delete(change.id);
      Object.assign(change, { merging: false, isCut: change.at === "waiting" });
      return { merged: change.at === "merged" ? "m" : null };
    }
    const refused = isNew ? obey(change, spec.task) : null;
    if (isNew && !refused) advance(change);
    const { id, at, reason = null, released, held } = change;
    const work = change.shipped
      ? {
          from: "f",
          commit: change.commit + (at === "merged" ? " rebased" : ""),
          branch: id,
          pr: null,
          verdict: held ? "held" : "proven",
          holds: held ? [because("held")] : [],
          merged: at === "merged" ? "m" : null,
          ...(change.wasAhead && { isProvedAhead: true }),
        }
      : null;
    const standing = {
      at,
      reason,
      released,
      conflict: change.conflict,
      ...(at === "waiting" && change.isCut && { isMergeCut: true }),
      work,
      wakesAt: at === "sleeping" ? 1 : null,
      title: id,
      confidence: confidence(id),
      spend: NO_SPEND,
    };
    return { standing, refused, workedMs: 0 };
  };

  /** What a change is proved on if it lands after all that has, and those `ahead`. */
  function landsOn({ repo, commit }, ahead = []) {
    const landed = w.merges.filter((id) => changes[id].repo === repo);
    return [w.moves, ...new Set([...landed, ...ahead]), commit].join(" ");
  }

  function guess(change, ahead) {
    const outcome = trouble(change.id, "guess") ?? "proved";
    w.guesses.push(`${ahead.join("")}>${change.id}`);
    if (outcome === "proved") w.kept.set(change.id, landsOn(change, ahead));
    return { outcome, summary: "" };
  }

  /** The first that does not go onto those ahead of it: its base has moved, it `clashes` with one, or the one that it `edits` is not there. */
  function conflictAmong(ids) {
    for (const [index, run] of ids.entries()) {
      const { stale, clashes, built, edits } = changes[run];
      const lacks = built.includes(edits) && !ids.includes(edits);
      const beside = ids.slice(0, index).filter((it) => it === clashes && !built.includes(it));
      if (stale || lacks || beside.length > 0 || trouble(run, "pick"))
        return { ...because("pick_conflict"), run, beside };
    }
    return undefined;
  }

  /** The goal g, of all the entries. */
  function check() {
    if (w.goalSays) return { wakesAt: null, conflict: null, ...w.goalSays };
    const kept = d.state.entries.filter((it) => it.state !== "skipped").map(({ id }) => id);
    if (kept.some((id) => !["shipped", "merged"].includes(changes[id].at)))
      return { status: "waiting", reason: because("queued"), wakesAt: null, conflict: null };
    const conflict = conflictAmong(kept.filter((id) => changes[id].at !== "merged")) ?? null;
    const mishap = !conflict && trouble("g", "goal");
    const wakesAt = mishap === "sleeping" ? 1 : null;
    if (!conflict && !wakesAt) w.checks.push(kept.map((id) => changes[id].commit).join(" "));
    const status = conflict || wakesAt ? "waiting" : mishap ? "failed" : "succeeded";
    return { status, reason: mishap ? because(mishap) : conflict, wakesAt, conflict };
  }

  function obey(change, task) {
    if (task.do === "release") {
      if (change.at !== "queued") return because("not_queued");
      const built = task.footing.ancestors.map((it) => it.run);
      for (const id of built) expect(["shipped", "merged", "closed"]).toContain(changes[id].at);
      change.conflict = conflictAmong(built);
      if (change.conflict) return void Object.assign(change, { reason: because("pick_conflict") });
      for (const id of change.after) expect(changes[id].shipped).toBe(true);
      Object.assign(change, {
        released: true,
        at: "working",
        built,
        stack: task.footing.stack?.branch,
      });
      w.releases.push(change.id);
    } else if (["catch-up", "resolve", "repair"].includes(task.do)) {
      if (change.at === "merged") return because("already_merged");
      const built = task.footing?.ancestors.map((it) => it.run) ?? [];
      Object.assign(change, { at: "working", commit: `${change.commit}+`, built, stale: false });
      w.resolutions.push(change.id);
    } else if (task.do === "merge" && change.at !== "merged") {
      if (task.seen !== undefined && task.seen !== change.commit) return because("head_moved");
      if (change.held) return because("proof_held");
      if (change.untested && task.seen === undefined) return because("proof_untested");
      Object.assign(change, { merging: true, without: task.without ?? [] });
    } else if (task.resume && change.at === "waiting")
      change.at = change.released ? "working" : "new";
    return null;
  }

  function advance(change) {
    const { id, at, merging } = change;
    const phase = merging ? "merge" : change.released ? "work" : "intake";
    if (!merging && !["new", "working", "sleeping"].includes(at)) return;
    const mishap = trouble(id, phase);
    change.reason = mishap ? because(mishap) : null;
    if (phase === "merge") {
      // Nothing is armed or merged before all that it depends on, or beside another of its repository.
      const kept = change.built.filter(
        (other) => changes[other].at !== "closed" && !change.without.includes(other),
      );
      for (const other of [...change.after, ...kept]) expect(changes[other].at).toBe("merged");
      expect([...w.armed].filter((it) => it !== id && changes[it].repo === change.repo)).toEqual(
        [],
      );
      if (d.state.plan.mode !== "merge-auto") expect(change.commit).toBe(approved[id]);
      // One that is known to need a proof in its turn has no other check beside it.
      const isGuessed = d.state.entries.find((it) => it.id === id).guess?.status === "proved";
      const beside = w.proving().filter((it) => changes[it].repo === change.repo);
      if (!isGuessed) expect(beside).toEqual([]);
      change.wasAhead = w.kept.get(id) === landsOn(change);
      if (mishap !== "sleeping") w.kept.delete(id);
      w.armed.add(id);
      change.merging = mishap === "sleeping";
      change.at = mishap ? (change.merging ? "sleeping" : "shipped") : "merged";
      if (mishap === "disk_full") change.at = "waiting";
      if (!mishap) w.merges.push(id) && w.armed.delete(id);
    } else if (["sleeping", "waiting", "failed"].includes(mishap)) change.at = mishap;
    else if (mishap === "awaiting_review") change.at = "sleeping";
    else if (mishap === "login_needed") change.at = "waiting";
    else if (change.shipped) change.at = "shipped";
    else if (phase === "intake") Object.assign(change, { at: "queued", reason: because("queued") });
    else
      Object.assign(change, {
        at: "shipped",
        shipped: true,
        held: mishap === "held",
        untested: mishap === "untested",
      });
  }

  w.step = (effect) => w.feed({ type: "result", key: effect.key, value: w.act(effect) });
  w.declineMerge = () => {
    w.merge(null, false);
    while (w.owed()[0].kind !== "question") w.step(w.owed()[0]);
    w.command({ type: "answer", option: "no", text: null });
  };
  w.settle = () => {
    for (let steps = 0; w.owed().length > 0; steps++) {
      expect(steps).toBeLessThan(2000);
      w.step(w.owed()[0]);
    }
    return w.summary();
  };
  w.refusal = w.command({ type: "add", entries });
  return w;
}

/** Such as "a b>a x:c": b follows a, and c is in the repository x. */
const entriesOf = (text) =>
  text.split(" ").map((word) => {
    const [, repo = "r", id, after] = /^(?:(\w):)?(\w)(?:>(\w+))?$/.exec(word);
    return { id, title: id, repo, after: [...(after ?? "")] };
  });
const asGoal = (w) => {
  const entries = Object.keys(w.changes);
  w.command({ type: "add", entries: [], goal: { id: "goal", title: "A goal", entries } });
  return w;
};
const failing = (table) => ({ trouble: (id, phase) => table[`${id} ${phase}`] ?? null });
const builtOn = ({ changes }) =>
  Object.values(changes)
    .map(({ id, built }) => `${id}<${built.join("")}`)
    .join(" ");

test("each change builds on the nearest before it in its repository, and another repository's brings no code", () => {
  const w = world(entriesOf("a x:b c x:d>a e"));
  w.start({});
  expect([w.settle().status, builtOn(w), w.merges]).toEqual([
    "succeeded",
    "a< b< c<a d<b e<ac",
    [],
  ]);
});

test("the chain passes over what failed, parked or is held, and only a named dependent waits", () => {
  const w = world(
    entriesOf("a b c d e f>b g>d"),
    failing({ "b work": "failed", "c intake": "waiting", "d work": "held" }),
  );
  w.start({});
  expect(w.settle().reason.code).toBe("entries_waiting");
  expect([w.states(), builtOn(w)]).toEqual([
    "a:done b:failed c:parked d:done e:done f:ready g:done",
    "a< b<a c< d<a e<a f< g<ade",
  ]);
});

test("a shared ancestor is picked once, and a stack stands on the last of them", () => {
  const w = world(entriesOf("a b>a c>a d>abc"));
  w.start({ mode: "stacked-prs", parallel: 2 });
  w.settle();
  expect([builtOn(w), w.changes.d.stack]).toEqual(["a< b<a c<a d<abc", "c"]);
});

test.for([
  ["given", "abcd"],
  ["confidence", "adcb"],
  ["hybrid", "cbad"],
])("the order %s runs %s", ([order, expected]) => {
  const w = world(entriesOf("a b c d>a"), {
    confidence: (id) => ({ a: 3, b: 3.5, c: 4, d: 5 })[id],
  });
  w.start({ order });
  w.settle();
  expect(w.releases.join("")).toBe(expected);
});

test("merge-auto begins each change only after the last has merged, and goes past one that will not", () => {
  const w = world(entriesOf("a b c d>b"), failing({ "b merge": "merge_conflict" }));
  w.start({ mode: "merge-auto" });
  expect([w.settle().reason.code, w.states(), builtOn(w), w.resolutions]).toEqual([
    "merge_halted",
    "a:merged b:halted c:merged d:ready",
    "a< b< c< d<",
    ["b", "b", "b"],
  ]);
});

test.for([
  ["the queue's merge is ordered", (w) => w.merge(["a"])],
  ["it is merged by hand", (w) => Object.assign(w.changes.a, { at: "merged" })],
  ["it gains tests", (w) => Object.assign(w.changes.a, { untested: false })],
])("merge-auto passes over an untested change, and goes on once %s", ([, settle]) => {
  const w = world(entriesOf("a b c>a"), failing({ "a work": "untested" }));
  w.start({ mode: "merge-auto" });
  expect([w.settle().reason.code, w.states()]).toEqual([
    "merge_halted",
    "a:halted b:merged c:ready",
  ]);
  settle(w);
  w.settle();
  w.command({ type: "resume" });
  expect([w.settle().status, w.states()]).toEqual(["succeeded", "a:merged b:merged c:merged"]);
});

test("a red check halts its dependents, across repositories too, and no others", () => {
  const w = world(entriesOf("a b x:c x:d>b y:e y:f>d z:g"), failing({ "b merge": "ci_failed" }));
  w.start({});
  w.settle();
  expect(w.merge(["b"])).toBe("depends_on_unmerged");
  w.merge();
  expect(w.settle().reason.message).toMatch(
    /^Not merged: b\. Halted behind that: d, f\. Merged: a, c, e, g\.$/,
  );
  expect([...w.armed]).toEqual([]);
});

/** A queue of four whose first change has been pushed, and waits for its review. */
function awaitingReview(parallel, reason = "awaiting_review") {
  const table = { "a work": reason };
  const w = world(entriesOf("a b c d"), failing(table));
  w.start({ parallel });
  while (w.owed()[0].kind !== "timer") w.step(w.owed()[0]);
  table["a work"] = null;
  w.atWork = () =>
    w
      .owed()
      .flatMap(({ spec }) => spec.change ?? [])
      .join("");
  return w;
}

test("a change that waits for its review gives up its place, and has the next one back, even in a pause", () => {
  const w = awaitingReview(2);
  expect(w.atWork()).toBe("bc");
  w.step(w.owed()[0]);
  expect(w.atWork()).toBe("bc");
  w.step(w.owed()[0]);
  expect(w.atWork()).toBe("ac");

  const paused = awaitingReview(2);
  paused.step(paused.owed()[0]);
  paused.command({ type: "hold" });
  expect([paused.settle().reason.code, paused.states()]).toEqual([
    "paused",
    "a:done b:done c:done d:ready",
  ]);
});

test("a place is kept through a usage limit, and in a queue that runs one at a time", () => {
  expect([awaitingReview(2, "sleeping").atWork(), awaitingReview(null).atWork()]).toEqual([
    "b",
    "",
  ]);
});

/** A queue that has shipped, and has been ordered to merge, up to the moment that its first proofs begin. */
function aboutToLand(text, table = {}, plan = { parallel: 3 }) {
  const w = world(entriesOf(text), failing(table));
  w.start(plan);
  w.settle();
  w.merge();
  while (w.states().includes(":new")) w.step(w.owed()[0]);
  w.prove = (id) =>
    w.step(w.owed().find((it) => it.kind === "prove-ahead" && it.spec.change === id));
  w.inTurn = () => w.merges.filter((id) => !w.changes[id].wasAhead).join("");
  return w;
}

test.for([
  [3, "abc"],
  [null, "abcd"],
  [1, ""],
])("with --parallel %s, merges are proved ahead as %j at first", ([parallel, first]) => {
  const w = aboutToLand("a b c d e f g h i j", {}, { parallel });
  expect(w.proving().join("")).toBe(first);
  expect([w.settle().status, w.merges.join(""), w.guesses.length, w.inTurn().length]).toEqual([
    "succeeded",
    "abcdefghij",
    ...(first ? [10, 0] : [0, 10]),
  ]);
});

test("a proof that ends early lands nothing early, and proofs go only so far ahead", () => {
  const w = aboutToLand("a b c d e f g h");
  for (const id of "bcdef") w.prove(id);
  expect([w.owed().length, w.proving(), w.guesses.at(-1)]).toEqual([1, ["a"], "abcde>f"]);
  const { queue, reason } = w.summary();
  expect(queue.entries.slice(0, 2).map(whyWaiting(queue, reason))).toEqual([
    "It is being proved ahead of its merge.",
    "Another change is being merged first.",
  ]);
});

test("nothing is guessed of a lone change, nor of one that waits for another repository", () => {
  const w = aboutToLand("a x:b c>b d");
  expect(w.proving()).toEqual(["a", "d"]);
  expect([w.settle().status, w.guesses.filter((it) => it.endsWith("b"))]).toEqual([
    "succeeded",
    [],
  ]);
});

test.for([
  ["fails ahead and in its turn", { "b guess": "failed", "b merge": "proof_held" }],
  ["conflicts", { "b guess": "none", "b merge": "merge_blocked" }],
  ["is stopped by its forge", { "b merge": "ci_failed" }],
])("when a change %s, those behind it are proved again without it", ([, table]) => {
  const w = aboutToLand("a b c d", table);
  w.prove("c");
  w.settle();
  expect([w.merges.join(""), w.inTurn(), w.guesses.slice(-2)]).toEqual(["acd", "", [">c", "c>d"]]);
});

test("a base that moves has the rest proved ahead again", () => {
  const w = aboutToLand("a b c d");
  for (const id of "abcd") w.prove(id);
  w.moves++;
  w.settle();
  expect([w.merges.join(""), w.inTurn()]).toEqual(["abcd", "a"]);
});

test.for(["failed", "impossible"])(
  "a guess that is %s sends nobody back, and if the change lands the rest are proved in turn",
  (outcome) => {
    const w = aboutToLand("a b c d", { "b guess": outcome });
    expect([w.settle().status, w.resolutions, w.inTurn()]).toEqual(["succeeded", [], "bcd"]);
  },
);

test.for([
  ["a pause", { type: "hold" }, ""],
  ["a stop", { type: "stop", now: false }, ""],
  ["a skip", { type: "skip", id: "b" }, "acd"],
])("%s ends the proofs ahead that it makes needless, and keeps none", ([, command, merged]) => {
  const w = aboutToLand("a b c d");
  w.prove("c");
  w.command(command);
  expect(w.proving()).toEqual(merged ? ["a"] : []);
  w.settle();
  expect([w.merges.join(""), w.inTurn(), w.kept.size]).toEqual([merged, "", 0]);
});

test("merge-auto proves ahead the changes that have shipped during another's merge", () => {
  const w = world(entriesOf("a b c"));
  w.start({ mode: "merge-auto", parallel: 3 });
  const isMerge = ({ spec }) => spec.task?.do === "merge";
  while (w.states() !== "a:merging b:done c:done") w.step(w.owed().find((it) => !isMerge(it)));
  expect(w.proving()).toEqual([]);
  expect([w.settle().status, w.guesses]).toEqual(["succeeded", [">b", "b>c"]]);
});

/** Has `id` conflict with its base from the moment that it has shipped. */
function overtaken(w, id) {
  while (w.changes[id].at !== "shipped") w.step(w.owed()[0]);
  w.changes[id].stale = true;
}

test("a change that the base has overtaken is resolved, and the chain goes on from its new commit", () => {
  const w = world(entriesOf("a b c"));
  w.start({});
  overtaken(w, "a");
  expect([w.settle().status, w.resolutions, builtOn(w)]).toEqual([
    "succeeded",
    ["a"],
    "a< b<a c<ab",
  ]);
});

test.for([
  ["failed", "entries_failed", "failed"],
  ["waiting", "entries_waiting", "parked"],
])("if its resolution has %s, only what was told to follow it waits", ([mishap, code, state]) => {
  const table = {};
  const w = world(entriesOf("a b c d>a e>b"), failing(table));
  w.start({});
  overtaken(w, "b");
  table["b work"] = mishap;
  expect([w.settle().reason.code, w.states(), builtOn(w)]).toEqual([
    code,
    `a:done b:${state} c:done d:done e:ready`,
    "a< b<a c<a d<ac e<",
  ]);
});

test("an author is sent back three times at most, and again once a person resumes", () => {
  const table = { "a pick": "conflict" };
  const w = world(entriesOf("a b c>a"), failing(table));
  w.start({});
  expect([w.settle().reason, w.states(), builtOn(w)]).toEqual([
    expect.objectContaining({
      code: "pick_conflict",
      message: expect.stringMatching(/3 times.*Waiting for it: c/),
    }),
    "a:done b:done c:ready",
    "a< b< c<",
  ]);
  table["a pick"] = null;
  w.command({ type: "resume" });
  expect([w.settle().status, w.resolutions.length]).toEqual(["succeeded", 3]);
});

test.for([
  ["a b c>ab", "b", "a< b<a c<ab"],
  // b follows a through x, so b must merge later, although d lists it first.
  ["a y:x>a b>x d>ba", "a", "a< x< b<a d<ab"],
])(
  "of two that conflict with each other in %s, the later is moved onto the earlier",
  ([text, id, built]) => {
    const w = world(entriesOf(text));
    w.changes[id].clashes = id === "a" ? "b" : "a";
    w.start({ parallel: 2 });
    w.settle();
    w.merge();
    expect([w.settle().status, w.resolutions, builtOn(w)]).toEqual(["succeeded", ["b"], built]);
  },
);

test.for(["merge_conflict", "check_failed"])(
  "after %s at its merge, a change is put right, and merged only on a new order or under merge-auto",
  (code) => {
    const once = () => {
      const left = [code];
      return { trouble: (id, phase) => (id === "a" && phase === "merge" ? left.pop() : null) };
    };
    const w = world(entriesOf("a b c>a"), once());
    w.start({ parallel: 2 });
    w.settle();
    w.merge();
    expect([w.settle().reason.message, w.resolutions, w.merges]).toEqual([
      expect.stringMatching(/not approved the latest commit of a/),
      ["a"],
      ["b"],
    ]);
    w.merge();
    expect([w.settle().status, w.merges]).toEqual(["succeeded", ["b", "a", "c"]]);

    const auto = world(entriesOf("a b>a"), once());
    auto.start({ mode: "merge-auto" });
    expect([auto.settle().status, auto.resolutions, auto.merges]).toEqual([
      "succeeded",
      ["a"],
      ["a", "b"],
    ]);
  },
);

test("a goal is checked once, after its last change has shipped and all of them go together", () => {
  const table = { "c work": "waiting", "g goal": "goal_unmet" };
  const w = asGoal(world(entriesOf("a b c"), failing(table)));
  w.changes.b.clashes = "a";
  w.start({ parallel: 3 });
  expect([w.settle().reason.code, w.checks]).toEqual(["entries_waiting", []]);
  table["c work"] = null;
  w.command({ type: "resume" });
  expect([w.settle().reason.code, w.checks]).toEqual(["goal_unmet", ["a b+ c"]]);
  w.merge();
  w.settle();
  expect([w.merges, w.checks.length]).toEqual([["a", "b", "c"], 1]);
});

/** A goal of a and b, whose last change is about to ship. */
function nearlyShipped() {
  const w = asGoal(world(entriesOf("a b")));
  w.start({});
  while (w.states() !== "a:done b:running") w.step(w.owed()[0]);
  return w;
}

test.for([
  ["paused", { type: "hold" }, "resume", (w) => w.command({ type: "resume" })],
  ["stopped", { type: "stop", now: false }, "start", (w) => w.start({})],
])("a goal that is merged while its queue is %s is still checked", ([code, ask, offer, goOn]) => {
  const w = nearlyShipped();
  w.command(ask);
  w.settle();
  w.merge();
  expect([w.settle().reason?.code, w.actions().includes(offer), w.checks]).toEqual([
    code,
    true,
    [],
  ]);
  goOn(w);
  expect([w.settle().status, w.checks]).toEqual(["succeeded", ["a b"]]);
});

test("a goal's check waits for a change that a person is revising", () => {
  const w = nearlyShipped();
  w.act(w.owed()[0]);
  Object.assign(w.changes.a, { at: "working", commit: "a+" });
  expect([w.settle().reason, w.checks]).toEqual([null, ["a+ b"]]);
});

test("a login that expires in a goal's check halts the queue, and resuming it has the goal checked", () => {
  const w = nearlyShipped();
  w.goalSays = { status: "waiting", reason: because("login_needed") };
  expect(w.settle().reason.code).toBe("login_needed");
  w.goalSays = null;
  w.command({ type: "resume" });
  expect([w.settle().status, w.checks]).toEqual(["succeeded", ["a b"]]);
});

test("no author is sent back for the last conflict of a goal that was then cancelled", () => {
  const w = nearlyShipped();
  const conflict = { ...because("pick_conflict"), run: "b", beside: [] };
  w.goalSays = { status: "cancelled", reason: because("cancelled"), conflict };
  expect([w.settle().status, w.resolutions]).toEqual(["succeeded", []]);
});

test("a change that does not fit without a skipped one is moved off it, and so is what follows", () => {
  const w = asGoal(world(entriesOf("a b c")));
  w.changes.b.edits = "a";
  w.start({});
  while (w.states() !== "a:done b:done c:running") w.step(w.owed()[0]);
  w.command({ type: "skip", id: "a" });
  w.changes.c.stale = true;
  expect([w.settle().status, builtOn(w), w.checks]).toEqual(["succeeded", "a< b< c<b", ["b+ c+"]]);
});

test("a merge that a fault cut short is tried once for each order, with those behind it", () => {
  const table = { "a merge": "disk_full" };
  const w = world(entriesOf("a b"), failing(table));
  w.start({});
  w.settle();
  const order = () => w.merge() ?? w.settle().reason?.code ?? w.states();
  expect([order(), order(), w.merges]).toEqual(["disk_full", "disk_full", []]);
  w.declineMerge();
  expect([w.settle().status, w.states()]).toEqual(["waiting", "a:parked b:done"]);
  delete table["a merge"];
  expect(order()).toBe("a:merged b:merged");
});

test("an expired login halts the whole queue until a person acts", () => {
  const w = world(entriesOf("a b c"), failing({ "b work": "login_needed" }));
  w.start({});
  expect([w.settle().reason.code, w.changes.c.released]).toEqual(["login_needed", false]);
  w.command({ type: "skip", id: "b" });
  w.command({ type: "resume" });
  expect([w.settle().status, w.states()]).toEqual(["succeeded", "a:done b:skipped c:done"]);
});

test.for([
  ["a pause", (w) => w.command({ type: "hold" }), "paused"],
  ["a stop", (w) => w.command({ type: "stop", now: false }), "stopped"],
  ["the deadline", (w) => Object.assign(w, { at: 1000 }), "deadline"],
])("%s lets the current change finish, and begins no other", ([, interrupt, code]) => {
  const w = world(entriesOf("a b"));
  w.start({ deadlineMs: 1000 });
  while (w.states() !== "a:running b:ready") w.step(w.owed()[0]);
  interrupt(w);
  expect([w.settle().reason.code, w.states()]).toEqual([code, "a:done b:ready"]);
  w.command({ type: "resume" });
  w.settle();
  expect(w.changes.b.released).toBe(code !== "stopped");
});

test.for([
  ["paused", { type: "hold" }, "waiting"],
  ["stopped", { type: "stop", now: false }, "cancelled"],
])(
  "a queue that was %s stays so, whether a merge is declined or made",
  ([code, command, status]) => {
    const w = world(entriesOf("a b"));
    w.start({});
    while (w.states() !== "a:running b:ready") w.step(w.owed()[0]);
    w.command(command);
    w.settle();
    w.declineMerge();
    expect([w.settle().reason.code, w.states()]).toEqual([code, "a:done b:ready"]);
    w.merge();
    expect([w.settle().status, w.states()]).toEqual([status, "a:merged b:ready"]);
    w.start({});
    expect([w.settle().status, w.states()]).toEqual(["succeeded", "a:merged b:done"]);
  },
);

test.for([
  ["waiting", "entries_waiting"],
  ["failed", "entries_failed"],
])("a merge of the rest is no success while an entry is %s", ([mishap, code]) => {
  const w = world(entriesOf("a b c>b"), failing({ "b work": mishap }));
  w.start({});
  w.settle();
  w.merge();
  expect([w.settle().reason?.code, w.merges]).toEqual([code, ["a"]]);
});

test("under merge-auto, a merge that is declined is not made", () => {
  const table = { "a merge": "ci_failed" };
  const w = world(entriesOf("a"), failing(table));
  w.start({ mode: "merge-auto" });
  w.settle();
  table["a merge"] = null;
  w.declineMerge();
  expect([w.settle().reason?.code, w.merges]).toEqual(["paused", []]);
});

test("a deadline that the queue met does not halt the morning's merge", () => {
  const w = world(entriesOf("a b"));
  w.start({ deadlineMs: 1000 });
  w.settle();
  w.at = 2000;
  w.merge();
  expect([w.settle().status, w.merges]).toEqual(["succeeded", ["a", "b"]]);
});

test("a change that was rejected by hand does not halt the merge of the rest", () => {
  const w = world(entriesOf("a x:b"));
  w.start({});
  w.settle();
  w.changes.a.at = "closed";
  w.merge();
  expect([w.settle().status, w.states()]).toEqual(["succeeded", "a:skipped b:merged"]);
});

test("a chain closes over a rejected change, but one that was told to follow it is halted", () => {
  const w = world(entriesOf("a b c d>b"));
  w.start({});
  w.settle();
  w.changes.b.at = "closed";
  w.merge();
  expect(w.settle().reason.message).toMatch(/What d follows was rejected/);
  expect([w.merges, w.states()]).toEqual([["a", "c"], "a:merged b:skipped c:merged d:done"]);
});

test("a chain closes over a change that was skipped after it shipped", () => {
  const w = world(entriesOf("a b c"));
  w.start({});
  w.settle();
  w.command({ type: "skip", id: "b" });
  w.merge();
  expect([w.settle().status, w.merges, w.changes.c.without]).toEqual([
    "succeeded",
    ["a", "c"],
    ["b"],
  ]);
});

test("what was told to follow a skipped change says so, and is no longer offered a merge", () => {
  const w = world(entriesOf("a b c>b"));
  w.start({});
  w.settle();
  w.command({ type: "skip", id: "b" });
  w.merge();
  expect(w.settle().reason.message).toMatch(/You skipped b, which others were told to follow/);
  expect([w.merges, w.merge()]).toEqual([["a"], "depends_on_unmerged"]);
  expect(w.actions()).not.toContain("merge");
});

const unskip = (w, id, isLatest = true) => w.command({ type: "unskip", id, isLatest });

test("a skip says what it does to those that follow the change, and to those only chained to it", () => {
  const w = world(entriesOf("a b c>a d>c e"));
  w.start({});
  while (!w.states().includes("c:running")) w.step(w.owed()[0]);
  expect(affectedBySkip(w.state(), w.state().entries[0])).toEqual({
    neverBegin: ["d"],
    neverMerge: ["c"],
    loseItsCode: ["b"],
  });
});

test("undoing a skip that ended the queue opens it again, unless there is a later one", () => {
  const w = world(entriesOf("a b>a"));
  w.command({ type: "skip", id: "a" });
  w.start({});
  expect([w.settle().status, unskip(w, "b"), unskip(w, "a", false), unskip(w, "a")]).toEqual([
    "failed",
    "not_skipped",
    "queue_ended",
    null,
  ]);
  expect([w.settle().status, builtOn(w)]).toEqual(["succeeded", "a< b<a"]);

  w.command({ type: "skip", id: "a" });
  expect([unskip(w, "a", false), w.summary().status, w.merge()]).toEqual([null, "succeeded", null]);
  expect([w.settle().status, w.merges]).toEqual(["succeeded", ["a", "b"]]);
});

test("undoing a skip does not undo a stop", () => {
  const w = world(entriesOf("a b"));
  w.start({});
  w.command({ type: "skip", id: "a" });
  w.command({ type: "stop", now: true });
  unskip(w, "a");
  expect([w.settle().status, w.releases]).toEqual(["cancelled", []]);
  w.start({});
  expect([w.settle().status, w.releases]).toEqual(["succeeded", ["a", "b"]]);
});

test("every entry that is not at work says why it waits", () => {
  const w = world(entriesOf("a b c d>c e"), failing({ "c intake": "waiting" }));
  const waits = () =>
    w.summary().queue.entries.map(whyWaiting(w.summary().queue, w.summary().reason));
  w.start({});
  while (!w.states().includes("b:running")) w.step(w.owed()[0]);
  expect(waits()).toEqual([
    "It waits for you to merge it.",
    null,
    "It went wrong.",
    "It waits for “c”, which needs you.",
    "It waits for its turn, after “b”.",
  ]);
  w.command({ type: "hold" });
  w.settle();
  expect([waits()[1], waits()[4]]).toEqual([
    "It can merge only after “a”, which is not merged yet.",
    "The queue is paused.",
  ]);
});

test("a change that was skipped stays out of those that begin after its dependent has merged", () => {
  const w = world(entriesOf("a b c"));
  w.start({});
  while (w.states() !== "a:done b:running c:ready") w.step(w.owed()[0]);
  w.command({ type: "hold" });
  w.settle();
  w.command({ type: "skip", id: "a" });
  w.merge();
  w.settle();
  w.command({ type: "resume" });
  expect([w.settle().status, builtOn(w)]).toEqual(["succeeded", "a< b<a c<b"]);
});

test("a skipped change that conflicts is not sent back, and the chain passes over what stands on it", () => {
  const w = world(entriesOf("a b c"));
  w.start({});
  overtaken(w, "b");
  w.changes.b.stale = false;
  w.command({ type: "hold" });
  w.settle();
  w.changes.a.stale = true;
  w.command({ type: "skip", id: "a" });
  w.command({ type: "resume" });
  expect([w.settle().status, w.resolutions, w.changes.c.at]).toEqual(["succeeded", [], "shipped"]);
});

test("a stopped queue offers a start, and one that is pausing says so and offers to go on", () => {
  const w = world(entriesOf("a b"));
  w.start({});
  while (w.states() !== "a:running b:ready") w.step(w.owed()[0]);
  w.command({ type: "hold" });
  expect([w.summary().queue.paused, w.actions()]).toEqual([true, ["resume", "cancel"]]);
  w.command({ type: "stop", now: false });
  expect([w.settle().status, w.actions()]).toEqual(["cancelled", ["start", "merge"]]);
});

test("a queue that was paused before it had started runs once it is started", () => {
  const w = world(entriesOf("a"));
  w.command({ type: "hold" });
  w.start({});
  expect(w.settle().status).toBe("succeeded");
});

test("a start takes up the change that a stop cut short", () => {
  const w = world(entriesOf("a b>a"));
  w.start({});
  while (w.states() !== "a:running b:ready") w.step(w.owed()[0]);
  w.command({ type: "stop", now: true });
  expect(w.settle().reason).toMatchObject({
    message: expect.stringMatching(/goes on with a, b/),
    remedies: [{ operation: "start_queue" }],
  });
  w.start({});
  expect([w.settle().status, w.states()]).toEqual(["succeeded", "a:done b:done"]);
});

test("a commit that comes after the order to merge is not merged, however the queue goes on", () => {
  const table = { "a merge": "ci_failed" };
  const w = world(entriesOf("a x:b"), failing(table));
  w.start({});
  w.settle();
  w.merge();
  w.settle();
  table["a merge"] = null;
  w.revise("a");
  for (const command of [{ type: "resume" }, { type: "look" }, { type: "resume" }]) {
    w.command(command);
    expect([w.settle().reason.message, w.merges]).toEqual([
      expect.stringMatching(/not approved the latest commit of a/),
      ["b"],
    ]);
  }
  w.merge();
  expect([w.settle().status, w.merges]).toEqual(["succeeded", ["b", "a"]]);
});

test("a stored order that names no commits is for those that the queue then knew", () => {
  const w = world(entriesOf("a b"));
  w.start({});
  w.settle();
  const order = (ids) => ({ type: "landing.ordered", landing: { ids, confirmed: true, ...TERMS } });
  const standing = { work: { commit: "revised" } };
  const events = [
    order(["a", "b"]),
    { type: "entry.changed", id: "a", changes: { standing } },
    order(["a"]),
  ];
  expect(events.reduce(queueMachine.evolve, w.state()).landing.commits.a).toBe("a");
});

test("a start runs the entries that it listed, and the rest wait for the next", () => {
  const w = world(entriesOf("a b c"));
  w.start({ mode: "merge-auto" }, { listed: ["a", "c"] });
  w.command({ type: "resume" });
  expect([w.settle().reason.code, w.merges]).toEqual(["not_started", ["a", "c"]]);
  w.start({ mode: "merge-auto" });
  expect([w.settle().status, w.merges]).toEqual(["succeeded", ["a", "c", "b"]]);
});

test("a yes to one start does not confirm another that has taken its place", () => {
  const w = world(entriesOf("a"));
  w.start({}, { confirmed: false });
  const [{ key }] = w.owed();
  w.start({ mode: "merge-auto" }, { confirmed: false });
  expect(w.command({ type: "answer", key, option: "yes", text: null })).toBe("no_question");
});

test("cycles, unknown ids and a second mode are refused", () => {
  const w = world(entriesOf("a b>a c>b"));
  const add = (text) => w.command({ type: "add", entries: entriesOf(text) });
  expect([add("a>c"), add("d>d"), add("d e>z")]).toEqual([
    "dependency_cycle",
    "dependency_cycle",
    "unknown_entry",
  ]);
  expect([w.start({}), w.start({ mode: "merge-auto" }), w.states()]).toEqual([
    null,
    "mode_fixed",
    "a:new b:new c:new",
  ]);
});

test("random queues, faults and interruptions start and merge nothing twice, out of order or unapproved, and leave nothing armed", () => {
  const property = fc.property(fc.integer(), (seed) => {
    const { chance, pick } = seeded(seed);
    const names = [..."abcdefghij"].slice(0, pick([2, 5, 10]));
    const entries = names.map((id, index) => ({
      id,
      title: id,
      repo: pick([..."xyz"]),
      after: names.slice(0, index).filter(() => chance(0.15)),
    }));
    let troubled = true;
    const MISHAPS = {
      pick: ["conflict"],
      goal: ["sleeping", "goal_unmet"],
      guess: ["failed", "none"],
      intake: ["waiting", "sleeping"],
      work: [
        "sleeping",
        "awaiting_review",
        "awaiting_review",
        "waiting",
        "failed",
        "held",
        "untested",
        "login_needed",
      ],
      merge: ["sleeping", "sleeping", "ci_failed", "merge_conflict", "check_failed", "disk_full"],
    };
    const w = world(entries, {
      trouble: (_, phase) =>
        troubled && chance(phase === "merge" ? 0.5 : 0.12) ? pick(MISHAPS[phase]) : null,
    });
    const plan = { mode: pick(MODES), order: pick(ORDERS), parallel: pick([null, null, 3]) };
    if (chance(0.5)) asGoal(w);
    for (const id of names) if (chance(0.2)) w.changes[id].clashes = pick(names);
    w.start(plan);
    for (let turn = 0; turn < 150; turn++) {
      const owed = w.owed();
      expect(w.deadEnd()).toBeNull();
      if (chance(0.1)) w.revise(pick(names));
      if (chance(0.03)) w.moves++;
      expect(w.proving().length).toBeLessThanOrEqual(plan.parallel ?? 4);
      if (owed.length === 0) {
        expect([...w.armed, ...w.kept.keys()]).toEqual([]);
        expect(w.summary().reason ?? w.summary().status).not.toBe("running");
        pick([() => w.command({ type: "resume" }), () => w.merge(), () => w.start(plan)])();
      } else if (chance(0.1)) w.act(pick(owed));
      else if (chance(0.03))
        w.command(
          pick([
            { type: "hold" },
            { type: "look" },
            { type: "skip", id: pick(names) },
            { type: "unskip", id: pick(names), isLatest: true },
            { type: "stop", now: chance(0.5) },
          ]),
        );
      else w.step(pick(owed));
    }
    troubled = false;
    expect(w.settle().status).not.toBe("running");
    expect([...w.armed, ...w.kept.keys()]).toEqual([]);
    for (const done of [w.releases, w.merges]) expect(new Set(done).size).toBe(done.length);
  });
  fc.assert(property, { seed: 11, numRuns: Number(process.env.SEEDS ?? 40) });
});

test.each([null, 2])(
  "parked entries are resumed no more at once than --parallel %s",
  (parallel) => {
    let isStuck = true;
    const entries = ["a", "b", "c"].map((id) => ({ id, title: id, repo: id, after: [] }));
    const w = world(entries, {
      trouble: (_, phase) => (isStuck && phase === "work" ? "waiting" : null),
    });
    w.start({ parallel });
    w.settle();
    expect(w.states()).toBe("a:parked b:parked c:parked");
    isStuck = false;
    w.command({ type: "resume" });
    expect(w.owed()).toHaveLength(parallel ?? 1);
    expect([w.settle().status, w.states()]).toEqual(["succeeded", "a:done b:done c:done"]);
  },
);
