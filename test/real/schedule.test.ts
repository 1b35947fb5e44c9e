import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openApp } from "../../src/app/open.ts";
import { KINDS } from "../../src/features/all.ts";
import { addSchedule } from "../../src/features/schedule/add.ts";
import { fireDue } from "../../src/features/schedule/store.ts";
import { hosted } from "../support/hosted.ts";
import { scratch, toType, until } from "../support/scratch.ts";

const DAY = 24 * 3_600_000;
const TIDY = { name: "tidy", text: "Add a greeting", cron: "0 0 1 1 *" };
const ADD = ["schedule", "add", "tidy", "Add a greeting", "--cron", "@daily"];

/** Does `work` in this process, with the clock moved by so many days. */
async function daysFromNow(s, days, work) {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + days * DAY, shouldAdvanceTime: true });
  const app = openApp({ cwd: s.repo, env: s.env, kinds: KINDS });
  try {
    return await work(app);
  } finally {
    app.engine.close();
    vi.useRealTimers();
  }
}

test("missed times start one change though the operator is killed, and the next waits for its merge", async () => {
  const s = scratch();
  await daysFromNow(s, -1000, (app) => addSchedule(app, TIDY));
  expect((await s.text("schedule")).stdout).toMatch(/due since.*No operator is running/s);

  const killed = s.start(["operator", "start"], { env: { DROVER_FAULT: "schedule.stored#1" } });
  expect((await killed.done).signal).toBe("SIGKILL");
  const operator = s.start(["operator", "start"]);
  onTestFinished(() => operator.child.kill());
  const app = openApp({ cwd: s.repo, env: s.env, kinds: KINDS });
  await until(async () => (await app.engine.list())[0].summary.status === "succeeded");
  operator.child.kill();
  await operator.done;
  const [{ id }, ...others] = await app.engine.list();
  app.engine.close();
  expect(others).toEqual([]);

  const fire = (days) => daysFromNow(s, days, (it) => fireDue(it, new AbortController().signal));
  await fire(370);
  expect((await s.text("report")).stdout).toMatch(
    new RegExp(`schedule tidy +It was passed over on .*${id}, is not merged.*No operator`, "s"),
  );
  await s.run("change", "merge", id);
  expect(await fire(740)).toMatchObject([{ change: expect.not.stringMatching(id), missed: null }]);
});

test("a backup keeps a schedule, and an agent cannot remove it", async () => {
  const s = scratch();
  const { schedules } = await s.run(...ADD, "--time-zone", "asia/tokyo");
  expect(schedules).toMatchObject([
    { timeZone: "Asia/Tokyo", nextAt: expect.stringContaining("T15:00") },
  ]);
  const env = { DROVER_STEP: "apply", DROVER_RUN: "schedules" };
  const { json } = await s.start(["schedule", "remove", "tidy", "--json"], { env }).done;
  expect(json.error.code).toBe("not_for_agents");
  await s.run("backup", join(s.dir, "saved"));
  expect((await s.run("schedule", "remove", "tidy")).schedules).toEqual([]);
  rmSync(join(s.home, "blobs"), { recursive: true });
  await s.run("backup", "--restore", join(s.dir, "saved"));
  expect((await s.run("schedule")).schedules).toEqual(schedules);
});

test("permission to push and trust in the config are settled when it is added", async () => {
  const { s } = await hosted();
  await s.run("config", "unset", "--user", "forge.push");
  const { error } = await s.run(...ADD);
  expect([error.code, toType(error)]).toEqual(["no_consent", ["--push", "--local"]]);
  expect((await s.text(...ADD, "--push")).stdout).toMatch(/ships +a pull request on/);
  s.commit({ ".drover/config.yaml": "permissions: full\n" });
  const second = await s.run("schedule", "add", "more", "Add more", "--cron", "@daily");
  expect(second.error.code).toBe("untrusted");
});
