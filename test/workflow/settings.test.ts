import { createServer } from "node:http";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { expect, onTestFinished, test } from "vitest";
import { load } from "../../src/features/workflow/load.ts";
import { startModelServer } from "../real/model-server.ts";
import { flow, graphOf, trace } from "../support/flow.ts";
import { lines, noteOf, ROOT, scratchDir, write } from "../support/scratch.ts";

const toml = (run) => ({ "workflow.toml": stringify({ workflow: { graph: "test.dot" }, run }) });

function loaded(settings, body = "a [prompt=Go] start -> a -> exit", project = "") {
  const dir = scratchDir();
  write(join(dir, "workflow.toml"), settings);
  write(join(dir, "workflow.fabro"), graphOf(body));
  write(join(dir, ".fabro/project.toml"), project);
  return load({ cwd: dir, env: { HOME: dir } }, dir, {});
}

test("a key that is unknown, idle or of the wrong type is reported where it stands", async () => {
  const { diagnostics } = await loaded(`[run]
working_dir = "../elsewhere"
[run.modle]
[run.artifacts]
[[run.hooks]]
event = "run_start"
script = "true"
[[run.hooks]]
script = "true"
  event = "stage_begin"
[run.execution]
approval = true`);
  expect(diagnostics.map(({ rule, line, column }) => `${rule} ${line}:${column}`)).toEqual([
    "unsupported_setting 2:1",
    "unknown_setting 3:1",
    "inert_setting 4:1",
    "setting_value 10:3",
    "setting_value 12:1",
  ]);
  expect(diagnostics[1].fix).toBe("Did you mean model?");
});

test("the project's tables merge by key, and its fallbacks stand where the dots do", async () => {
  const { settings } = await loaded(
    'run.model.fallbacks.big = ["mine", "..."]\nrun.environment.env.A = "mine"',
    undefined,
    'run.model.fallbacks.big = ["theirs"]\nenvironments.default.env = { A = "theirs", B = 1 }',
  );
  expect([settings.fallbacks, settings.env]).toEqual([
    { big: ["mine", "theirs"] },
    { A: "mine", B: "1" },
  ]);
});

test("parallel branches share no session, so their models may differ", async () => {
  const rules = async (after) => {
    const body = `default_fidelity=full default_thread=t node [label=Go] f [shape=component] j [shape=tripleoctagon]
      a [model=one] b [model=two] c [model=${after}] start -> f f -> a -> c -> j f -> b -> j j -> exit`;
    return (await loaded("", body)).diagnostics.map(({ rule }) => rule);
  };
  expect([await rules("one"), await rules("two")]).toEqual([[], ["thread_model_mismatch"]]);
});

test("scripts, set-up and a sub-workflow get the run's folder and variables, and an agent no token", async () => {
  const env = { WORD: "{{ inputs.word }} {{ env.OUTER }}", SNEAKED: "{{ secrets.GH_TOKEN }}" };
  const prepare = { steps: [{ script: 'echo "$WORD $(ls)" > "$SCRATCH/prepared"' }] };
  const s = flow(
    'a [script="echo $WORD $SNEAKED > made; echo $SNEAKED"] sub [shape=house, stack.child_workflow="child.dot", stack.child_workdir=deep] b; start -> a -> sub -> b -> exit',
    {
      files: { "app/deep/keep": "" },
      env: { OUTER: "outer", GH_TOKEN: "token-123" },
      beside: {
        ...toml({ working_dir: "./app", inputs: { word: "it's" }, environment: { env }, prepare }),
        "child.dot": graphOf('c [script="touch inner"] start -> c -> exit'),
      },
    },
  );
  const run = await s.go();
  expect([
    s.shipped(run, "app/made"),
    s.shipped(run, "app/deep/inner"),
    lines(join(s.dir, "prepared")),
  ]).toEqual(["it's outer token-123", "", ["it's outer deep"]]);
  expect(s.calls("b")[0]).toMatchObject({
    cwd: join(run.worktree, "app"),
    env: { WORD: "it's outer", SNEAKED: "" },
    prompt: expect.stringMatching(/Output:\s+\[redacted\].*`app`/s),
  });
  expect(noteOf(run, "setting_ignored")).toContain("GH_TOKEN");
});

test("a status.json at the top is heard, though the run works in a folder", async () => {
  const s = flow("a; start -> a -> exit", {
    files: { "app/keep": "" },
    beside: toml({ working_dir: "app" }),
    agent: { a: (t) => t.write("../status.json", '{"outcome": "failed"}') },
  });
  const run = await s.go();
  expect([run.status, s.git("diff", "--name-only", "main", run.branch)]).toEqual(["failed", ""]);
});

