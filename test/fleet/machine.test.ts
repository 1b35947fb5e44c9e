import { describe, expect, test } from "vitest";
import { readScreen, unreadPrompt } from "../../src/adapters/tmux/screen.ts";
import { markdownLines } from "../../src/features/fleet/cli/frame.ts";
import { tickView } from "../../src/features/fleet/tick.ts";
import { fleetView } from "../../src/features/fleet/view.ts";
import { screen, stage } from "./stage.ts";

const [IDLE, WORKING, MENU] = ["claude-open-50", "claude-working-50", "claude-ask-50"].map(screen);
const CACHE = "'Where should the cache live?'";

const watchOf = (f, more) => {
  const terms = {
    source: "slack",
    query: {},
    repo: "/r",
    stopStage: null,
    instructions: null,
    limit: 3,
  };
  f.tell({ type: "add-watch", name: "bugs", terms: { ...terms, ...more } });
  return () => f.state().watches.bugs;
};

describe("ticks", () => {
  test("a quiet hour makes no model call and types nothing, and each tick stores a few bytes", () => {
    const f = stage();
    f.enrol("%1", IDLE);
    f.enrol("%2", WORKING);
    watchOf(f);
    const before = f.events.length;
    f.pass(60);
    expect([f.state().tick.count, f.done.judge, f.done.send, f.done.notify, f.log()]).toEqual([
      21,
      [],
      [],
      [],
      [],
    ]);
    expect(JSON.stringify(f.events.slice(before)).length / 20).toBeLessThan(500);
  });

  test("it ticks twice as often while an agent waits, and not at all with nothing to track", () => {
    const f = stage();
    f.enrol("%1", MENU, { autoAnswer: false });
    f.pass(9);
    expect(f.state().tick.count).toBe(7);
    f.tell({ type: "remove", pane: "%1" });
    f.pass(60);
    expect(f.state().tick.count).toBe(7);
  });

  test("a pane that dies is told of, though it has no change", () => {
    const f = stage();
    f.enrol("%1", WORKING);
    f.panes["%1"] = { fate: "pane_death" };
    f.pass(10);
    expect(f.done.notify).toMatchObject([{ about: "%1", summary: "Pane %1 is gone." }]);
  });

  test.for([
    ["serve", "The operator carries ab12 on in the background."],
    ["visit", "No operator is running here to carry ab12 on."],
  ])("the death of a change's pane says what becomes of the change (%s)", ([type, words]) => {
    const f = stage();
    f.enrol("%1", { stage: "apply" }, { change: "ab12", role: "host" });
    f.tell({ type });
    f.panes["%1"] = { fate: "pane_death", run: "running" };
    f.now += 1000;
    f.tell({ type: "tick" });
    const told = `Pane %1 is gone. ${words}`;
    expect([f.done.notify[0].summary, f.log()[0]]).toEqual([told, `ab12: ${told}`]);
  });

  test("a move is reported once, and an end until it is removed", () => {
    const f = stage();
    f.tell({ type: "visit" });
    f.enrol("%1", { stage: "apply" }, { change: "ab12" });
    const deltasAt = (pane) => {
      f.now += 1000;
      f.panes["%1"] = pane;
      f.tell({ type: "tick" });
      return f
        .state()
        .tick.deltas.map(({ kind }) => kind)
        .join();
    };
    const stages = ["apply", "review", "review", "apply", "apply"];
    expect(stages.map((stage) => deltasAt({ stage }))).toEqual([
      "",
      "stage_advance",
      "",
      "review_fail",
      "",
    ]);
    expect(f.state().entries["%1"].transitionAt).toBe(f.now - 1000);
    const exited = { stage: "ship", fate: "agent_exited", shows: screen("claude-edit-80") };
    expect([deltasAt(exited), deltasAt(exited), f.state().entries["%1"].seen.stage]).toEqual([
      "agent_exited",
      "agent_exited",
      "apply",
    ]);
    const done = { stage: "apply", complete: true };
    expect([deltasAt(done), deltasAt(done), f.done.send]).toEqual(["completion", "completion", []]);
    f.tell({ type: "serve" });
    expect([f.state().entries, Object.keys(f.state().branches)]).toEqual([{}, ["ab12"]]);
  });

  test("a quiet tick has counts and one line, and every tenth the whole frame", () => {
    const f = stage();
    f.enrol("%1", IDLE, { repo: null });
    f.enrol(
      "%2",
      { shows: MENU, stage: "apply", queued: true, pr: "https://h/pull/1" },
      { autoAnswer: false, change: "a|b" },
    );
    const quiet = tickView(f.state(), true);
    expect([quiet.fleet, quiet.fleetSummary, quiet.candidates.map(({ pane }) => pane)]).toEqual([
      undefined,
      { tracked: 2, waiting: 1, idle: 1, active: 0, unknown: 0 },
      ["%2", "%1"],
    ]);
    expect(markdownLines(quiet)).toEqual([
      expect.stringMatching(/tick #1 · \*\*2 tracked\*\* · no change · 1 waiting$/),
    ]);
    f.pass(13.5);
    expect(markdownLines(tickView(f.state(), true)).join("\n")).toMatch(
      /tick #10.*📂 \*\*\/r\*\* · work.*\| ▶ \| `ab` \| 🟡 \| apply · waiting · Where.* \| https:\/\/h\/pull\/1 \|.*\(unresolved repo\)/s,
    );
  });

  test("an idle agent is nudged once after 15 minutes, then flagged once, and a waiting one never", () => {
    const f = stage();
    f.enrol("%1", { shows: IDLE, stage: "apply" });
    f.enrol("%2", { shows: screen("claude-push-80"), stage: "apply" });
    f.enrol("%3", { shows: IDLE, stage: "apply" }, { autoAnswer: false });
    f.pass(15);
    expect(f.done.send).toEqual([]);
    f.pass(120);
    expect(f.done.send.map(({ pane, keys }) => [pane, keys.by])).toEqual([["%1", "nudge"]]);
    expect(
      f
        .log()
        .filter((it) => it.includes("stuck at apply"))
        .map((it) => it.slice(0, 2)),
    ).toEqual(["%3", "%1"]);
  });
});

describe("answers", () => {
  test("yes is chosen by its label, wherever it stands", () => {
    const f = stage();
    f.enrol("%1", screen("claude-edit-80").replace("1. Yes", "1. No").replace("3. No", "3. Yes"));
    f.enrol("%2", "Overwrite a.txt? [y/N] ");
    expect(f.done.send.map(({ keys }) => keys.reply.choice)).toEqual([2, 0]);
    expect([f.done.judge, f.log()[1]]).toEqual([
      [],
      "%2: auto-answered 'Overwrite a.txt? [y/N]' → y",
    ]);
  });

  test("a menu that is left open gets its default after 30 still minutes, and holds nobody up", () => {
    const f = stage();
    f.enrol("%1", MENU);
    f.enrol("%2", "Which one?\n1) Split it\n2) Keep it whole\nChoice (default: 2): ");
    f.pass(20);
    f.panes["%1"].shows = MENU.replace("❯ 1.", "  1.").replace("  2. In", "❯ 2. In");
    f.pass(9.9);
    expect(f.done.send).toEqual([]);
    f.pass(20);
    expect(f.done.send).toHaveLength(1);
    f.pass(3);
    expect([f.done.judge.length, f.log()]).toEqual([
      2,
      [
        `%1: strategic ${CACHE} left open · notified. Please respond.`,
        "%2: strategic 'Which one?' left open · notified. Please respond.",
        "%2: auto-defaulted after 30m idle: 'Which one?' → Keep it whole",
        `%1: auto-defaulted after 30m idle: ${CACHE} → Redis`,
      ],
    ]);
  });

  test.each([
    ["trust", screen("codex-hooks-80"), null],
    ["a push", screen("opencode-push-50"), null],
    ["a menu that deploys", MENU.replace("Redis", "Deploy it"), null],
    ["several choices at once", screen("gemini-multi-80"), null],
    ["an unknown dialog", " Tidy up?\n\n ❯ 1. Yes\n   2. No\n\n enter to confirm", null],
    ["a menu, with no model", MENU, { error: "No model" }],
    ["a menu that the judge cannot read", MENU, { class: "undeterminable", reply: { choice: 0 } }],
    ["an open question", "Which port?", { class: "undeterminable", reply: null }],
    ["an open question, on a guess", "Which port?", { class: "strategic", reply: { text: "80" } }],
  ])("%s waits for a person, however long", (_, shown, judgment) => {
    const f = stage();
    f.world.judge = () => judgment;
    f.enrol("%1", shown);
    f.pass(600);
    expect([f.done.send, f.done.judge.length, f.done.notify.length]).toEqual([
      [],
      judgment ? 1 : 0,
      1,
    ]);
    f.panes["%1"].shows = WORKING;
    f.pass(3);
    expect(fleetView(f.state()).panes[0].question).toBe(null);
  });

  test.each([
    [MENU, { class: "routine", reply: { choice: 0 } }, `auto-answered ${CACHE} → Redis`, 0],
    [
      MENU,
      { class: "strategic", reply: { choice: 1 } },
      `auto-picked strategic ${CACHE} → In memory · notified`,
      1,
    ],
    [
      MENU,
      { class: "routine", reply: { choice: 2 } },
      `strategic ${CACHE} left open · notified. Please respond.`,
      1,
    ],
    [
      MENU,
      { class: "routine", reply: { text: "rm" } },
      `strategic ${CACHE} left open · notified. Please respond.`,
      1,
    ],
    [
      "Port 80 is free.\nWhich port?",
      { class: "routine", reply: { text: "80" } },
      "auto-answered 'Which port?' → 80",
      0,
    ],
  ])(
    "the judge's word is carried out only where it fits (%#)",
    (shown, judgment, line, notices) => {
      const f = stage();
      f.world.judge = () => judgment;
      f.enrol("%1", shown);
      expect([f.log(), f.done.notify.length]).toEqual([[`%1: ${line}`], notices]);
    },
  );

  test("a screen that never stands still is judged three times, and then left to a person", () => {
    const f = stage();
    f.world.judge = () => ({ class: "routine", reply: { choice: 0 } });
    f.world.send = () => ({ outcome: "changed", detail: "It changed." });
    f.enrol("%1", MENU);
    f.pass(120);
    expect([f.done.judge.length, f.state().entries["%1"].asking.status]).toEqual([3, "escalated"]);
  });

  test("keys that may have gone are not sent again, and a failing channel is logged once", () => {
    const f = stage();
    f.world.send = () => ({ outcome: "unconfirmed", detail: "Unsure." });
    f.world.notify = () => [{ channel: "ntfy", error: "Down." }];
    for (const pane of ["%1", "%2"]) f.enrol(pane, screen("codex-edit-80"));
    f.pass(120);
    expect([f.done.send.length, f.done.notify.length]).toEqual([2, 2]);
    expect(f.log().filter((it) => it.includes("notify"))).toEqual([
      "%1: notify failed (ntfy). Continuing. Down.",
    ]);
  });
});

describe("watches", () => {
  const item = (id) => ({ id, change: `c${id}` });

  test("an item is known once it is spawned, and completed at its stop stage", () => {
    const f = stage();
    f.world.poll = () => ({
      items: Array.from({ length: 203 }, (_, n) => item(`${n}`)).slice(f.done.spawn.length),
      waiting: 0,
    });
    const watch = watchOf(f);
    expect([watch().known.length, watch().known[0]]).toEqual([200, "3"]);
    Object.assign(f.changes, { c5: "complete", c6: "ended" });
    f.world.poll = () => ({ items: ["5", "6"].map(item), waiting: 0 });
    f.pass(6);
    expect([
      watch().completed,
      watch().known.includes("5"),
      watch().active.length,
      f.done.spawn.length,
    ]).toEqual([["5"], false, 201, 203]);
  });

  test("an item that two watches find at one tick is spawned once", () => {
    const f = stage();
    watchOf(f);
    f.tell({ type: "add-watch", name: "other", terms: { source: "linear", repo: "/r" } });
    f.world.poll = () => ({ items: [item("1")], waiting: 0 });
    f.pass(9);
    expect(f.done.spawn).toHaveLength(1);
  });

  test.each(["poll", "spawn"])(
    "three failures of a %s in a row pause it, and one success forgives",
    (effect) => {
      const f = stage();
      const works = f.world[effect];
      if (effect === "spawn")
        f.world.poll = () => ({ items: [item(`${f.done.poll.length}`)], waiting: 0 });
      f.world[effect] = (spec) => (f.done[effect].length === 3 ? works(spec) : { error: "No." });
      const watch = watchOf(f);
      f.pass(6);
      expect([watch().error, watch().enabled]).toEqual([null, true]);
      f.pass(60);
      expect([watch().enabled, f.done.poll.length, watch().known.length]).toEqual([
        false,
        6,
        effect === "spawn" ? 1 : 0,
      ]);
      expect(f.done.notify.filter(({ title }) => title === "watch paused")).toHaveLength(1);
    },
  );
});

describe("notes", () => {
  const add = (f, text, more) =>
    f.tell({
      type: "add-note",
      ticket: "t",
      kind: "coordination",
      text,
      refs: [],
      repo: null,
      ...more,
    });

  test("they are short, never expire while open, and never share an id", () => {
    const f = stage();
    expect([
      add(f, "é".repeat(501)),
      add(f, " "),
      add(f, "x", { kind: "lesson" }),
      add(f, "🙂".repeat(500)),
    ]).toEqual(["bad_note", "bad_note", "bad_note", null]);
    for (let n = 2; n <= 60; n++) {
      add(f, "x");
      f.pass(24 * 60);
      for (const _ of [1, 2]) f.tell({ type: "resolve-note", id: `n${n}` });
    }
    add(f, "last");
    const { notes } = fleetView(f.state(), f.now);
    expect([notes.length, notes[0].stale, notes[1].id, notes.at(-1).id]).toEqual([
      52,
      true,
      "n11",
      "n61",
    ]);
  });

  test("a wait on a merge is checked each tick, until it ends", () => {
    const f = stage();
    f.world.recheck = () => ({ merged: f.done.recheck.length === 3 ? ["n1"] : [], error: null });
    add(f, "Start the client", { kind: "dependency_wait", refs: ["#7"] });
    f.pass(60);
    expect([f.done.recheck.length, f.done.notify[0].summary]).toEqual([
      3,
      "#7 merged, which ends the wait: Start the client",
    ]);
  });
});

test("an agent whose login has expired is told of once, by that name, and gets no nudge", () => {
  const f = stage();
  const prompt = unreadPrompt(readScreen(screen("claude-expired-80")));
  f.enrol("%1", { agent: "waiting", prompt, stage: "apply" }, { change: "c" });
  f.pass(60);
  expect([f.done.notify, f.done.send]).toMatchObject([
    [{ title: "login expired", summary: expect.stringContaining("/login") }],
    [],
  ]);
});
