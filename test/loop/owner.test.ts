import { describe, expect, test } from "vitest";
import { BOUNDS } from "../../src/features/loop/machine/definition.ts";
import { accepting, numbered, orders, redo, says, slice, stage, worker } from "./stage.ts";

const ALONE = { nodes: { supervisor: "off" } };

/** Plans `path` when it is shown the owner's words, and otherwise works on the goal. */
const obeying = (path) => (turn) => {
  const usual = worker(["goal"])(turn);
  return turn.prompt.includes("<from-the-owner>") ? says({ next: slice(path) }) : usual;
};

test("a row that the owner corrects is measured again, and the gate that it had passed is withdrawn", async () => {
  const s = await stage(ALONE, { executor: worker(["goal", "more"]) }).play();
  const { boundary } = s.ledger.gate;
  s.send({ type: "resume", rows: { goal: "has more" } });
  await s.play();
  expect(s.ledger.gate.boundary).not.toBe(boundary);
  s.send({ type: "answer", option: "a", text: null });
  await s.play();
  expect([s.commits, s.notes]).toEqual([
    [{ goal: 1, more: 1 }],
    expect.arrayContaining(["verify_replaced"]),
  ]);
});

test("an executor that is blocked asks the owner, and the final audit knows the answer", async () => {
  const executor = (turn) => (turn.n === 1 ? "Blocked: Which goal?" : worker(["goal"])(turn));
  const s = await stage({}, { executor }).play();
  expect([s.summary.reason.code, s.refusals.length, s.of("executor").length]).toEqual([
    "agent_blocked",
    1,
    1,
  ]);
  s.answer(null, "The MARKED one");
  await s.play();
  expect(s.summary.status).toBe("succeeded");
  for (const turn of [s.of("executor")[1], s.of("supervisor").at(-1)])
    expect(turn.prompt).toContain("MARKED");
});

test("a refused commit message costs no round, and waits for the owner", async () => {
  const hook = (files, isRewritten) => (isRewritten ? files : "message");
  const s = await stage({}, {}, { hook }).play();
  const turns = s.turns.length;
  expect(s.summary.reason.message).toMatch(/Too long\.\nEdit \/d\/commit-message\.txt/);
  s.send({ type: "resume" });
  await s.play();
  expect([s.summary.status, s.turns.length]).toEqual(["succeeded", turns]);
});

describe("the owner's words", () => {
  test("reach the final audit and the ship step, long after they were read", async () => {
    const supervisor = (turn) => (turn.n === 1 ? orders(redo("more")) : accepting(turn));
    const s = stage({}, { supervisor });
    await s.play(() => s.log.length === 1);
    s.send({ type: "steer", text: "Keep it MARKED" });
    await s.play();
    const audit = s.of("supervisor").at(-1);
    expect(audit.claim).toBeDefined();
    expect(audit.prompt).toMatch(/<said-earlier>.*Keep it MARKED/s);
    expect(s.state.ship.params.origin.does).toMatch(/Write goal.*accepted it: It holds/);
    expect(s.state.ship.decisions).toMatchObject([{ kind: "steering", words: "Keep it MARKED" }]);
  });

  test("are acted on though every row is closed", async () => {
    const s = await stage(ALONE, { executor: obeying("more") }).play();
    s.send({ type: "steer", text: "Write more" });
    await s.play();
    s.send({ type: "answer", option: "a", text: null });
    await s.play();
    expect(s.commits).toEqual([{ goal: 1, more: 1 }]);
  });

  test("are acted on though the gap register is full, and what is left undone is named", async () => {
    const gaps = numbered(BOUNDS.gaps).map((path) => slice(path));
    const executor = (turn) =>
      turn.n === 1 ? says({ next: slice("goal"), gaps }) : obeying("more")(turn);
    const s = await stage(ALONE, { executor }).play();
    s.send({ type: "steer", text: "Write more" });
    await s.play();
    s.send({ type: "answer", option: "a", text: null });
    await s.play();
    expect(s.commits).toEqual([{ goal: 1, more: 1 }]);
    expect(s.notes).toEqual(expect.arrayContaining(["gaps_full", "left_undone"]));
  });

  test("outlast a round that was shown them and then undone", async () => {
    const executor = (turn) => {
      if (turn.n === 1) return says({ next: slice("never", { paths: ["a"] }) });
      if (turn.path !== "never") return obeying("more")(turn);
      turn.files.a = turn.n;
      return says({ next: null });
    };
    const s = stage({}, { executor });
    await s.play(() => s.state.open?.failures === 1);
    s.send({ type: "steer", text: "Write more" });
    await s.play();
    expect(s.commits).toEqual([{ goal: 1, more: 1 }]);
  });

  test("let the executor drop a blocking gap that nothing can close", async () => {
    const executor = (turn) => {
      if (turn.n === 1)
        return says({ next: slice("goal"), gaps: [slice("never", { blocking: true })] });
      if (turn.prompt.includes("<from-the-owner>"))
        return says({ next: null, drop_gaps: ["GAP-001"] });
      return turn.path === "never" ? says({}) : worker(["goal"])(turn);
    };
    const s = await stage({}, { executor }).play();
    expect(s.summary.reason.code).toBe("stalled");
    s.send({ type: "steer", text: "Forget that gap" });
    await s.play();
    expect(s.commits).toEqual([{ goal: 1 }]);
  });

  test("are what the supervisor needs to retire their STANDING entry", async () => {
    const supervisor = (turn) => {
      const { directives } = accepting(turn);
      return { directives: { ...directives, retire: ["S-001"] } };
    };
    const s = await stage({ standing: ["Add no library"] }, { supervisor }).play();
    expect(s.refusals[0]).toContain("S-001 is no STANDING entry that you may retire");
    expect(s.disk["directives.md"]).toContain("Add no library");

    const asked = stage({ standing: ["Add no library"] }, { supervisor });
    asked.send({ type: "steer", text: "Retire S-001" });
    await asked.play();
    expect(asked.notes).toContain("standing_retired");
    expect(asked.disk["archive/directives.md"]).toContain("Add no library");
  });
});

test("a tree that was refused from outside is claimed again once the stall is resumed", async () => {
  let isBroken = true;
  const s = await stage({}, {}, { hook: (files) => (isBroken ? null : files) }).play();
  expect(s.summary.reason.code).toBe("stalled");
  isBroken = false;
  s.feed({ type: "result", key: s.state.halt.key, value: null });
  await s.play();
  expect([s.summary.status, s.commits]).toEqual(["succeeded", [{ goal: 1 }]]);
});

describe("nothing ships", () => {
  test("on an accept that came with a breach, and the breach stays in the ledger", async () => {
    const supervisor = (turn) => {
      const { directives } = accepting(turn.n === 1 ? turn : {});
      return { directives: { ...directives, breach: "A key is in goal" } };
    };
    const s = await stage({}, { supervisor }).play();
    s.feed({ type: "result", key: s.state.halt.key, value: null });
    await s.play();
    expect([s.summary.reason?.code, s.commits]).toEqual(["red_line", []]);
    expect(s.disk["ledger.md"]).toContain("A key is in goal");
  });

  test("before a red line's command is proved against the base", async () => {
    const judged = [];
    const amend = (proof, { base }) => {
      if (base) judged.push(...proof.ran);
      return proof;
    };
    await stage({ red_lines: [{ rule: "No key", verify: "lacks key" }] }, {}, { amend }).play();
    expect(judged).toContain("lacks key");
  });
});
