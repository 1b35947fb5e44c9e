import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { mount } from "../../src/kernel/mount.ts";
import { childRun, question, timer } from "../../src/kernel/waits.ts";
import { until } from "../support/scratch.ts";
import { graph, resultsOf, summaryOf, toyJournal, untilAborted } from "../support/toys.ts";

const start = (host, params, id = "run") => host.start({ id, kind: "graph", params });
const reason = { code: "why", message: "Because." };
const asking = question.owe("q", {
  reason,
  details: [],
  options: [{ id: "yes", label: "Yes" }],
  text: null,
});
const yes = { type: "answer", option: "yes", text: null };

test("a timer survives restarts, and fires at its time and not before", async () => {
  const journal = toyJournal();
  const at = (time) => journal.host(undefined, { now: () => time });
  await start(at(0), [timer.owe("t", { untilMs: 5000, reason })]);
  await at(4999).drive("run", { skipTimers: true });
  expect(await summaryOf(at(0), "run")).toMatchObject({ status: "waiting", reason });
  await at(5000).drive("run", { skipTimers: true });
  expect((await summaryOf(at(0), "run")).status).toBe("succeeded");
});

test("a timer notices that the clock has jumped", async () => {
  let now = 0;
  const host = toyJournal().host(undefined, { now: () => now });
  await start(host, [timer.owe("t", { untilMs: 86_400_000, reason })]);
  const driving = host.drive("run");
  await sleep(20);
  now = 86_400_000;
  await driving;
  expect((await summaryOf(host, "run")).status).toBe("succeeded");
});

test("a question leaves the run waiting, and takes only an answer that fits", async () => {
  const host = toyJournal().host();
  await start(host, [asking, { key: "after", after: ["q"] }]);
  await host.drive("run");
  expect(await summaryOf(host, "run")).toMatchObject({ status: "waiting", reason });
  for (const wrong of [{ option: "no" }, { option: null, text: "words" }]) {
    await expect(host.send("run", { ...yes, ...wrong })).rejects.toMatchObject({
      code: "bad_answer",
    });
  }
  await expect(host.send("run", { ...yes, key: "older" })).rejects.toMatchObject({
    code: "no_question",
  });
  await host.send("run", yes);
  await host.drive("run");
  expect(await resultsOf(host, "run")).toEqual({ q: { option: "yes", text: null }, after: "ok" });
});

describe("resources", () => {
  const needs = { resource: "slots", capacity: 2 };

  test("never have more holders than places, across hosts", async () => {
    const journal = toyJournal();
    let holders = 0;
    let most = 0;
    const perform = async () => {
      most = Math.max(most, ++holders);
      await until(() => most > 1);
      await sleep(10);
      return holders--;
    };
    const hosts = Array.from({ length: 6 }, () => journal.host({ perform }));
    await Promise.all(
      hosts.map(async (host, index) => {
        await start(host, [{ key: "a", needs }], `run${index}`);
        await host.drive(`run${index}`);
      }),
    );
    expect(most).toBe(2);
    expect((await hosts[0].list()).map(({ summary }) => summary.status)).toEqual(
      Array(6).fill("succeeded"),
    );
  });

  test("a wait in line is recorded, and ends when the holder's process has died", async () => {
    const journal = toyJournal();
    const [host, database] = [journal.host(), journal.open()];
    await start(host, [{ key: "a", needs }]);
    const self = await host.withRunHeld(
      "run",
      async () => database.get("SELECT owner FROM runs").owner,
    );
    for (const _ of [1, 2])
      database.run("INSERT INTO tickets (resource, owner) VALUES ('slots', ?)", self);
    const driving = host.drive("run");
    await until(async () => (await summaryOf(host, "run")).reason?.code === "resource_busy");
    database.run("UPDATE tickets SET owner = '1 another-boot 1' WHERE num = 1");
    await driving;
    expect((await summaryOf(host, "run")).status).toBe("succeeded");
  });
});

describe("child runs", () => {
  const child = (params) => childRun.owe("child", { kind: "graph", params });

  test("a parent waits with its child, and is told how it ended", async () => {
    const journal = toyJournal();
    const host = journal.host();
    await start(host, [child([asking])]);
    await host.drive("run");
    const { children, summary } = await host.view("run");
    expect(summary).toMatchObject({ status: "waiting", reason: { code: "child_waiting" } });

    const restarted = journal.host();
    await restarted.send(children[0], yes);
    await restarted.drive("run");
    expect(await resultsOf(host, "run")).toEqual({
      child: { run: children[0], status: "succeeded", reason: null },
    });
    expect(await host.list()).toHaveLength(2);
  });

  test.each([
    ["running", [{ key: "a" }]],
    ["waiting", [asking]],
  ])("cancelling a parent cancels its %s child", async (status, params) => {
    const host = toyJournal().host({ perform: (_, { signal }) => untilAborted(signal) });
    await start(host, [child(params)]);
    const driving = host.drive("run");
    const id = await until(async () => (await host.view("run")).children[0]);
    await until(async () => (await summaryOf(host, id)).status === status);
    await host.send("run", { type: "cancel" });
    await driving;
    expect((await summaryOf(host, id)).status).toBe("cancelled");
  });
});

describe("mounted steps", () => {
  /** Adds up `spec.times` effects, one after another. */
  const sum = {
    kind: "sum",
    events: { "sum.added": true },
    initial: { terms: [], total: null },
    decide: ({ terms }, { value }, { times }) => [
      { type: "sum.added", value, last: terms.length + 1 === times },
    ],
    evolve: ({ terms }, { value, last }) => ({
      terms: [...terms, value],
      total: last ? [...terms, value].join("+") : null,
    }),
    owed: ({ terms, total }, { name }) =>
      total ? [] : [{ key: `term-${terms.length}`, kind: "work", spec: name }],
    outcome: ({ total }) => total,
  };
  const machines = [mount(graph, [sum])];
  const nodes = [
    { key: "left", kind: "sum", spec: { name: "l", times: 3 } },
    { key: "left-2", kind: "sum", spec: { name: "r", times: 2 } },
    { key: "join", spec: "j", after: ["left", "left-2"] },
  ];

  test("two run at once, each with its own keys and state, across a restart", async () => {
    const journal = toyJournal({ machines });
    const inFlight = [];
    const first = journal.host({
      async perform(name, { key, signal }) {
        if (key.endsWith("term-0")) return `${name}0`;
        inFlight.push(key);
        return untilAborted(signal);
      },
    });
    await start(first, nodes);
    const stop = new AbortController();
    const driving = first.drive("run", { signal: stop.signal });
    await until(() => inFlight.length === 2);
    stop.abort();
    await driving;
    expect(inFlight.sort()).toEqual(["left-2/term-1", "left/term-1"]);

    const second = journal.host({ perform: async (name, { key }) => name + key.at(-1) });
    await second.drive("run");
    expect((await second.view("run")).run.state).toMatchObject({
      own: { results: { left: "l0+l1+l2", "left-2": "r0+r1", join: "jn" } },
    });
    expect((await second.view("run")).run.state.steps).toEqual({});
  });
});
