import { join } from "node:path";
import { stringify } from "smol-toml";
import { describe, expect, onTestFinished, test } from "vitest";
import { flow, trace } from "../support/flow.ts";
import { lines, noteOf, ROOT } from "../support/scratch.ts";
import { install, PROGRAMS } from "./installed.ts";
import { startModelServer } from "./model-server.ts";
import { needPrograms, pinned } from "./programs.ts";

const ECHO = { command: ["node", join(ROOT, "test/support/mcp-server.cjs")] };

const taskOf = ({ prompts }) => /TASK (\w+)/.exec(prompts.at(-1))?.[1];

/** A workflow on one real program. `tasks` lists the model's moves for each `TASK name` in a prompt. */
async function onProgram(context, program, body, { tasks, run = {}, config }) {
  needPrograms(context, pinned(program));
  const server = await startModelServer({
    isPrompt: (text) => /TASK \w+/.test(text),
    script(turn) {
      const moves = tasks[taskOf(turn)] ?? [];
      return (Array.isArray(moves) ? moves[turn.results.length] : moves(turn)) ?? { say: "Done." };
    },
  });
  onTestFinished(server.close);
  const s = flow(body, {
    config: null,
    env: { ...PROGRAMS[program].env(server.url), OUTER: "a secret" },
    beside: { "workflow.toml": stringify({ workflow: { graph: "test.dot" }, run }) },
  });
  install(s, program, server.url, { permissions: "full", ...config });
  const last = (task) => server.requests.findLast((it) => taskOf(it) === task);
  return { s, server, last };
}

const ECHO_CALLS = {
  claude: { tool: "mcp__echo__say" },
  opencode: { tool: "echo_say" },
  gemini: { tool: "mcp_echo_say" },
};

describe.each(Object.keys(PROGRAMS))("a workflow on the real %s", (program) => {
  test("has its folder, variables and MCP servers, and a prompt node goes on in the thread with no shell", async (context) => {
    const moves = [
      { run: "node made.cjs" },
      ECHO_CALLS[program] && { ...ECHO_CALLS[program], input: { word: "hi" } },
    ];
    // Its own file tool must still reach the top.
    const build = ({ results }) =>
      results.length === 2
        ? PROGRAMS[program].put?.(join(results[0].match(/<(\/.*)>/)[1], "../top"), "x")
        : moves[results.length];
    const { s, last } = await onProgram(
      context,
      program,
      `node [fidelity=full, thread_id=t] build [prompt="TASK build"] judge [shape=tab, prompt="TASK judge"]
      start -> build -> judge judge -> exit [label=Good] judge -> build [label=Again, weight=1]`,
      {
        run: {
          working_dir: "app",
          environment: { env: { WORD: "it's {{ env.OUTER }}" } },
          agent: { mcps: { echo: { ...ECHO, env: { MY_KEY: "{{ env.OUTER }}!" } } } },
        },
        config: { permissions: program === "codex" ? "full" : "allowlist", allow: ["node"] },
        tasks: {
          build,
          judge: [{ run: "node made.cjs again" }, { say: '{"preferred_next_label": "Good"}' }],
        },
      },
    );
    s.commit({
      "app/made.cjs": `require("fs").writeFileSync(process.argv[2] ?? "made", process.env.WORD);
        console.log("<" + process.cwd() + ">")`,
    });
    const run = await s.go();
    expect([trace(run), s.shipped(run, "app/made")]).toEqual(["build judge", "it's a secret"]);
    if (PROGRAMS[program].put) expect(s.shipped(run, "top")).toBe("x");
    // The scripted model cannot call into a namespace, which is how Codex offers a server's tools.
    if (program === "codex") expect(last("build").tools).toContain("mcp__echo");
    else expect(last("build").results[1]).toContain("hi, with a secret!");
    expect([last("judge").prompts.length, noteOf(run, "edits_set_aside")]).toEqual([2, undefined]);
    if (program === "claude" || program === "opencode") expect(last("judge").tools).toEqual([]);
  }, 240_000);
});

test.for(["claude", "codex", "opencode"])(
  "%s falls back from a model that is refused, and is no success if that one is too",
  async (program, context) => {
    const other = program === "opencode" ? "mock/first" : "other-model";
    const { s, server } = await onProgram(
      context,
      program,
      'a [prompt="TASK a"] start -> a -> exit',
      {
        run: { model: { fallbacks: [other] } },
        tasks: {
          a: () => ({
            status: program === "claude" ? 404 : 400,
            error: { type: "not_found_error", message: "model: Not that one" },
          }),
        },
      },
    );
    const run = await s.go();
    expect([run.status, run.reason.code]).toEqual(["failed", "step_failed"]);
    expect(server.requests.some(({ model }) => other.endsWith(model))).toBe(true);
  },
);

test("Claude Code keeps to a step's tools, and calls its hooks", async (context) => {
  const log = (words) => `echo ${words} >> "$SCRATCH/hook.log"`;
  const { s, last } = await onProgram(
    context,
    "claude",
    'a [prompt="TASK a", allowed_tools="Read,Bash(touch:*)", max_tokens=1234] start -> a -> exit',
    {
      run: {
        hooks: [
          {
            event: "pre_tool_use",
            matcher: "^shell$",
            script: "! grep -q secret || { echo Not that; exit 2; }",
          },
          { event: "post_tool_use", script: log("$FABRO_NODE_ID $TOOL_NAME") },
        ],
      },
      tasks: { a: ["touch fine", "touch secret", "cp fine copied"].map((run) => ({ run })) },
    },
  );
  const run = await s.go();
  expect(s.git("diff", "--name-only", "main", run.branch)).toBe("fine");
  expect(last("a")).toMatchObject({
    tools: ["Bash", "Read"],
    body: { max_tokens: 1234 },
    results: [
      expect.anything(),
      expect.stringContaining("Not that"),
      expect.stringContaining("may use only"),
    ],
  });
  expect(lines(join(s.dir, "hook.log"))).toEqual(["a Bash"]);
  expect(run.steps[0].turns[0].denials).toEqual(["$ touch secret", "$ cp fine copied"]);
});

const DAILY_QUOTA = {
  "@type": "type.googleapis.com/google.rpc.QuotaFailure",
  violations: [{ quotaId: "GenerateRequestsPerDayPerProjectPerModel" }],
};

test.for(["opencode", "gemini"])(
  "%s, named by acp.command, waits at a usage limit",
  async (program, context) => {
    const error = { code: 429, message: "Later", details: [DAILY_QUOTA] };
    const line = { opencode: "opencode acp", gemini: "gemini --acp -m 'gemini-2.5-pro'" }[program];
    const { s } = await onProgram(
      context,
      program,
      `a [prompt="TASK a", backend=acp, acp.command="${line}"] start -> a -> exit`,
      { tasks: { a: () => ({ status: 429, headers: { "retry-after": "3600" }, error }) } },
    );
    expect(await s.go("--no-wait")).toMatchObject({ code: 3, reason: { code: "usage_limit" } });
  },
);

test("Claude Code does not go on without a step's MCP server", async (context) => {
  const { s } = await onProgram(context, "claude", 'a [prompt="TASK a"] start -> a -> exit', {
    run: { agent: { mcps: { docs: { command: ["./gone"] } } } },
    tasks: {},
  });
  expect((await s.go()).reason.message).toContain("MCP server docs did not start");
});
