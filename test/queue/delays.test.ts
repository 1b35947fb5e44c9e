import { expect, test } from "vitest";
import { queueMachine } from "../../src/features/queue/machine/machine.ts";
import { timesOf } from "../../src/features/queue/plan.ts";
import { quotaHandler, quotaTerms } from "../../src/features/queue/quota.ts";
import { NO_SPEND } from "../../src/steps/usage.ts";
import { drive } from "../support/driver.ts";

const HOUR = 3_600_000;
const FULL = { untilMs: 5 * HOUR, reason: { code: "quota_reached", message: "It is used." } };
const at = (untilMs) => ({ untilMs, reason: { code: "starts_later", message: "Later." } });

/** A queue of a, b and c, which logs each job with its hour. `quota` answers each look at the accounts. */
function night(plan, quota = () => ({})) {
  const log = [];
  const stands = {};
  const tend = ({ change, task }) => {
    const isWork = task.do === "release";
    if (isWork || !stands[change])
      log.push(`${isWork ? "work" : "intake"} ${change} ${Math.floor(d.now / HOUR)}`);
    stands[change] = isWork ? "shipped" : (stands[change] ?? "queued");
    const work = { from: "f", commit: change, branch: change, verdict: "proven", holds: [] };
    const released = stands[change] === "shipped";
    const rest = { reason: null, wakesAt: null, title: change, confidence: 4, spend: NO_SPEND };
    const standing = { at: stands[change], released, work: released ? work : null, ...rest };
    return { standing, refused: null, workedMs: 0 };
  };
  const worked = () => log.filter((it) => it.startsWith("work"));
  const check_quota = () => ({ over: null, unknown: [], ...quota(worked().length, d.now) });
  const d = drive(queueMachine, null, { tend, check_quota });
  const usual = { mode: "cherry-pick-ladder", order: "given", parallel: null, deadlineMs: null };
  const start = (more) => d.send({ type: "start", confirmed: true, plan: { ...usual, ...more } });
  d.send({ type: "add", entries: [..."abc"].map((id) => ({ id, repo: "r", after: [] })) });
  start(plan);
  const untilAsleep = () => d.play(() => d.summary.wakesAt !== undefined);
  return { d, log, stands, worked, start, untilAsleep };
}

test("intakes run at once, and the work at its time, through a pause and a resume", async () => {
  const { d, log, worked, untilAsleep } = night({ notBefore: at(3 * HOUR) });
  await untilAsleep();
  expect(log.sort()).toEqual(["intake a 0", "intake b 0", "intake c 0"]);
  expect(d.summary).toMatchObject({ wakesAt: 3 * HOUR, reason: { code: "starts_later" } });
  d.send({ type: "hold" });
  expect([d.summary.reason.code, d.summary.wakesAt]).toEqual(["paused", undefined]);
  d.send({ type: "resume" });
  await d.play();
  expect(worked()).toEqual(["work a 3", "work b 3", "work c 3"]);
  expect(d.summary.queue.at).toBeUndefined();
});

test("a pause outlasts the time, and a machine that slept past the deadline begins nothing", async () => {
  const { d, worked, untilAsleep } = night({ notBefore: at(HOUR), deadlineMs: 2 * HOUR });
  await untilAsleep();
  d.send({ type: "hold" });
  d.now = 1.5 * HOUR;
  d.send({ type: "look" });
  expect((await d.play()).summary.reason.code).toBe("paused");
  d.now = 4 * HOUR;
  d.send({ type: "resume" });
  expect([(await d.play()).summary.reason.code, worked()]).toEqual(["deadline", []]);
});

test("a question that is answered before the time is heard of then", async () => {
  const { d, stands, worked, untilAsleep } = night({ notBefore: at(HOUR) });
  Object.assign(stands, { a: "waiting", b: "waiting", c: "waiting" });
  await untilAsleep();
  stands.b = "queued";
  await d.play();
  expect(worked()).toEqual(["work b 1"]);
});

