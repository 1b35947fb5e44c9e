import { describe, expect, test } from "vitest";
import { within } from "../../src/kernel/glob.ts";
import { accepting, numbered, orders, redo, says, slice, stage, worker } from "./stage.ts";

const outcomes = (s) => s.log.map(({ outcome }) => outcome);
const NEVER_CONVERGE = { converge_rounds: 5000, converge_lines: 1e6 };

/** Plans `first`, and then does `work` in each round. */
const planned = (first, work) => (turn) => (turn.n === 1 ? says({ next: first }) : work(turn));

describe("a round", () => {
  test("closes on Drover's own run of its command, and the met goal is shipped as it was audited", async () => {
    const s = await stage({}, { executor: worker(["a", "goal", "unneeded"]) }).play();
    expect([s.summary.status, outcomes(s), s.commits]).toEqual([
      "succeeded",
      ["closed", "closed"],
      [{ a: 1, goal: 1 }],
    ]);
    expect(s.ran).toContain("has a");
    expect(s.published).toEqual([s.summary.loop.checkpoint]);
    expect(s.owed).toEqual([]);
  });

  test("that only says it is done stays open, keeps its red result, and is undone at the third failure", async () => {
    const s = stage(
      {},
      {
        executor: planned(slice("a", { paths: ["a", "b"] }), (turn) => {
          turn.files.b = turn.n;
          return says({ summary: "All tests pass.", next: null });
        }),
      },
    );
    await s.play(() => s.log.length === 1 && !s.state.mustRollBack);
    expect(s.turns[2].prompt).toMatch(/attempt 1: `has a` exited 1\n +not so: has a/);
    expect([outcomes(s), s.turns.length, s.files]).toEqual([["failed"], 4, {}]);
    expect(s.ledger.gaps).toMatchObject([{ item: "Write a", tried: true }]);
    expect(s.disk["archive/rounds.md"].match(/exited 1/g)).toHaveLength(3);
  });

  test.for([
    ["the same slice", slice("a"), []],
    ["its command and files, in other words", slice("a", { item: "Try a again" }), []],
    ["something else", slice("b"), ["Write a"]],
  ])("that was undone is a gap unless a later one does it: %s", async ([, next, gaps]) => {
    const executor = (turn) => {
      if (turn.n === 1) return says({ next: slice("a") });
      if (turn.n === 2) turn.files.stray = 1;
      return turn.n === 3 ? says({ next }) : worker(["goal"])(turn);
    };
    const s = await stage({}, { executor }).play();
    expect(s.ledger.gaps.map(({ item }) => item)).toEqual(gaps);
    expect([s.ledger.status, s.notes.includes("left_undone")]).toEqual(["closed", gaps.length > 0]);
  });

  test("that does the next slice, on a directive, leaves it planned no longer", async () => {
    const mend = redo("b", { action: "Write b" });
    const executor = (turn) => {
      if (turn.path) turn.files[turn.path] = 1;
      return says(turn.path === "b" ? {} : { next: slice(turn.path ? "b" : "goal") });
    };
    const supervisor = (turn) => (turn.n === 1 ? orders(mend) : accepting(turn));
    const s = await stage({}, { executor, supervisor }).play();
    expect([s.commits, s.notes.includes("left_undone")]).toEqual([[{ goal: 1, b: 1 }], false]);
  });

  test("that strays from its slice fails without its command being run", async () => {
    const s = stage(
      {},
      {
        executor: planned(slice("a"), (turn) => {
          Object.assign(turn.files, { a: 1, "src/other": 1 });
          return says({ next: null });
        }),
      },
    );
    await s.play(() => s.log.length === 1 && !s.state.mustRollBack);
    expect(s.log[0]).toMatchObject({
      outcome: "failed",
      evidence: "src/other changed, outside the slice",
    });
    expect([s.files, s.ran]).toEqual([{}, ["has goal"]]);
  });

  test("that opens a closed row again does not close", async () => {
    const s = stage({ rows: { goal: "has goal", clean: "lacks a" } }, { executor: worker(["a"]) });
    await s.play(() => s.log.length === 1);
    expect(s.log[0]).toMatchObject({
      outcome: "failed",
      evidence: "clean was closed, and now `lacks a` exited 1",
    });
  });

  test("with a held proof is marked, noted and shown to the supervisor, and the goal then needs the owner", async () => {
    const s = await stage({}, {}, { holds: () => true }).play();
    expect([outcomes(s), s.summary.reason.code, s.commits]).toEqual([["held"], "held", []]);
    expect(s.notes).toContain("round_held");
    expect(s.of("supervisor")[0].prompt).toContain("Held: A test is skipped.");
    s.send({ type: "answer", option: "a", text: null });
    await s.play();
    expect([s.summary.status, s.summary.loop.proof.verdict]).toEqual(["succeeded", "held"]);
  });

  test("whose row runs no test leaves that row open", async () => {
    const amend = (proof, { base }) =>
      base ? proof : { ...proof, findings: [{ code: "no_tests", message: "", file: null }] };
    const s = stage({}, {}, { amend });
    await s.play(() => s.log.length > 0);
    expect(s.ledger.rows.goal).toMatchObject({ closed: false, evidence: "ran no test" });
  });

  test("edits made while planning are undone", async () => {
    const s = await stage(
      {},
      {
        executor: (turn) => {
          if (turn.n === 1) turn.files.early = 1;
          return worker(["goal"])(turn);
        },
      },
    ).play();
    expect(s.commits).toEqual([{ goal: 1 }]);
  });

  test.for([
    ["src", ["src/a.js", "src/x/b.js"]],
    ["./src/*.js", ["src/a.js"]],
    ["**/b.js", ["src/x/b.js", "b.js"]],
    ["a+(b).js", ["a+(b).js"]],
  ])("the path %s covers %j", ([glob, covered]) => {
    expect(within(["src/a.js", "src/x/b.js", "srcs/a.js", "b.js", "a+(b).js"], [glob])).toEqual(
      covered,
    );
  });
});

