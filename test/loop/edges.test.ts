import { describe, expect, test } from "vitest";
import { loopMachine } from "../../src/features/loop/machine/machine.ts";
import { deadEnd } from "../support/dead-ends.ts";
import { seeded } from "../support/simulation.ts";
import { accepting, numbered, orders, redo, says, slice, stage, worker } from "./stage.ts";

const EAGER = { nodes: { supervisor: { activation: { every: "0s" } } } };
const plan = (path, more) => redo(path, { kind: "plan", ...more });
const brief = (more) => ({
  kind: "brief",
  question: "Which way?",
  constraints: "None",
  cap: "1m",
  ...more,
});
const tags = (s) => s.log.map(({ tag }) => tag);

/** Gives each result in turn, and after that audits and accepts. */
const first =
  (...results) =>
  (turn) =>
    results[turn.n - 1] ?? accepting(turn);

const correctedOnce = (node, wrong) => ({
  [node]: (turn) =>
    turn.n === 1 ? wrong : node === "executor" ? worker(["goal"])(turn) : orders(),
});

describe("a result is refused, reported and not written", () => {
  const gaps = numbered(13).map((path) => slice(path));
  test.for([
    [
      "executor",
      { ...says({ next: null }), ...orders(redo("a")) },
      '"directives" is not in the write-set of executor',
    ],
    ["executor", says({}), "ledger.next is missing"],
    ["executor", says({ next: null, status: "closed" }), "status"],
    ["executor", says({ next: slice("../a") }), "must be relative"],
    ["executor", says({ next: null, gaps }), "has room for 12 more, not 13"],
    ["supervisor", { ...orders(), ...says({}) }, '"ledger" is not in the write-set of supervisor'],
    ["supervisor", orders({ kind: "nudge" }), "kind: must be one of accept, redo"],
    ["supervisor", orders(redo("a", { verify: undefined })), "issue.0.verify"],
    [
      "supervisor",
      orders(redo("a", { context: ["C-09"] })),
      "C-09 is no context id. There are: C-01",
    ],
    [
      "supervisor",
      orders({ kind: "accept", boundary: "goal@0000000", reason: "Yes" }),
      "awaits no verdict",
    ],
    [
      "supervisor",
      { directives: { summary: "", standing: numbered(13) } },
      "STANDING has room for 12 more, not 13",
    ],
  ])("from the %s: %j", async ([node, wrong, words]) => {
    const s = stage(
      { ...EAGER, context: { "C-01": "Read a" } },
      { executor: worker(numbered(4)), ...correctedOnce(node, wrong) },
    );
    await s.play(() => s.of(node).length === 2);
    expect(s.refusals).toEqual([expect.stringContaining(words)]);
    expect([s.state.directives.last, s.state.directives.standing, s.ledger.gaps]).toEqual([
      0,
      [],
      [],
    ]);
  });

  test("beyond its node's authority", async () => {
    const nodes = { supervisor: { ...EAGER.nodes.supervisor, authority: "accept" } };
    const s = await stage(
      { nodes },
      { executor: worker(["a", "goal"]), supervisor: first(orders(plan("b"))) },
    ).play();
    expect(s.refusals[0]).toContain('needs the authority "plan"');
    expect(s.commits).toEqual([{ a: 1, goal: 1 }]);
  });
});

