import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { keepAwake } from "../../src/adapters/process/awake.ts";
import { scratch, scratchDir, until, write } from "../support/scratch.ts";

test("an agent that falls silent is stopped as stalled", async () => {
  const s = scratch({
    agent: { intake: (t) => t.hang() },
    config: { timeouts: { stall: "1s" }, agent: { max_attempts: 1 } },
  });
  expect(await s.do()).toMatchObject({ status: "failed", reason: { code: "stalled" } });
});

test("time spent suspended counts against neither a turn's limit nor its budget", async () => {
  async function intake(t) {
    t.write(`${t.scratch}/hanging`, "");
    while (!t.fs.existsSync(`${t.scratch}/awake`))
      await new Promise((wake) => setTimeout(wake, 20));
    await new Promise((wake) => setTimeout(wake, 300));
    t.intake();
  }
  const config = {
    timeouts: { turn: "5s", stall: "5s" },
    budget: { run: { time: "5s" } },
    agent: { max_attempts: 1 },
  };
  const s = scratch({ agent: { intake }, config });
  const { child, done } = s.start(["do", "Greet", "--until", "intake", "--json"]);
  await s.hanging();
  child.kill("SIGSTOP");
  await sleep(5500);
  child.kill("SIGCONT");
  write(join(s.dir, "awake"), "");
  expect((await done).json.reason.code).toBe("stopped_at_stage");
});

test("what keeps the machine awake lasts until it is let go, and a refusal is told", async () => {
  const mark = join(scratchDir(), "inhibiting");
  let refusals = 0;
  const refused = () => refusals++;
  const letGo = keepAwake(
    ["sh", "-c", 'touch "$1"; cat; rm "$1"', "sh", mark],
    process.env,
    refused,
  );
  await until(() => existsSync(mark));
  letGo();
  await until(() => !existsSync(mark));
  expect(refusals).toBe(0);
  keepAwake(["sh", "-c", "exit 1"], process.env, refused);
  await until(() => refusals === 1);
});