test("hooks ask an address and a model, and one that cannot answer is passed over aloud", async () => {
  const heard = [];
  const server = createServer(async (request, response) => {
    const { node_id } = JSON.parse(Buffer.concat(await request.toArray()).toString());
    heard.push(`${node_id} ${request.headers["x-key"]}`);
    response.writeHead(node_id === "a" ? 500 : 200).end('{"decision": "skip"}');
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  const hooks = [
    { event: "stage_start", url, headers: { "X-Key": "{{ env.OUTER }}" } },
    { event: "edge_selected", matcher: "^c$", prompt: "May it go on?" },
  ];
  const s = flow('a [script="true"] b; c; start -> a -> b -> c -> exit', {
    env: { OUTER: "outer" },
    beside: toml({ hooks }),
    agent: { hook: () => '{"ok": false, "reason": "Too soon"}' },
  });
  const run = await s.go();
  expect([trace(run), heard, noteOf(run, "hook_failed"), run.reason.message]).toEqual([
    "a b:skipped",
    ["a outer", "b outer"],
    expect.stringContaining("500"),
    expect.stringContaining("Too soon"),
  ]);
  expect(s.calls("hook")[0].prompt).toMatch(/May it go on\?.*"edge_to":"c"/s);
});

test("what an agent cannot honour is named before anything runs", async () => {
  const s = flow('a [allowed_tools=Read, tool_hooks.pre="true"] start -> a -> exit');
  expect(await s.go()).toMatchObject({
    code: 2,
    error: {
      code: "unsupported_setting",
      message: expect.stringMatching(/mine.*allowed_tools, in a.*tool hooks/s),
    },
  });
});

test("the api driver asks about its sandbox, keeps to a step's tools and hooks, and gives way to another provider", async () => {
  const moves = [
    { tool: "echo__say", input: { word: "hi" } },
    { tool: "write", input: { path: "secret", content: "" } },
    { run: "git diff" },
  ];
  const server = await startModelServer({
    isPrompt: (text) => text.includes("TASK"),
    script: ({ tools, results }) =>
      tools.length === 0
        ? { status: 400, error: { type: "error", message: "No" } }
        : (moves[results.length] ?? { say: "Done" }),
  });
  onTestFinished(server.close);
  const api = { protocol: "anthropic", base_url: `${server.url}/v1`, key_env: "DUMMY" };
  const s = flow(
    `node [provider=direct, prompt=TASK] tool_hooks.post="echo $TOOL_NAME >> \\"$SCRATCH/hook.log\\""
    a [allowed_tools="Write, Bash(git status:*), mcp__echo", max_tokens=77, speed=fast] p [shape=tab, model=wise] start -> a -> p -> exit`,
    {
      env: { DUMMY: "dummy" },
      config: { providers: { direct: { model: "big", api } } },
      beside: toml({
        model: { fallbacks: { wise: ["absent-model", "openai:gpt", "mine:small"] } },
        agent: {
          mcps: {
            echo: {
              command: ["node", join(ROOT, "test/support/mcp-server.cjs")],
              env: { MY_KEY: "its own" },
            },
          },
        },
        hooks: [{ event: "pre_tool_use", matcher: "write_file", script: "! grep -q secret" }],
      }),
    },
  );
  const asked = await s.go();
  expect([asked.code, asked.reason.code]).toEqual([3, "sandbox_unavailable"]);
  const run = await s.run("answer", asked.id, "full");
  expect(server.requests[3]).toMatchObject({
    tools: ["write", "shell", "echo__say"],
    body: { max_tokens: 77, speed: "fast" },
    results: [
      "hi, with its own",
      expect.stringContaining("said block"),
      expect.stringContaining("may use only"),
    ],
  });
  expect([trace(run), lines(join(s.dir, "hook.log")), s.calls("p")[0].env.DROVER_MODEL]).toEqual([
    "a p",
    ["echo__say"],
    "small",
  ]);
  expect(noteOf(run, "fallback_unavailable")).toContain("openai:gpt");
});

test("a fallback on another provider stands in during a usage limit, and silence is bounded", async () => {
  const s = flow('stall_timeout="4s" a; start -> a -> exit', {
    config: ({ provider }) => ({ providers: { other: provider("other") } }),
    beside: toml({ model: { fallbacks: ["other"] } }),
    agent: { a: (t) => (t.provider === "mine" ? "You've hit your usage limit" : t.hang()) },
  });
  const { reason } = await s.go("--no-wait");
  expect([s.calls().map(({ provider }) => provider), reason.message]).toEqual([
    ["mine", "other"],
    expect.stringMatching(/silent.*stall_timeout/),
  ]);
});