describe("directives", () => {
  test("come before the slice as redo, convergence, plan, and the watermark never skips", async () => {
    const s = stage(
      { ...EAGER, limits: { converge_rounds: 3 } },
      { executor: worker(numbered(9)), supervisor: first(orders(plan("p"), redo("r"))) },
    );
    await s.play(() => s.log.length === 3);
    expect([s.ledger.watermark, s.ledger.foldedAhead]).toEqual([0, [2]]);
    await s.play(() => s.log.length === 6);
    expect(tags(s)).toEqual([null, null, "D-002", "CONVERGE", "D-001", null]);
    expect([s.ledger.watermark, s.ledger.foldedAhead, s.files.r, s.files.p]).toEqual([2, [], 1, 1]);
    expect(s.replayed()).toEqual(s.run);
  });

  test("are not folded by a round that fails, and another can supersede one", async () => {
    const stuck = redo("r", { verify: "lacks f1" });
    const s = stage(EAGER, {
      executor: worker(["f1", "f2", "goal"]),
      supervisor: (turn) =>
        turn.n === 1
          ? orders(stuck)
          : turn.claim?.startsWith("stall")
            ? orders(redo("r", { supersedes: "D-001" }))
            : accepting(turn),
    });
    await s.play(() => s.ledger.status === "stalled");
    expect([s.ledger.watermark, s.log.at(-1)]).toMatchObject([
      0,
      { tag: "D-001", outcome: "failed" },
    ]);
    expect((await s.play()).commits).toEqual([{ f1: 1, f2: 1, r: 1, goal: 1 }]);
  });

  test("of kind stop drop the slice and end the fire with no model call", async () => {
    const s = stage(EAGER, {
      executor: worker(numbered(9)),
      supervisor: first(orders({ kind: "stop", action: "No more f.", until: "Later" })),
    });
    await s.play(() => s.ledger.watermark === 1);
    expect(s.ledger).toMatchObject({ slice: null, stopped: "No more f. Until: Later (D-001)" });
    expect(s.state.nodes.executor.dueAt).toBeGreaterThan(s.now);
  });

  test("are archived at the next append, keep rising from an empty queue, and leave STANDING alone", async () => {
    const s = stage(
      { ...EAGER, standing: "Use tabs" },
      {
        executor: worker(numbered(20)),
        supervisor: ({ n }) =>
          n === 1 || (s.ledger.watermark === 1 && s.state.directives.last === 1)
            ? orders(redo(`r${n}`))
            : orders(),
      },
    );
    await s.play(() => s.ledger.watermark === 1);
    expect(s.disk["archive/directives.md"]).toBeUndefined();
    await s.play(() => s.disk["directives.md"].includes("D-002"));
    expect(
      [s.disk["archive/directives.md"], s.disk["directives.md"]].map((text) =>
        text.match(/[DS]-\d+/g),
      ),
    ).toEqual([["D-001"], ["S-001", "D-002"]]);
  });

  test("beyond eight are deferred in sight, and every one is carried out", async () => {
    const s = stage(EAGER, {
      executor: worker(["a", "b", "goal"]),
      supervisor: first(orders(...numbered(9).map((path) => plan(path)))),
    });
    await s.play(() => s.disk["directives.md"]?.includes("D-009"));
    expect([s.state.directives.live.length, s.notes]).toEqual([8, ["directive_deferred"]]);
    expect(s.disk["directives.md"]).toMatch(/Deferred until there is room\n- D-009/);
    expect(Object.keys((await s.play()).commits[0])).toEqual(expect.arrayContaining(numbered(9)));
  });
});

describe("the supervisor", () => {
  test("sees every unaudited round and no transcript, and is not called with nothing new", async () => {
    const s = stage(
      {},
      {
        executor: (turn) => ({
          ledger: {
            ...worker(numbered(12))(turn).ledger,
            summary: "MY OWN WORDS",
            ...(turn.round === 14 && {
              ask: { question: "On?", why: "So", options: ["Yes", "No"] },
            }),
          },
        }),
      },
    );
    await s.play();
    const [audit, ...more] = s.of("supervisor");
    expect(audit.prompt.split("<unaudited-rounds>")[1].match(/Round \d+/g)).toHaveLength(14);
    expect([
      audit.prompt.includes("MY OWN WORDS"),
      audit.session,
      more,
      s.state.directives.last,
    ]).toEqual([false, null, [], 0]);
    s.now += 1e9;
    s.send({ type: "resume" });
    expect((await s.play()).of("supervisor")).toHaveLength(1);
  });

  test("has a timer of its own, which the executor's rounds do not ring", async () => {
    const s = stage(
      { nodes: { supervisor: { activation: { every: "25s" } } } },
      { executor: worker(numbered(60)) },
    );
    await s.play(() => s.of("supervisor").length === 2);
    const [one, two] = s.of("supervisor").map(({ at }) => Math.round(at / 1000));
    expect([one, two]).toEqual([25, 50]);
  });

  test("moves the checkpoint only over rounds that it had nothing to redo in", async () => {
    const s = stage(EAGER, {
      executor: worker(numbered(9)),
      supervisor: first(orders(), orders(redo("r"))),
    });
    await s.play(() => s.state.directives.last === 1);
    expect([s.treeOf(s.state.checkpoint), s.log.length > 1, s.published]).toEqual([
      { f1: 1 },
      true,
      [],
    ]);
  });
});

