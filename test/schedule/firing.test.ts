import { beforeEach, expect, test, vi } from "vitest";
import { scheduleHandlers } from "../../src/features/schedule/handlers.ts";
import { fateFrom } from "../../src/features/schedule/last-change.ts";
import { scheduleMachine } from "../../src/features/schedule/machine/machine.ts";
import { drive } from "../support/driver.ts";

// The machine and its handler are real. Changes are only facts, which the tests set.

const outside = { changes: new Map(), refusal: null };

const DAY = 24 * 3_600_000;

beforeEach(() => {
  Object.assign(outside, { changes: new Map(), refusal: null });
  vi.useFakeTimers({ toFake: ["Date"], now: 0 });
  return () => vi.useRealTimers();
});

function daily() {
  const { changes } = outside;
  const engine = {
    list: async ({ idPrefix: id }) => (changes.has(id) ? [{ id }] : []),
    send: async (id, { reason }) => changes.set(id, { status: "cancelled", reason }),
  };
  const app = { engine, home: { dir: "/" } };
  const facts = {
    fateOf(id) {
      const { status, reason, pull, byHand, ...change } = changes.get(id);
      return fateFrom(
        { id, kind: "change", status, reason, change },
        { isArchived: () => false, isPullOpen: () => pull === "open", byHand: () => byHand },
      );
    },
    prepare(_schedule, id) {
      if (outside.refusal) throw outside.refusal;
      return () => changes.set(id, { status: "running" });
    },
  };
  const context = { signal: new AbortController().signal, faultPoint() {} };
  const perform = (spec) => scheduleHandlers(app, facts).fire_schedule.perform(spec, context);
  const d = drive(scheduleMachine, null);
  d.send({ type: "add", schedule: { name: "a", cron: "@daily", timeZone: "UTC", nextAt: DAY } });
  async function pass(days) {
    d.now += days * DAY;
    vi.setSystemTime(d.now);
    d.send({ type: "tick" });
    for (const effect of d.owed) d.finish(effect, await perform(effect.spec));
    return d.state.schedules.a;
  }
  const leave = (facts) => changes.set(d.state.schedules.a.change, facts);
  return { d, changes, pass, leave, perform };
}

test("nothing starts early, and a week of missed times starts one change", async () => {
  const { changes, pass, leave } = daily();
  await pass(0.9);
  expect(changes.size).toBe(0);
  expect((await pass(7)).nextAt).toBe(8 * DAY);
  leave({ status: "cancelled" });
  await pass(0);
  expect(changes.size).toBe(1);
});

test("a start that is done again after a crash finds its change, days later too", async () => {
  const { d, changes, pass, perform } = daily();
  d.now = DAY;
  d.send({ type: "tick" });
  const { change } = await perform(d.owed[0].spec);
  expect(await pass(3)).toMatchObject({ change, missed: null });
  expect(changes.size).toBe(1);
});

const SHIPPED = { status: "succeeded", commit: "c" };

test.for([
  ["is under way", { status: "running" }, false],
  ["asks a question", { status: "waiting", reason: { code: "low_confidence" } }, false],
  ["is on its branch", SHIPPED, false],
  ["has an open pull request", { ...SHIPPED, pr: "url", pull: "open" }, false],
  ["failed after it was offered", { ...SHIPPED, status: "failed" }, false],
  ["was merged", { ...SHIPPED, merged: "m" }, true],
  ["was merged with git", { ...SHIPPED, byHand: "merged" }, true],
  ["had its branch deleted", { ...SHIPPED, byHand: "branch_deleted" }, true],
  ["was merged on its forge", { ...SHIPPED, pr: "url", pull: "merged" }, true],
  ["was closed on its forge", { ...SHIPPED, pr: "url", pull: "closed" }, true],
  ["was rejected", { ...SHIPPED, status: "cancelled" }, true],
  ["failed", { status: "failed" }, true],
  ["needed no change", { status: "succeeded" }, true],
])("after a change that %s", async ([, facts, starts]) => {
  const { changes, pass, leave } = daily();
  await pass(1);
  leave(facts);
  const { missed } = await pass(1);
  expect([changes.size, missed?.reason.code]).toEqual(
    starts ? [2, undefined] : [1, "last_unmerged"],
  );
});

test("one that only waits to hear that nothing had to change gives way to the next", async () => {
  const { changes, pass, leave } = daily();
  const { change } = await pass(1);
  leave({ status: "waiting", reason: { code: "no_change_needed" } });
  await pass(1);
  expect([changes.size, changes.get(change).reason.code]).toEqual([2, "superseded"]);
});

test("three failures in a row hold it until the last is rejected", async () => {
  const { changes, pass, leave } = daily();
  for (let day = 0; day < 4; day++) {
    await pass(1);
    leave({ status: "failed" });
  }
  expect((await pass(1)).missed).toMatchObject({ times: 2, reason: { code: "keeps_failing" } });
  expect(changes.size).toBe(3);
  leave({ status: "cancelled" });
  expect(await pass(1)).toMatchObject({ missed: null, failures: 0 });
});

test("a start that is refused is told of, and the next time is tried", async () => {
  const { changes, pass } = daily();
  outside.refusal = new Error("The config is not approved");
  expect((await pass(1)).missed.reason.message).toContain("not approved");
  outside.refusal = null;
  await pass(1);
  expect(changes.size).toBe(1);
});
