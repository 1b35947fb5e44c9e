import { describe, expect, test } from "vitest";
import { noteOf } from "../support/scratch.ts";
import { agentSteps, inStep, withAgent } from "./with-agent.ts";

/** On a whole minute, since Codex tells of it to the minute. */
const RESETS_AT = Math.ceil(Date.now() / 60_000) * 60 + 2 * 3600;

const unified = (headers) =>
  Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [
      `anthropic-ratelimit-unified-${name}`,
      String(value),
    ]),
  );

const LIMIT = {
  status: 429,
  headers: {
    "x-should-retry": "false",
    ...unified({ status: "rejected", reset: RESETS_AT, "representative-claim": "five_hour" }),
  },
  error: { type: "usage_limit_reached", message: "No.", plan_type: "plus", resets_at: RESETS_AT },
};

/** A subscription with a dummy token. Whatever it would ask of its makers goes to the scripted server. */
const subscribed = (url) => ({
  ANTHROPIC_AUTH_TOKEN: undefined,
  CLAUDE_CODE_OAUTH_TOKEN: "dummy-token",
  HTTPS_PROXY: url,
});

describe.each(["claude", "codex"])("the real %s", (program) => {
  test("waits until the reset that HTTP 429 names, and is not called meanwhile", async (context) => {
    let limited = true;
    const { s, server } = await withAgent(context, program, {
      env: subscribed,
      instead: () => (limited ? LIMIT : null),
    });
    const run = await s.do("--until", "intake", "--no-wait");
    expect(run).toMatchObject({ code: 3, reason: { code: "usage_limit" } });
    expect(agentSteps(run)).toMatchObject([{ turns: [{ end: "limited" }] }]);
    expect((await s.run("report")).limits).toMatchObject([
      { until: new Date(RESETS_AT * 1000).toISOString() },
    ]);
    const calls = server.requests.length;
    expect((await s.do("--no-wait")).reason.code).toBe("usage_limit");
    expect(server.requests).toHaveLength(calls);
    limited = false;
    expect((await s.run("resume", run.id, "--force")).reason.code).toBe("stopped_at_stage");
  });

  test("tells how much of its limit is used, and a queue begins nothing past its quota", async (context) => {
    const headers = () => ({
      ...unified({ status: "allowed", "5h-utilization": 0.58, "5h-reset": RESETS_AT }),
      "x-codex-primary-used-percent": "58",
      "x-codex-primary-window-minutes": "300",
      "x-codex-primary-reset-at": String(RESETS_AT),
    });
    const { s } = await withAgent(context, program, { env: subscribed, headers });
    await s.run("queue", "add", "Add a greeting");
    const start = ["start", "--quota", "58", "--yes", "--no-wait", "--no-rehearse"];
    expect(await s.run("queue", ...start)).toMatchObject({
      reason: {
        code: "quota_reached",
        message: expect.stringContaining("has used 58% of its 5-hour limit"),
      },
      queue: { entries: [{ state: "ready" }] },
    });
  });

  test("waits for a person on HTTP 401, and goes on afterwards", async (context) => {
    let refusing = true;
    const refusal = {
      status: 401,
      headers: { "x-should-retry": "false" },
      error: { type: "authentication_error", message: "No." },
    };
    const { s } = await withAgent(context, program, { instead: () => (refusing ? refusal : null) });
    const run = await s.do("--until", "intake");
    expect(run).toMatchObject({
      code: 3,
      reason: { code: "login_needed", message: expect.stringContaining(`account ${program}`) },
    });
    refusing = false;
    expect((await s.run("resume", run.id)).reason.code).toBe("stopped_at_stage");
  });

  test("is alive in a silent tool call, and stalled when its model says nothing", async (context) => {
    const instead = (turn) => {
      if (turn.results.length === 0) return { run: "sleep 8" };
      return new Promise(() => {});
    };
    const config = { timeouts: { stall: "7s" }, agent: { max_attempts: 1 } };
    const { s, server } = await withAgent(context, program, { instead, config });
    expect((await s.do()).reason.code).toBe("stalled");
    expect(server.requests.at(-1).results).toHaveLength(1);
  });

  test("is stopped in the middle of a turn that would never end, at its budget", async (context) => {
    const run = program === "claude" ? { usd: 0.05 } : { tokens: "5k" };
    const { s } = await withAgent(context, program, {
      instead: () => ({ run: "sleep 0.2" }),
      config: { budget: { run } },
    });
    const parked = await s.do();
    expect(parked).toMatchObject({
      code: 3,
      reason: { code: "budget_spent" },
      usage: { turns: 1 },
    });
    expect(parked.usage.costUsd ?? 0).toBeLessThan(0.08);
  });
});

test("Claude Code's budget for a turn is what is left, whatever its session has cost", async (context) => {
  const { s } = await withAgent(context, "claude");
  const { id, usage } = await s.do("--until", "intake");
  // Intake took two requests, and plan and apply take six more.
  const run = await s.run(
    "resume",
    id,
    "--until",
    "apply",
    "--budget",
    String(usage.costUsd * 4.2),
  );
  expect(agentSteps(run).map(({ turns }) => turns.map(({ end }) => end).join())).toEqual(
    Array(3).fill("completed"),
  );
});

test("Codex finishes the step on which Claude Code met its limit", async (context) => {
  const instead = (turn) => (turn.body.messages && inStep("apply")(turn) ? LIMIT : null);
  const config = { agent: { session: "claude" }, providers: { claude: { failover: "codex" } } };
  const { s, turns } = await withAgent(context, "claude", {
    env: subscribed,
    also: ["codex"],
    instead,
    config,
  });
  const run = await s.do("--until", "apply");
  expect(agentSteps(run).at(-1)).toMatchObject({
    outcome: "succeeded",
    provider: "codex",
    context: { reason: "failover" },
  });
  expect(turns().at(-1).prompts).toEqual([
    expect.stringMatching(/Add a greeting.*taking this step over/s),
  ]);
});

test.for([false, true])(
  "a subscription in overage goes on only if that is allowed (%s)",
  async (allow_overage, context) => {
    const headers = () =>
      unified({
        status: "rejected",
        reset: RESETS_AT,
        "representative-claim": "five_hour",
        "overage-status": "allowed",
      });
    const config = { providers: { claude: { allow_overage } } };
    const { s } = await withAgent(context, "claude", { env: subscribed, headers, config });
    const run = await s.do("--until", "apply", "--no-wait");
    if (allow_overage)
      expect([run.reason.code, noteOf(run, "overage")]).toEqual([
        "stopped_at_stage",
        expect.any(String),
      ]);
    else
      expect(run.reason).toMatchObject({
        code: "usage_limit",
        message: expect.stringContaining("allow_overage"),
      });
  },
);

test.for([
  [undefined, /billed +your claude subscription; ANTHROPIC_API_KEY is withheld/, undefined],
  ["key", /billed +the key in ANTHROPIC_API_KEY/, "dummy-key"],
])(
  "with a subscription and a key, billing %s says which pays, and only that is sent",
  async ([billing, said, key], context) => {
    const env = (url) => ({ ...subscribed(url), ANTHROPIC_API_KEY: "dummy-key" });
    const { s, server } = await withAgent(context, "claude", {
      env,
      config: { providers: { claude: { billing } } },
    });
    expect((await s.text("do", "Greet", "--until", "intake")).stderr).toMatch(said);
    expect(new Set(server.requests.map(({ headers }) => headers["x-api-key"]))).toEqual(
      new Set([key]),
    );
  },
);