describe("a gate", () => {
  const TWO = { rows: { one: "has a", goal: "has goal" }, milestones: { M1: "one", M2: "goal" } };

  test("is reopened by a redo, and passes only on an accept of its exact boundary", async () => {
    const s = stage(TWO, {
      executor: worker(["a", "goal"]),
      supervisor: (turn) =>
        turn.n === 1
          ? orders(redo("a"))
          : turn.n < 4
            ? accepting(s.of("supervisor")[turn.n === 2 ? 0 : 1])
            : accepting(turn),
    });
    await s.play();
    const [stale, fresh] = s.of("supervisor").map(({ claim }) => claim);
    expect(s.refusals).toEqual([`${stale} awaits no verdict. The boundary is ${fresh}`]);
    expect([s.ledger.passed, tags(s), s.summary.status]).toEqual([
      [fresh],
      [null, "D-001", null],
      "succeeded",
    ]);
  });

  test("is not passed by an accept that the owner's words overtook", async () => {
    const s = stage(TWO, { executor: worker(["a", "goal"]) });
    await s.play(() => s.of("supervisor").length === 1);
    s.send({ type: "steer", text: "Wait" });
    await s.play(() => s.ledger.watermark === 1);
    expect([s.ledger.milestone, s.notes]).toEqual([0, ["accept_outdated"]]);
  });

  test("freezes what it audits, while gaps beside it go on", async () => {
    const gaps = [slice("a"), slice("side"), slice("sly", { paths: ["sly"] })];
    const s = stage(TWO, {
      executor(turn) {
        if (turn.path === "sly") turn.files.a = 9;
        return { ledger: { ...worker(["a", "goal"])(turn).ledger, ...(turn.n === 1 && { gaps }) } };
      },
    });
    const slowAudit = (effects) => effects.find(({ spec }) => spec.step !== "supervisor");
    await s.play(() => s.log.length === 3 && !s.state.mustRollBack, slowAudit);
    expect(s.log.map(({ tag, outcome }) => `${tag} ${outcome}`)).toEqual([
      "null closed",
      "GAP-002 closed",
      "GAP-003 failed",
    ]);
    expect([s.summary.loop.gate, s.files, s.ledger.milestone]).toEqual([
      "pending-audit",
      { a: 1, side: 1 },
      0,
    ]);
    expect((await s.play()).summary.status).toBe("succeeded");
  });

  test("is not raised while a row is open or a gap blocks", async () => {
    const s = await stage(
      {},
      {
        executor: (turn) => ({
          ledger: {
            ...worker(["a", "goal"])(turn).ledger,
            ...(turn.n === 1 && { gaps: [slice("must", { blocking: true }), slice("may")] }),
          },
        }),
      },
    ).play();
    expect([s.commits, s.of("supervisor").length]).toEqual([[{ a: 1, goal: 1, must: 1 }], 1]);
  });

  test("on a goal that is already met calls no executor and commits nothing", async () => {
    const s = await stage({ rows: { goal: "lacks bug" } }).play();
    expect([s.summary.status, s.summary.reason.code, s.of("executor"), s.commits]).toEqual([
      "succeeded",
      "no_change_needed",
      [],
      [],
    ]);
  });

  test("that is final resumes the work if it fails, and stops every timer if it passes", async () => {
    const s = stage({}, { supervisor: first(orders(redo("r"))) });
    await s.play(() => s.ledger.status === "exit-ready");
    await s.play(() => s.ledger.status !== "exit-ready");
    expect(s.ledger.status).toBe("active");
    await s.play();
    expect([s.ledger.status, s.commits, s.owed]).toEqual(["closed", [{ goal: 1, r: 1 }], []]);
  });

  test("is the owner's to pass when there is no supervisor", async () => {
    const s = await stage(
      { nodes: { supervisor: "off" } },
      { executor: (turn) => worker(turn.n > 2 ? ["more"] : ["goal"])(turn) },
    ).play();
    s.send({ type: "answer", option: null, text: "It needs more" });
    await s.play();
    expect(s.turns[2].prompt).toContain("It needs more");
    s.send({ type: "answer", option: "a", text: null });
    expect((await s.play()).commits).toEqual([{ goal: 1, more: 1 }]);
  });

  test("of a discovery run waits for two dry sweeps, however empty the queue", async () => {
    const finds = (files) => numbered(5).filter((path) => !(path in files));
    const s = await stage(
      { discover: "detect" },
      {
        executor: (turn) =>
          worker(turn.prompt.includes("Last sweep") ? numbered(5) : ["goal"])(turn),
      },
      { finds },
    ).play();
    const sweeps = s.events.filter(({ type, name }) => type === "step.ended" && name === "sweep");
    expect(sweeps.map(({ summary }) => Number.parseInt(summary, 10))).toEqual([5, 4, 3, 2, 2]);
    expect(s.summary.status).toBe("succeeded");
  });

  test("a commit hook's refusal goes back to the executor, and its edits are proved again", async () => {
    const hook = (files) => files.lint && { ...files, formatted: 1 };
    const s = await stage(
      {},
      {
        executor: (turn) =>
          worker(turn.prompt.includes("The hook says no.") ? ["lint"] : ["goal"])(turn),
      },
      { hook },
    ).play();
    expect(s.treeOf(s.summary.loop.proof.commit)).toEqual({ goal: 1, lint: 1, formatted: 1 });
    expect(s.published).toEqual([s.state.proof.tree]);
  });

  test("a commit hook that crosses a red line halts the loop, and nothing is shipped", async () => {
    const hook = (files) => ({ ...files, "api/v1": 1 });
    const frozen = { red_lines: [{ rule: "Frozen", paths: "api" }] };
    const s = await stage(frozen, { executor: worker(["goal"]) }, { hook }).play();
    expect([s.summary.reason?.code, s.published]).toEqual(["red_line", []]);
  });
});

