import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { DROVER, lines, scratch, stepNames, until } from "../support/scratch.ts";

const logs = (word) => `echo ${word} >> "$SCRATCH/hook.log"`;
const hookLog = (s) => lines(join(s.dir, "hook.log"));
const states = (run) => Object.values(run.change.progress).join(" ");

test("a person moves the stages, each move is in the history, and resume goes on from there", async () => {
  const s = scratch();
  const { id, files } = await s.do("--until", "apply");
  const move = async (...words) => states(await s.run("change", words[0], id, words[1]));
  expect(await move("fail", "review")).toBe("done done failed pending pending pending");
  expect(await move("start", "review")).toBe("done done active pending pending pending");
  expect(await move("advance", "review")).toBe("done done ready pending pending pending");
  expect(await move("finish", "review")).toBe("done done done active pending pending");
  expect(await move("skip", "hydrate")).toBe("done done done skipped skipped skipped");
  expect(await move("reset", "apply")).toBe("done active pending pending pending pending");
  expect(parse(readFileSync(files.status, "utf8")).stage_metrics.review).toEqual({ iterations: 2 });
  expect(s.calls()).toHaveLength(3);

  const run = await s.run("resume", id);
  expect(run).toMatchObject({ code: 0, change: { reviewIterations: 3 } });
  const reviews = (await s.history(id)).filter(({ event }) => event === "review");
  expect(reviews.map(({ result }) => result)).toEqual(["failed", "passed", "passed"]);
});

test("a move outside the table is refused, and nothing is written", async () => {
  const s = scratch();
  const { id } = await s.do("--until", "intake");
  const before = await s.history(id);
  for (const [event, stage] of [
    ["fail", "apply"],
    ["skip", "intake"],
    ["advance", "ship"],
    ["finish", "review"],
  ]) {
    expect(await s.run("change", event, id, stage)).toMatchObject({
      code: 2,
      error: { code: "invalid_transition" },
    });
  }
  expect(await s.history(id)).toEqual(before);
});

test("closing the stages by hand is never a success", async () => {
  const s = scratch();
  const { id } = await s.do("--until", "intake");
  await s.run("change", "skip", id, "apply");
  expect(await s.run("resume", id)).toMatchObject({
    code: 1,
    status: "cancelled",
    reason: { code: "not_shipped" },
  });
});

test("refresh recomputes the derived facts and moves no stage", async () => {
  const s = scratch();
  const before = await s.do("--until", "apply");
  const { intake, plan } = before.files;
  writeFileSync(
    intake,
    readFileSync(intake, "utf8").replace("add a", "fix the").replaceAll(":90", ":50"),
  );
  writeFileSync(
    plan,
    readFileSync(plan, "utf8").replace("## Tasks", "## Tasks\n* [ ] T000 One more"),
  );
  const { change } = await s.run("change", "refresh", before.id);
  expect(change).toMatchObject({
    type: "fix",
    confidence: 4.5,
    tasks: { total: 3, done: 2 },
    progress: before.change.progress,
  });
});

test("an agent may refresh, and may not move a stage", async () => {
  const apply = (t) => {
    const drover = (words) =>
      t.sh(`node "${t.data}" change ${words} --json > /dev/null; echo $?`).trim();
    return `${t.apply()} ${drover("finish $DROVER_RUN apply")} ${drover("refresh $DROVER_RUN")}`;
  };
  const s = scratch({ agent: { apply }, data: DROVER });
  const run = await s.do();
  expect(run.steps.find(({ name }) => name === "apply").summary).toBe("Added the greeting. 2 0");
  expect(run.status).toBe("succeeded");
});

describe("hooks", () => {
  test("pre runs on every activation and post on every finish, in order", async () => {
    const both = (stage) => ({ pre: logs(`pre-${stage}`), post: logs("post-$DROVER_STAGE") });
    const s = scratch({
      agent: { review: (t) => (t.n === 1 ? t.review("Again") : t.review()) },
      config: {
        stage_hooks: { intake: both("intake"), apply: both("apply"), review: both("review") },
      },
    });
    expect((await s.do()).change.reviewIterations).toBe(2);
    const cycle = ["pre-apply", "post-apply", "pre-review"];
    expect(hookLog(s)).toEqual(["pre-intake", "post-intake", ...cycle, ...cycle, "post-review"]);
  });

  test("a failing pre hook leaves its stage as it was, also for a start by hand", async () => {
    const s = scratch({ config: { stage_hooks: { apply: { pre: 'cat "$SCRATCH/open"' } } } });
    const run = await s.do();
    expect(run).toMatchObject({
      code: 3,
      reason: { code: "hook_failed", message: expect.stringContaining("No such file") },
    });
    expect(states(run)).toBe("done pending pending pending pending pending");
    expect(await s.run("change", "start", run.id, "apply")).toMatchObject({
      code: 1,
      change: { progress: { apply: "pending" } },
    });
    writeFileSync(join(s.dir, "open"), "");
    expect((await s.run("resume", run.id)).status).toBe("succeeded");
  });

  test("a failing post hook leaves its stage done, and the next one waiting", async () => {
    const s = scratch({ config: { stage_hooks: { apply: { post: "exit 1" } } } });
    expect(states(await s.do())).toBe("done done active pending pending pending");
    expect(s.calls("review")).toEqual([]);
  });

  test("what a hook does to reviewed code is checked again, and shipped", async () => {
    const s = scratch({
      config: { stage_hooks: { ship: { pre: "echo formatted >> greeting.txt" } } },
    });
    const run = await s.do();
    expect(stepNames(run).slice(-4)).toEqual(["review", "pre-ship", "proof", "ship"]);
    expect(s.shipped(run, "greeting.txt")).toBe("hello\nformatted");
  });

  test("one that a crash cut short is run again only when a person says so", async () => {
    const pre = `${logs("ran")}; [ ! -e "$SCRATCH/slow" ] || sleep 999`;
    const s = scratch({ config: { stage_hooks: { apply: { pre } } } });
    writeFileSync(join(s.dir, "slow"), "");
    const { child, done } = s.start(["do", "Add a greeting"]);
    await until(() => existsSync(join(s.dir, "hook.log")));
    child.kill("SIGKILL");
    await done;
    const { id } = await s.latest();
    expect(await s.run("resume", id)).toMatchObject({
      code: 3,
      reason: { code: "hook_interrupted" },
    });
    expect(hookLog(s)).toHaveLength(1);
    rmSync(join(s.dir, "slow"));
    expect((await s.run("resume", id)).status).toBe("succeeded");
    expect(hookLog(s)).toHaveLength(2);
  });
});
