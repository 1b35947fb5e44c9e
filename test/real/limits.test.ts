import { join } from "node:path";
import { expect, test } from "vitest";
import { lines, noteOf, scratch, write } from "../support/scratch.ts";

const turnsOf = (run, name) => run.steps.find((step) => step.name === name).turns;

test("a usage limit is waited out, and costs no attempt", async () => {
  const plan = (t) => (t.n === 1 ? "You've hit your usage limit. Try again in 1s." : t.plan());
  const s = scratch({ agent: { plan }, config: { agent: { max_attempts: 1 } } });
  const run = await s.do("--until", "apply");
  expect(run.reason.code).toBe("stopped_at_stage");
  expect(turnsOf(run, "plan").map(({ end }) => end)).toEqual(["limited", "completed"]);
});

test("a limit holds for another repository's run too, until a person insists", async () => {
  const intake = (t) =>
    t.fs.existsSync(`${t.scratch}/lifted`)
      ? t.intake()
      : "You've hit your session limit · resets Jan 2, 2999 3am (America/Mexico_City)";
  const s = scratch({ agent: { intake }, config: { providers: { mine: { account: "work" } } } });
  s.git("clone", "--quiet", ".", "../other");
  const first = await s.do("--no-wait", "--until", "intake");
  const second = await s.do("--no-wait", "--repo", join(s.dir, "other"));
  const waiting = {
    code: 3,
    status: "waiting",
    reason: { code: "usage_limit", message: expect.stringMatching(/account work.*2 Jan 2999/) },
  };
  expect([first, second, await s.run("resume", first.id, "--no-wait")]).toMatchObject([
    waiting,
    waiting,
    waiting,
  ]);
  expect(s.calls()).toHaveLength(1);
  expect(await s.run("report")).toMatchObject({
    decisions: [{ id: first.id, details: [expect.stringContaining("wake")] }, { id: second.id }],
    waiting: [],
    limits: [{ account: "work" }],
  });

  write(join(s.dir, "lifted"), "");
  expect((await s.run("resume", first.id, "--force")).reason.code).toBe("stopped_at_stage");
  expect((await s.run("report")).limits).toEqual([]);
});

test("an expired login waits for a person, naming the account and the fix", async () => {
  const intake = (t) =>
    t.fs.existsSync(`${t.scratch}/signed-in`)
      ? t.intake()
      : "OAuth token has expired · Please run /login";
  const s = scratch({ agent: { intake }, config: { agent: { max_attempts: 1 } } });
  const run = await s.do("--until", "intake");
  expect(run).toMatchObject({
    code: 3,
    reason: {
      code: "login_needed",
      message: expect.stringMatching(/account mine.*Sign in to mine again/),
    },
  });
  expect((await s.run("report")).decisions).toMatchObject([
    { id: run.id, choices: [{ command: `drover resume ${run.id}` }] },
  ]);
  write(join(s.dir, "signed-in"), "");
  expect((await s.run("resume", run.id)).reason.code).toBe("stopped_at_stage");
  expect(s.calls()).toHaveLength(2);
});

test("another provider takes over at a limit, is told what has happened, and that is recorded", async () => {
  function apply(t) {
    if (t.provider === "spare") return t.apply(`${t.fs.readFileSync("half.txt")} and the rest\n`);
    t.write("half.txt", "a start");
    return "You've hit your weekly limit · resets Jan 2, 2999 3am";
  }
  const s = scratch({
    agent: { apply },
    config: (it) => ({
      providers: {
        mine: { failover: "spare" },
        spare: { ...it.provider("spare"), failover: "mine" },
      },
    }),
  });
  const run = await s.do();
  expect([run.status, s.shipped(run, "greeting.txt")]).toEqual([
    "succeeded",
    "a start and the rest",
  ]);
  expect(s.calls().map(({ step, provider }) => `${step} ${provider}`)).toEqual([
    "intake mine",
    "plan mine",
    "apply mine",
    "apply spare",
    "review spare",
  ]);
  const [before, after] = s.calls("apply");
  expect(after.session).not.toBe(before.session);
  expect(after.prompt).toMatch(
    /Add a greeting.*plan \(visit 1\).*# Step: apply.*taking this step over/s,
  );
  expect(run.steps.find(({ name }) => name === "apply")).toMatchObject({
    provider: "spare",
    context: { reused: false, reason: "failover" },
    turns: [
      { provider: "mine", end: "limited" },
      { provider: "spare", end: "completed" },
    ],
  });
  expect(noteOf(run, "failover")).toMatch(/^spare takes apply over from mine.*usage limit/);
});

test("a spent budget parks the run until it is raised, and is printed at the start", async () => {
  const s = scratch({ config: { budget: { run: { turns: 2 } } } });
  const { json: run, code, stderr } = await s.drover("do", "Add a greeting");
  expect(stderr).toMatch(/budget +\$50, 100M tokens, 2 turns, 8h; a day, \$250/);
  expect([code, run.reason.code, run.usage.costUsd]).toEqual([3, "budget_spent", null]);
  expect((await s.run("resume", run.id)).reason.code).toBe("budget_spent");
  expect(await s.run("resume", run.id, "--budget", "turns=lots")).toMatchObject({
    code: 2,
    error: { code: "invalid_budget" },
  });
  expect((await s.text("report")).stdout).toMatch(
    new RegExp(
      `Needs you.*drover resume ${run.id} --budget turns=4.*mine +cost unknown · 2 turns`,
      "s",
    ),
  );
  expect(s.calls()).toHaveLength(2);
  expect((await s.run("resume", run.id, "--budget", "turns=4")).status).toBe("succeeded");
});

test("a budget of time stops a turn midway, and keeps its edits", async () => {
  const intake = (t) => {
    t.write(`${t.dir}/notes.md`, "so far");
    return t.hang();
  };
  const s = scratch({ agent: { intake }, config: { budget: { run: { time: "4s" } } } });
  const run = await s.do();
  expect(run).toMatchObject({ code: 3, reason: { code: "budget_spent" } });
  expect(turnsOf(run, "intake")).toMatchObject([
    { end: "interrupted", reason: { code: "budget_spent" } },
  ]);
  expect(lines(join(s.home, "runs", run.id, "documents", "notes.md"))).toEqual(["so far"]);
});