describe("a brief", () => {
  const briefed = (order, scout) =>
    stage(EAGER, {
      executor: worker([...numbered(4), "goal"]),
      supervisor: first(orders(order)),
      scout,
    });

  test("starts one scout across a restart, whose findings are read once, by their pointer", async () => {
    const s = briefed(brief(), () => ({ findings: { status: "complete", answer: "GO LEFT" } }));
    await s.play(() => s.state.lanes.scout?.work.do === "turn");
    s.run = s.replayed();
    s.feed({ type: "crashed" });
    await s.play(() => s.disk["findings/B-001.md"]);
    expect(s.disk["ledger.md"]).toContain("blocked-on: findings#B-001");
    await s.play(() => s.ledger.decisions.length > 0);
    expect([
      s.ledger.pointers,
      s.state.briefs,
      s.state.lanes["(files)"].copy.archive.length,
    ]).toEqual([[], [], 2]);
    await s.play();
    expect(s.of("scout")).toMatchObject([{ timeoutMs: 60_000 }]);
    expect(s.turns.filter(({ prompt }) => prompt.includes("GO LEFT"))).toMatchObject([
      { node: "executor" },
    ]);
    expect([s.disk["findings/B-001.md"], s.disk["archive/findings-B-001.md"]]).toEqual([
      undefined,
      expect.stringContaining("GO LEFT"),
    ]);
  });

  test.for([
    ["partial", brief(), 1],
    ["blocked", brief({ cap: undefined }), 0],
  ])("ends %s at its cap or for a missing field", async ([status, order, scouts]) => {
    const s = await briefed(order, () => ({
      end: "failed",
      reason: { code: "turn_timeout", message: "Cut." },
    })).play();
    expect([s.disk["archive/findings-B-001.md"].split("\n")[0], s.of("scout").length]).toEqual([
      `Status: ${status}`,
      scouts,
    ]);
  });
});

