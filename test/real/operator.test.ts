import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hosted, replies } from "../support/hosted.ts";
import { LITERAL_AGENT, withQueue } from "../support/queue.ts";
import { scratch, scratchDir, until } from "../support/scratch.ts";
import { needPrograms } from "./programs.ts";

/** Its operator is stopped before the scratch is looked over for stray processes. */
function operated(s, { onTestFinished }, ...flags) {
  onTestFinished(() => s.drover("operator", "stop", ...flags));
  const settled = (id, done) =>
    until(async () => {
      await new Promise((wake) => setTimeout(wake, 500));
      const run = await s.run("show", id);
      return done(run) && run;
    });
  return Object.assign(withQueue(s), { settled });
}

const succeeded = ({ status }) => status === "succeeded";

test.concurrent("a detached queue outlives a killed operator, with nothing started twice, and goes on once it is answered", async (context) => {
  const s = operated(scratch({ agent: LITERAL_AGENT, finished: context.onTestFinished }), context);
  await s.add("a slowly");
  await s.add("b vaguely");
  const { id, code } = await s.queue("start", "--detach", "--yes");
  await s.hanging();
  const { pid, runs } = await s.run("operator", "status");
  expect([code, runs.map((run) => run.id).sort(), (await s.run("operator", "start")).pid]).toEqual([
    0,
    [id, s.ids.a].sort(),
    pid,
  ]);

  process.kill(pid, "SIGKILL");
  expect((await s.run("operator", "start", "--detach")).pid).not.toBe(pid);
  await s.settled(id, ({ reason }) => reason?.code === "entries_waiting");
  await s.run("answer", s.ids.b, "proceed");
  expect(s.states(await s.settled(id, succeeded))).toEqual({ a: "done", b: "done" });
  expect(
    s
      .calls()
      .map(({ step }) => step)
      .join(" "),
  ).toBe("intake intake plan apply apply review plan apply review");
});

test.concurrent("a detached start fails if the operator never takes the queue up", async (context) => {
  const s = operated(scratch({ agent: LITERAL_AGENT, finished: context.onTestFinished }), context);
  await s.add("a");
  const { pid } = await s.run("operator", "start", "--detach");
  s.suspend(pid);
  const started = await s
    .queue("start", "--detach", "--yes")
    .finally(() => process.kill(pid, "SIGCONT"));
  expect(started).toMatchObject({ code: 1, error: { code: "operator_silent" } });
});

test.concurrent("it fires a run's timer, and leaves alone a run that a person paused", async (context) => {
  const intake = (t) =>
    t.prompt.includes("Pause")
      ? t.hang()
      : t.n === 1
        ? "You've hit your usage limit. Try again in 5s."
        : t.intake();
  const s = operated(scratch({ agent: { intake }, finished: context.onTestFinished }), context);
  const { child, done } = s.start(["do", "Pause me", "--json"]);
  await s.hanging();
  child.kill("SIGINT");
  const paused = (await done).json;
  const limited = await s.do("--no-wait");
  await s.run("operator", "start", "--detach");
  await s.settled(limited.id, succeeded);
  expect([limited.reason.code, (await s.run("show", paused.id)).updatedAt]).toEqual([
    "usage_limit",
    paused.updatedAt,
  ]);
});

test.concurrent("it answers a comment that comes after a change has ended, and sees its merge", async (context) => {
  const { s, repo } = await hosted({
    config: { operator: { tick: "300ms" } },
    finished: context.onTestFinished,
  });
  operated(s, context);
  const { id } = await s.do();
  await s.run("operator", "start", "--detach");
  repo.say(1, { body: "Say hello twice." });
  await until(() => replies(repo.pulls[0]).length > 0);
  await s.settled(id, succeeded);
  repo.pulls[0].draft = false;
  repo.merge(repo.pulls[0]);
  await s.settled(id, ({ change }) => change.merged);
  expect(replies(repo.pulls[0])).toHaveLength(1);
});

test.concurrent("in tmux it opens one window of exactly its name, for each server", async (context) => {
  needPrograms(context, "tmux");
  const socket = join(scratchDir(context.onTestFinished, "tmux-"), "socket");
  const s = scratch({ tools: ["tmux"], finished: context.onTestFinished });
  const tmux = (...args) =>
    execFileSync("tmux", ["-S", socket, "-f", "/dev/null", ...args], {
      env: s.env,
      encoding: "utf8",
    });
  expect((await s.run("operator", "--tmux-socket", socket)).error.code).toBe("tmux_failed");
  tmux("new-session", "-d", "-n", "operator-logs", "cat");
  context.onTestFinished(() => tmux("kill-server"));
  const first = await s.run("operator", "--tmux-socket", socket);
  expect(await s.run("operator", "--tmux-socket", socket)).toMatchObject({
    running: true,
    pid: first.pid,
  });
  expect(tmux("list-windows", "-a", "-F", "#{window_name} #{window_panes}")).toBe(
    "operator-logs 1\noperator 1\n",
  );
  expect((await s.run("operator", "status")).running).toBe(false);
});

test.concurrent("the queue's demo meets a limit, holds a weakened test, outlives its operator and reports", async (context) => {
  const s = scratch({ finished: context.onTestFinished });
  const { json, stderr, code } = await s.start(["demo", "queue", "--json"], {
    env: { TMPDIR: s.dir },
  }).done;
  expect([code, json.queue.entries.map(({ verdict }) => verdict)]).toEqual([
    0,
    ["proven", "held", "proven", "proven"],
  ]);
  expect(stderr).toMatch(
    /usage limit.*killed the operator.*last process to run this died.*Needs you \(1\).*total\.test\.js:6/s,
  );
});