test("at its quota it begins nothing, and goes on when the limit resets", async () => {
  const quota = (done, now) => (done > 0 && now < FULL.untilMs ? { over: FULL } : {});
  const { d, worked, untilAsleep } = night({ quota: 70 }, quota);
  await untilAsleep();
  expect(d.summary.queue.quota).toEqual({ percent: 70, reached: "It is used.", unguarded: [] });
  d.send({ type: "resume" });
  await d.play();
  expect(worked()).toEqual(["work a 0", "work b 5", "work c 5"]);
  expect(d.summary.queue.quota.reached).toBeNull();
});

test("work under way finishes, and a reset after the deadline begins nothing", async () => {
  let looks = 0;
  const plan = { quota: 70, parallel: 3, deadlineMs: 2 * HOUR };
  const { d, worked, start } = night(plan, () => (++looks > 2 ? { over: FULL } : {}));
  await d.play();
  expect(worked().sort()).toEqual(["work a 0", "work b 0"]);
  expect(d.summary.reason.message).toMatch(/deadline has passed.*its quota was used/);
  start({ quota: null });
  expect((await d.play()).summary.status).toBe("succeeded");
});

test("each change that began with no figure is counted", async () => {
  const { d } = night({ quota: 70 }, (done) => ({ unknown: done < 2 ? ["mine"] : [] }));
  await d.play();
  expect(d.summary.queue.quota.unguarded).toEqual([
    expect.stringMatching(/mine had not told.*did not guard 2 changes/),
  ]);
});

test.for([
  [{ at: "23:00", deadline: "07:00" }, 6, [12, 23], [13, 7]],
  [{ at: "23:00", deadline: "8h" }, 18, [12, 23], [13, 7]],
  [{ at: "5pm", deadline: "07:00" }, 18, [13, 17], [14, 7]],
])("%j, typed at %i, is one stretch", ([flags, hour, start, end]) => {
  const time = (day, hours) => new Date(2027, 0, day, hours).getTime();
  expect(timesOf(flags, null, time(12, hour))).toMatchObject({
    notBefore: { untilMs: time(...start) },
    deadlineMs: time(...end),
  });
});

test("a later start keeps the time unless it says now, and a time that cannot work is refused", () => {
  const earlier = { notBefore: at(HOUR), deadlineMs: 2 * HOUR };
  expect(timesOf({}, earlier, 0).notBefore.untilMs).toBe(HOUR);
  expect(timesOf({ at: "now" }, earlier, 0).notBefore).toBeNull();
  expect(() => timesOf({ at: "3h" }, earlier, 0)).toThrow(/is not after the start/);
  expect(() => timesOf({ at: "tonight" }, null, 0)).toThrow(/tonight is no time/);
  expect(() => timesOf({ at: "2020-01-01T23:00" }, null, Date.now())).toThrow(/has passed/);
});

test.for([
  ["a subscription", {}, 69.9, false, [], /had used 69.9% of its 5-hour limit\.$/],
  ["a subscription", {}, 70, true, [], /had used 70%/],
  ["a subscription", {}, null, false, ["work"], /not guarded until it does/],
  ["a key", { credential: "ANTHROPIC_API_KEY" }, null, false, ["work"], /does not guard work/],
  ["a pane", { pane: {} }, 10, false, ["work"], /does not guard work/],
  ["a command", { driver: "command" }, null, false, ["work"], /does not guard work/],
])("%s (%j) at %s percent", async ([, how, percent, isOver, unknown, words]) => {
  const agent = { provider: "mine", account: "work", driver: "claude", credential: "login" };
  const state = {
    params: { agents: { doing: agent }, attempts: { agents: [{ ...agent, ...how }] } },
  };
  const figure = (limit, used, ms) => ({
    limit,
    percent: used,
    resetsAt: Date.now() + ms,
    toldAt: 0,
  });
  const quotas = [figure("7-day", 99, -1), ...(percent ? [figure("5-hour", percent, HOUR)] : [])];
  const app = {
    engine: { view: async () => ({ kind: "change", run: { state: { own: state } } }) },
    world: { meter: { quotas: async () => quotas } },
  };
  const found = await quotaHandler(app).perform({ change: "a", quota: 70 });
  expect([found.over !== null, found.unknown]).toEqual([isOver, unknown]);
  expect((await quotaTerms(app, { entries: [{ id: "a" }] }, { quota: 70 }))[0]).toMatch(words);
});