describe("the owner", () => {
  const RESERVED = (evidence) => ({ owner_only: { schema: { paths: "db", evidence } } });
  const migrating =
    (...later) =>
    (turn) => {
      const result = worker(later)(turn);
      return turn.n === 1 ? says({ next: slice("db/1") }) : result;
    };

  test("gets a card for an owner-only edit, other work goes on, silence changes nothing, and the answer lasts", async () => {
    const s = await stage(RESERVED(), { executor: migrating("side", "goal") }).play();
    expect([s.summary.reason.code, s.files]).toEqual(["owner_decision", { side: 1, goal: 1 }]);
    const calls = s.turns.length;
    s.now += 1e9;
    s.send({ type: "resume" });
    expect([(await s.play()).turns.length, s.summary.status]).toEqual([calls, "waiting"]);
    s.send({ type: "answer", key: "OB-001", option: "a", text: null });
    s.run = s.replayed();
    expect((await s.play()).commits).toEqual([{ side: 1, goal: 1, "db/1": 1 }]);
  });

  test("can refuse it", async () => {
    const s = await stage(RESERVED(), { executor: migrating("goal") }).play();
    s.send({ type: "answer", option: "b", text: null });
    expect((await s.play()).commits).toEqual([{ goal: 1 }]);
  });

  test.for([
    [["backup", "db/1", "goal"], []],
    [["db/1", "goal"], ["card_raised"]],
  ])("is asked about %j only if the evidence was not there first", async ([paths, notes]) => {
    const s = stage(RESERVED("has backup"), { executor: worker(paths) });
    await s.play(() => s.log.length === paths.length - 1);
    expect([s.notes, s.log.at(-1).outcome]).toEqual([notes, notes.length ? "failed" : "closed"]);
  });

  test("is news once and then on the record, and is policy with --standing", async () => {
    const s = stage({}, { executor: worker([...numbered(3), "goal"]) });
    await s.play(() => s.turns.length === 2);
    s.send({ type: "steer", text: "JUST ONCE" });
    s.send({ type: "steer", text: "FOR GOOD", standing: true });
    await s.play();
    const told = (words) =>
      s
        .of("executor")
        .map(({ prompt }) => Number(words.test(prompt)))
        .join("");
    const under = (tag, words) => told(new RegExp(`<${tag}>[^<]*${words}`));
    expect(under("from-the-owner", "JUST ONCE")).toBe("001000");
    expect(under("said-earlier", "JUST ONCE")).toBe("000111");
    expect([under("directives", "JUST ONCE"), under("directives", "FOR GOOD")]).toEqual([
      "000000",
      "001111",
    ]);
    expect([s.of("supervisor")[0].prompt, s.disk["archive/edge-owner.md"]]).toEqual(
      Array(2).fill(expect.stringContaining("JUST ONCE")),
    );
    expect(s.send({ type: "steer", text: "Late" }).code).toBe("run_ended");
  });

  test("is told when the edge is full", () => {
    const s = stage();
    expect(numbered(9).map((text) => s.send({ type: "steer", text })?.code)).toEqual([
      ...Array(8),
      "edge_full",
    ]);
  });
});