describe("a fire", () => {
  test("ends at its eighth round, active and with a slice, and the next begins after the pause", async () => {
    const s = stage({ limits: NEVER_CONVERGE }, { executor: worker(numbered(10)) });
    await s.play(() => s.summary.status === "waiting");
    expect([s.log.length, s.ledger.status, s.ledger.slice.item]).toEqual([8, "active", "Write f9"]);
    const { wakesAt } = s.summary;
    expect(wakesAt).toBeGreaterThan(s.now + 9000);
    await s.play(() => s.log.length === 9);
    expect(s.turns.at(-1)).toMatchObject({ at: wakesAt + 1, session: null });
  });

  test("gives the same prompts and the same ledger, warm and cold", async () => {
    const [warm, cold] = await Promise.all(
      [false, true].map((cold) =>
        stage({}, { executor: worker([...numbered(7), "goal"]) }, { cold }).play(),
      ),
    );
    expect([warm, cold].map((s) => s.turns.some(({ session }) => session))).toEqual([true, false]);
    expect(cold.turns.map(({ prompt }) => prompt)).toEqual(warm.turns.map(({ prompt }) => prompt));
    expect([cold.disk, cold.summary.status]).toEqual([warm.disk, "succeeded"]);
  });

  test("keeps the live files short for 1,000 rounds, with every round and directive in the archive", async () => {
    let made = 0;
    const s = stage(
      { limits: { rounds: 1000 }, nodes: { supervisor: { activation: { every: "30s" } } } },
      {
        executor: (turn) =>
          turn.converges
            ? worker([])(turn)
            : { ...worker([])(turn), ...says({ next: slice(`f${++made % 20}`) }) },
        supervisor: () => orders(redo("f0")),
      },
    );
    await s.play();
    expect([s.summary.reason.code, s.log.length]).toEqual(["round_cap", 1000]);
    expect(s.longest).toBeLessThanOrEqual(200);
    expect(s.disk["archive/rounds.md"].match(/^- Round \d+/gm)).toEqual(
      s.log.map((_, at) => `- Round ${at + 1}`),
    );
    const everywhere = `${s.disk["archive/directives.md"]}${s.disk["directives.md"]}`
      .match(/(?<=^### D-)\d+/gm)
      .map(Number);
    expect(everywhere.length).toBeGreaterThan(50);
    expect(everywhere).toEqual(everywhere.map((_, at) => at + 1));
    expect(JSON.stringify(s.state).length).toBeLessThan(15_000);
  });
});

describe("convergence", () => {
  const writing = (lines, converge) => (turn) => {
    if (turn.converges) return converge(turn);
    if (turn.path) turn.files[turn.path] = lines[turn.round - 1] ?? 1;
    return says({ next: slice(`f${turn.n}`) });
  };
  const spare = () => says({ nothing_to_remove: "All is used." });

  test.for([
    [[1, 1, 1, 1, 1], 6],
    [[100, 100, 100, 100], 6],
    [[100, 301], 3],
  ])("after rounds of %j lines is round %i", async ([lines, round]) => {
    const s = stage({}, { executor: writing(lines, spare) });
    await s.play(() => s.log.length === round);
    expect(s.log.map(({ tag }) => tag)).toEqual([...Array(round - 1).fill(null), "CONVERGE"]);
    expect([s.ledger.since, s.log.at(-1).evidence]).toEqual([
      { rounds: 0, net: 0 },
      expect.stringContaining("nothing to remove: All is used."),
    ]);
  });

  test("that adds lines, or changes nothing without a reason, resets nothing and lets no feature in", async () => {
    const s = stage(
      {},
      {
        executor: writing([500], (turn) => {
          if (turn.round === 2) turn.files.feature = 5;
          return says({});
        }),
      },
    );
    await s.play(() => s.log.length === 3);
    expect(s.log.slice(1).map(({ tag, outcome, evidence }) => [tag, outcome, evidence])).toEqual([
      ["CONVERGE", "failed", "a convergence round added 5 net lines"],
      ["CONVERGE", "failed", expect.stringContaining("must delete code")],
    ]);
    expect(s.ledger.since).toEqual({ rounds: 1, net: 500 });
  });
});

describe("a stall", () => {
  const idle = () => says({ next: slice("a") });

  test("is claimed after two rounds that moved only the ledger, and halts once it is confirmed", async () => {
    const s = await stage({}, { executor: idle }).play();
    expect([outcomes(s), s.ledger.status, s.summary.reason.code]).toEqual([
      ["idle", "idle"],
      "stalled",
      "stalled",
    ]);
    expect(s.summary.reason.message).toContain("It holds.");
  });

  test("is revived by a redo only so often, and the owner's word revives it again", async () => {
    let helped = false;
    const s = await stage(
      {},
      {
        executor: (turn) => (helped ? worker(["goal"])(turn) : idle()),
        supervisor: (turn) => (helped ? accepting(turn) : orders(redo("a"))),
      },
    ).play();
    expect([s.of("supervisor").filter(({ claim }) => claim).length, s.summary.reason.code]).toEqual(
      [2, "stalled"],
    );
    helped = true;
    s.send({ type: "steer", text: "Try harder" });
    expect((await s.play()).summary.status).toBe("succeeded");
  });

  test("is not what a usage limit or a failing provider is", async () => {
    const reason = { code: "agent_failed", message: "It broke." };
    const troubles = [
      { end: "limited", reason },
      { deferred: reason, untilMs: 1e6 },
      { end: "failed", reason },
      { end: "failed", reason },
    ];
    const s = await stage(
      {},
      { executor: (turn) => (turn.n > 1 && troubles.shift()) || worker(["goal"])(turn) },
    ).play();
    expect([s.summary.reason.code, s.log, s.ledger.idle]).toEqual(["agent_failed", [], 0]);
    s.send({ type: "resume" });
    expect(outcomes(await s.play())).toEqual(["closed"]);
  });

  test("is where replies that can never be read end", async () => {
    const s = await stage({}, { executor: () => ({ done: true }) }).play();
    expect([outcomes(s), s.summary.reason.code]).toEqual([["failed", "failed"], "stalled"]);
  });
});

describe("a halt", () => {
  test.for([
    [{ rule: "Keep the API", paths: "api/**" }, "Keep the API (api/v1 changed)"],
    [{ rule: "Keep the API", verify: "lacks api/v1" }, "Keep the API (`lacks api/v1` exited 1)"],
  ])(
    "at the red line %j undoes the round, and its reason survives a restart",
    async ([line, words]) => {
      const s = await stage({ red_lines: [line] }, { executor: worker(["api/v1"]) }).play();
      expect([s.summary.reason, s.files]).toEqual([
        {
          code: "red_line",
          message: expect.stringContaining(words),
          remedies: [expect.objectContaining({ operation: "steer_run" })],
        },
        {},
      ]);
      s.run = s.replayed();
      s.feed({ type: "crashed" });
      expect([s.owed.map(({ kind }) => kind), s.summary.reason.code]).toEqual([
        ["hold"],
        "red_line",
      ]);
    },
  );

  test("at a breach that the supervisor finds stops the executor's turn at once", async () => {
    const s = stage(
      { nodes: { supervisor: { activation: { every: "0s" } } } },
      {
        executor: worker(numbered(9)),
        supervisor: () => ({ directives: { summary: "No.", breach: "A key is in f1" } }),
      },
    );
    await s.play();
    expect([s.summary.reason.code, s.files, s.state.checkpoint]).toEqual([
      "red_line",
      { f1: 1 },
      null,
    ]);
  });

  test("at a spent budget leaves no timer running", async () => {
    const deferred = { code: "budget_spent", message: "Spent." };
    const s = await stage(
      {},
      {
        executor: (turn) => (turn.n === 3 ? { deferred, untilMs: null } : worker(["a", "b"])(turn)),
      },
    ).play();
    expect([s.summary.reason, s.replayed().state, s.of("supervisor")]).toEqual([
      deferred,
      s.run.state,
      [],
    ]);
  });

  test("at the cap does not take a goal that its last round met, and resuming lifts it", async () => {
    const agents = { executor: worker(["a", "goal"]) };
    expect((await stage({ limits: { rounds: 2 } }, agents).play()).summary.status).toBe(
      "succeeded",
    );
    const s = await stage({ limits: { rounds: 1 } }, agents).play();
    expect(s.summary.reason.code).toBe("round_cap");
    s.send({ type: "resume" });
    expect((await s.play()).summary.status).toBe("succeeded");
  });
});
