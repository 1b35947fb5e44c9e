import { spawn } from "node:child_process";
import { chmodSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { platform } from "../../src/adapters/platform/current.ts";
import { processesWith } from "../support/invariants.ts";
import { AS_ORDINARY_USER, scratch, until, write } from "../support/scratch.ts";

const turnsOf = (run, name) =>
  run.steps.filter((step) => step.name === name).flatMap(({ turns }) => turns);
const sleepers = (s) =>
  processesWith(`SCRATCH=${s.dir}`).filter((words) => words.startsWith("sleep"));

describe("an agent that changes nothing", () => {
  test("has not succeeded, whatever it says and ticks", async () => {
    const s = scratch({ agent: { apply: (t) => t.tick() ?? "Implementing now" } });
    const run = await s.do();
    expect(run).toMatchObject({ code: 1, status: "failed", reason: { code: "no_change" } });
    expect([s.calls("apply").length, s.calls("review").length]).toEqual([3, 0]);
  });

  test("can say that no change is needed, which a person then judges", async () => {
    const apply = (t) =>
      t.prompt.includes("disagrees") ? t.apply() : "**No change needed:** it greets already.";
    const s = scratch({ agent: { apply } });
    const run = await s.do();
    expect(run).toMatchObject({
      code: 3,
      reason: { code: "no_change_needed", message: expect.stringContaining("it greets already.") },
    });
    expect(run.steps.at(-1)).toMatchObject({ name: "apply", outcome: "no_change_needed" });
    expect(await s.run("answer", run.id, "accept")).toMatchObject({
      code: 0,
      reason: { code: "no_change_needed" },
      change: { commit: null },
    });
    const insisted = await s.run("answer", (await s.do()).id, "It does not");
    expect(s.changed(insisted)).toEqual(["greeting.txt"]);
  });
});

describe.each([
  [
    "a PID namespace",
    {},
    'env -i SCRATCH="$SCRATCH" "$(command -v setsid)" "$(command -v sleep)" 9999 &',
  ],
  ["a group and a tag", { DROVER_NO_NAMESPACE: "1" }, ""],
])("under %s", (_, env, more) => {
  const unavailable = !env.DROVER_NO_NAMESPACE && platform.pidNamespace(process.env).length === 0;
  const it = test.skipIf(unavailable && !process.env.CI);

  it("a turn ends when its process exits, and no descendant survives it", async () => {
    const apply = (t) => {
      const detach = `sleep 9999 & setsid sleep 9999 & (setsid sh -c 'sleep 9999 &' &) ; ${t.data} sleep 0.1`;
      const shell = t.spawn("sh", ["-c", detach], { stdio: "inherit" });
      return new Promise((resolve) => shell.on("exit", () => resolve(t.apply())));
    };
    const s = scratch({ agent: { apply, review: (t) => t.hang() }, data: more, env });
    s.start(["do", "Add a greeting"]);
    await s.hanging();
    expect(sleepers(s)).toEqual([]);
    await s.run("cancel", (await s.latest()).id);
  });

  it("cancel ends an agent that ignores SIGTERM, with its children, and no namesake", async () => {
    const apply = (t) => {
      process.on("SIGTERM", () => {});
      t.spawn("sh", ["-c", "trap '' TERM; sleep 9999"], { stdio: "inherit", detached: true });
      t.write("half.txt", "half done");
      return t.hang();
    };
    const s = scratch({ agent: { apply }, env });
    const namesake = spawn("sleep", ["9999"], { argv0: "claude", cwd: s.repo });
    onTestFinished(() => namesake.kill());
    const { done } = s.start(["do", "Add a greeting", "--json"]);
    await s.hanging();
    const { id } = await s.latest();
    expect(await s.run("cancel", id)).toMatchObject({ code: 0, status: "cancelled" });
    expect(await done).toMatchObject({ code: 1, json: { status: "cancelled" } });
    expect(processesWith(`SCRATCH=${s.dir}`)).toEqual([]);

    const { cleaned } = await s.run("clean");
    expect(s.git("show", `${cleaned[0].saved}:half.txt`)).toBe("half done");
    expect([namesake.exitCode, namesake.signalCode]).toEqual([null, null]);
  });

  it("an agent does not outlive Drover's recovery, and its conversation goes on", async () => {
    const apply = (t) => {
      if (t.n > 1) return t.sh("cat half.txt") + t.apply();
      t.write("half.txt", "half done");
      t.spawn("setsid", ["sleep", "9999"]);
      return t.hang();
    };
    const s = scratch({ agent: { apply }, env });
    const { child, done } = s.start(["do", "Add a greeting"]);
    await s.hanging();
    child.kill("SIGKILL");
    await done;
    if (env.DROVER_NO_NAMESPACE) await until(() => sleepers(s).length === 1);
    else await until(() => processesWith(`SCRATCH=${s.dir}`).length === 0);

    const listed = await s.latest();
    expect(listed).toMatchObject({ status: "waiting", reason: { code: "interrupted" } });
    const run = await s.run("resume", listed.id);
    expect(s.changed(run)).toEqual(["greeting.txt", "half.txt"]);
    expect(turnsOf(run, "apply").map(({ end }) => end)).toEqual(["interrupted", "completed"]);
    expect(new Set(s.calls("apply").map(({ session }) => session)).size).toBe(1);
  });
});

test.skipIf(platform.pidNamespace(process.env).length === 0 && !process.env.CI).each([
  ["this user", []],
  ["an ordinary user", AS_ORDINARY_USER],
])(
  "for %s an agent's id is one that no other process has, and its namespace dies with Drover",
  async (_, prefix) => {
    const apply = (t) => {
      const rights = [1, "self"].map((pid) => t.sh(`grep CapAmb /proc/${pid}/status`));
      t.write(`${t.scratch}/seen`, JSON.stringify({ pid: process.pid, rights }));
      return t.hang();
    };
    const s = scratch({ agent: { apply } });
    const { child: drover } = s.start(["do", "Greet", "--quick"], { prefix });
    await s.hanging();
    const { pid, rights } = JSON.parse(readFileSync(join(s.dir, "seen"), "utf8"));
    expect(platform.processesUnder(drover.pid)(drover.pid).children).toContain(String(pid));
    expect(rights).toEqual(Array(2).fill(expect.stringMatching(/^CapAmb:\s0+\n$/)));
    drover.kill("SIGKILL");
    await until(() => processesWith(`SCRATCH=${s.dir}`).length === 0);
  },
);

test("a 150 KB request, with quotes and substitutions in it, arrives whole and runs nothing", async () => {
  const s = scratch();
  const words = 'Don\'t `touch x` or $(touch x) "$HOME" {{dir}} $& \\n\n# not a comment';
  const request = `${words}\n${"é and more ".repeat(15_000)}the end`;
  const { json: run } = await s.start(["do", "-", "--json"], { stdin: request }).done;
  for (const step of ["intake", "review"]) expect(s.calls(step)[0].prompt).toContain(request);
  expect(s.git("log", "-1", "--format=%B", run.branch)).toContain(words);
  expect([s.repo, run.worktree].map((dir) => existsSync(join(dir, "x")))).toEqual([false, false]);
});

test("an agent that always edits and exits 1 gets three attempts in all, across a kill", async () => {
  const apply = (t) => {
    t.write(`attempt-${t.n}.txt`, "");
    console.error("out of ideas");
    process.exit(1);
  };
  const s = scratch({ agent: { apply } });
  await s.start(["do", "Add a greeting"], { env: { DROVER_FAULT: "agent.exited#4" } }).done;
  const { id } = await s.latest();
  for (const _ of [1, 2]) {
    const run = await s.run("resume", id);
    expect(run).toMatchObject({
      code: 1,
      reason: { code: "agent_failed" },
      usage: { turns: 5, costUsd: null },
    });
    expect(run.reason.message).toMatch(/3 attempts.*exited 1.*out of ideas/s);
  }
  expect(s.calls("apply")).toHaveLength(3);
  expect(s.git("ls-tree", "--name-only", `refs/drover/${id}/snapshot`)).toContain("attempt-3.txt");
});

test("--no-wait leaves a run that is backing off", async () => {
  const s = scratch({
    agent: { intake: () => process.exit(1) },
    config: { agent: { retry_delay: "1h" } },
  });
  const run = await s.do("--no-wait");
  expect(run).toMatchObject({ code: 3, reason: { code: "retry_backoff" } });
  expect((await s.run("resume", run.id, "--no-wait")).code).toBe(3);
  expect(s.calls()).toHaveLength(1);
});

describe.each(["claude", "codex"])("a misbehaving %s", (driver) => {
  test.each([
    ["exits 0 with no result", "true", "no_result"],
    ["prints half a line", `printf '{"type":"result","is_er'`, "stream_cut"],
    ["prints without end", "yes", "output_limit"],
    ["stays silent", "sleep 9999", "turn_timeout"],
    ["leaves a grandchild holding its output", "(sleep 9999 &); exit 3", "agent_failed"],
  ])("that %s ends as its own outcome", async (_, script, code) => {
    const providers = { mine: { driver, command: ["sh", "-c", script] } };
    const timeouts = { turn: code === "turn_timeout" ? "200ms" : "2m" };
    const s = scratch({
      config: { providers, timeouts, permissions: "full", agent: { max_attempts: 1 } },
    });
    expect(await s.do("--check", "none")).toMatchObject({ code: 1, reason: { code } });
  });
});

test("an agent gets no forge token, and its pushes go nowhere", async () => {
  const apply = (t) =>
    t.apply(t.sh("git push origin HEAD:refs/heads/sneaky 2>&1; git fetch origin && echo fetched"));
  const secrets = {
    GH_TOKEN: "x",
    GITHUB_TOKEN: "x",
    AWS_SECRET_ACCESS_KEY: "x",
    LINEAR_API_KEY: "x",
    OAUTH_TOKEN: "x",
    CI_JOB_TOKEN: "x",
    CI_REGISTRY_PASSWORD: "x",
    CI_REPOSITORY_URL: "x",
    ACTIONS_ID_TOKEN_REQUEST_TOKEN: "x",
    SSH_AUTH_SOCK: "x",
  };
  const s = scratch({
    agent: { apply },
    env: { ...secrets, NPM_TOKEN: "kept", ANTHROPIC_API_KEY: "x", OPENAI_API_KEY: "kept" },
    config: {
      providers: { mine: { pass_env: ["NPM_TOKEN"] } },
      worktree: { pass_env: ["OPENAI_API_KEY"] },
      check: 'test "$GH_TOKEN$ANTHROPIC_API_KEY$OPENAI_API_KEY" = kept',
    },
  });
  s.git("clone", "--quiet", "--bare", ".", "../remote.git");
  s.git("remote", "add", "origin", join(s.dir, "remote.git"));
  const run = await s.do();
  expect(s.shipped(run, "greeting.txt")).toMatch(/only-drover-pushes.*fetched/s);
  expect(s.git("ls-remote", "--heads", "origin")).not.toMatch(/sneaky|drover/);
  const [{ env }] = s.calls();
  expect(Object.keys(secrets).filter((name) => name in env)).toEqual([]);
  expect(run.change.proof.verdict).toBe("proven");
  expect(env).toMatchObject({
    NPM_TOKEN: "kept",
    ANTHROPIC_API_KEY: "x",
    DROVER_RUN: run.id,
    DROVER_STEP: "intake",
  });
});

test("a run parks if its agent program has gone, and goes on once it is back", async () => {
  const s = scratch({
    config: ({ dir }) => ({ providers: { mine: { command: [join(dir, "agent")] } } }),
  });
  const install = () => {
    write(
      join(s.dir, "agent"),
      `#!/bin/sh\nexec ${s
        .provider("mine")
        .command.map((it) => `"${it}"`)
        .join(" ")}\n`,
    );
    chmodSync(join(s.dir, "agent"), 0o755);
  };
  install();
  const { id } = await s.do("--until", "intake");
  rmSync(join(s.dir, "agent"));
  expect(await s.run("resume", id)).toMatchObject({ code: 3, reason: { code: "agent_missing" } });
  install();
  expect((await s.run("resume", id)).status).toBe("succeeded");
});

test.runIf(process.platform === "linux")(
  "with no sandbox for the installed agent, Drover asks once and never falls back by itself",
  async () => {
    const s = scratch({ config: null });
    write(join(s.dir, "bin/claude"), '#!/bin/sh\necho "$@" >> "$SCRATCH/args"; exit 1\n', 0o755);
    write(join(s.home, "config.yaml"), "agent: { max_attempts: 1 }\n");
    const run = await s.do();
    expect(run).toMatchObject({ code: 3, reason: { code: "sandbox_unavailable" } });
    expect(existsSync(join(s.dir, "args"))).toBe(false);

    const answered = await s.run("answer", run.id, "allowlist");
    expect(answered.steps.at(-1)).toMatchObject({
      provider: "claude",
      permissions: "allowlist",
      model: { requested: null },
    });
    expect(readFileSync(join(s.dir, "args"), "utf8")).not.toMatch(/--model|sandbox/);
    expect((await s.do()).reason.code).toBe("agent_failed");

    const { json } = await s.start(["resume", run.id, "--retry", "--json"], {
      env: { ANTHROPIC_API_KEY: "dummy" },
    }).done;
    expect(json.reason.code).toBe("account_changed");
  },
);