const WATCHED = {
  edges: { risks: "state", alerts: "signal" },
  nodes: {
    executor: { reads: ["ledger", "directives", "findings", "owner", "alerts"] },
    supervisor: { reads: ["ledger", "directives", "owner", "risks"] },
    watcher: {
      prompt: "WATCH",
      model: "cheap",
      activation: { every: "0s" },
      reads: "diff",
      writes: ["risks", "alerts"],
      authority: "advise",
      stop: { activations: 2 },
    },
  },
};

test("a user's node reads only its read-set, writes its own edges, and stops", async () => {
  const s = await stage(WATCHED, {
    executor: worker([...numbered(4), "goal"]),
    watcher: ({ n }) => ({ risks: `RISK ${n}`, alerts: [`ALERT ${n}`] }),
  }).play();
  const heard = (node) =>
    s
      .of(node)
      .flatMap(({ prompt }) => prompt.match(/RISK \d|ALERT \d|<ledger>/g) ?? [])
      .filter((it) => node === "watcher" || it !== "<ledger>");
  expect([
    heard("executor"),
    heard("supervisor"),
    heard("watcher"),
    s.of("watcher").length,
  ]).toEqual([["ALERT 1", "ALERT 2"], ["RISK 2"], [], 2]);
});

test("in any order of events, no node overlaps itself, the watermark never falls, and only proved work ships", async () => {
  for (let seed = 0; seed < 40; seed++) {
    const { chance, pick } = seeded(seed);
    const bad = (p) => s.turns.length < 30 && chance(p);
    const trouble = () =>
      bad(0.15) &&
      pick([{ junk: 1 }, { end: "failed", reason: { code: "agent_failed", message: "No." } }]);
    const s = stage(
      {
        ...WATCHED,
        nodes: { ...WATCHED.nodes, ...(seed % 2 && EAGER.nodes) },
        rows: { one: "has f2", goal: "has goal" },
        milestones: { M1: "one", M2: "goal" },
      },
      {
        executor: (turn) =>
          trouble() ||
          (bad(0.15)
            ? says({ next: slice("f1"), gaps: [slice("g")] })
            : worker([...numbered(4), "goal"])(turn)),
        supervisor: (turn) =>
          trouble() ||
          (bad(0.5)
            ? pick([
                orders(redo("r"), plan("p")),
                orders(brief()),
                orders({ kind: "stop", action: "A", until: "B" }),
                { directives: { summary: "", breach: "X" } },
              ])
            : accepting(turn)),
        scout: () => trouble() || { findings: { status: "complete", answer: "So." } },
        watcher: () => trouble() || { alerts: ["Look"] },
      },
    );
    for (let tries = 0; tries < 40 && s.summary.status !== "succeeded"; tries++) {
      await s.play(() => chance(0.02), pick);
      expect(deadEnd(loopMachine, s.run), `seed ${seed}`).toBeNull();
      const meddling = [
        { type: "steer", text: "Go" },
        { type: "resume", rows: { one: "has f2" } },
      ];
      s.send(bad(0.3) ? pick(meddling) : { type: "resume" });
    }
    expect([seed, s.summary.status, s.commits.length, s.commits[0]]).toMatchObject([
      seed,
      "succeeded",
      1,
      { f2: expect.any(Number), goal: expect.any(Number) },
    ]);
    const marks = s.events.flatMap(({ changes }) => changes?.watermark ?? []);
    expect(marks).toEqual(marks.toSorted((a, b) => a - b));
    const open = new Set();
    for (const { type, name } of s.events.filter(
      ({ type, name }) => type.startsWith("step.") && name !== "gate",
    ))
      expect(type === "step.began" ? !open.has(name) && !!open.add(name) : open.delete(name)).toBe(
        true,
      );
    expect([open.size, s.replayed()]).toEqual([0, s.run]);
  }
});
