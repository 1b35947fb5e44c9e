import { spawnSync } from "node:child_process";
import { existsSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { apiDriver } from "../../src/adapters/agents/api/driver.ts";
import { sandboxGap } from "../../src/adapters/process/sandbox.ts";
import { processesWith } from "../support/invariants.ts";
import { answer } from "../support/mcp-server.cjs";
import { noteOf, ROOT, scratch, until, write } from "../support/scratch.ts";
import { agentSteps, scriptedChange, stepOf } from "../support/scripted-change.ts";

const KEY = "dummy-key-for-tests";

const call = (tool, input) => ({ tool, input });
const put = (path, content) => call("write", { path, content });
const refusal = (status, message, wait = "0") => ({
  status,
  headers: { "retry-after": wait },
  error: { type: "error", message },
});

async function withApi({ api, config, files, tools, ...script } = {}) {
  const server = await scriptedChange({ put, ...script });
  const s = scratch({ config: null, files, tools, env: { MY_KEY: KEY } });
  const endpoint = {
    protocol: "anthropic",
    base_url: `${server.url}/v1`,
    key_env: "MY_KEY",
    ...api,
  };
  const providers = { direct: { driver: "api", model: "big", effort: "high", api: endpoint } };
  const usual = {
    check: "sh check.sh",
    permissions: "full",
    agent: { max_attempts: 1 },
    providers,
  };
  write(join(s.home, "config.yaml"), JSON.stringify({ ...usual, ...config }));
  return { s, server };
}

const holdsKey = (dir) => spawnSync("grep", ["-rq", KEY, dir]).status === 0;

test.each([
  ["anthropic", /"effort":"high".*"cache_control"|"cache_control".*"effort":"high"/],
  ["openai", /"prompt_cache_key":"[\w-]{36}"/],
  ["openai-compatible", /"reasoning_effort":"high"/],
])(
  "over %s a change goes through in one conversation, with each turn's own usage",
  async (protocol, asked) => {
    const prices = { big: { input: 1, cached: 0.1, output: 10 } };
    const { s, server } = await withApi({ api: { protocol }, config: { prices }, cached: 500 });
    const run = await s.do();
    expect([run.status, s.shipped(run, "greeting.txt")]).toEqual(["succeeded", "hello"]);
    expect(server.turns().map(({ prompts }) => prompts.length)).toEqual([1, 2, 3, 1]);
    expect(agentSteps(run)).toMatchObject(
      Array(4).fill({
        model: { requested: "big", actual: "big" },
        usage: { inputTokens: 2000, cachedTokens: 1000, outputTokens: 200, costUsd: 0.0041 },
      }),
    );
    const { body, headers } = server.requests.at(-1);
    expect(JSON.stringify(body)).toMatch(asked);
    expect([headers["x-api-key"] ?? headers.authorization, holdsKey(s.home)]).toEqual([
      expect.stringContaining(KEY),
      false,
    ]);
  },
);

test("its tools work inside the worktree, follow the project's instructions, and get no key", async () => {
  const cases = [
    [call("read", { path: "lib/a.txt" }), /^one\r\ntwo.*lib\/CLAUDE\.md:\s+Tabs here/s],
    [call("edit", { path: "lib/a.txt", old_text: "two", new_text: "2" }), /occurs 2 times/],
    [call("edit", { path: "lib/a.txt", old_text: "one\ntwo", new_text: "$&\n2" }), /^Edited\.$/],
    [call("search", { pattern: "^hel+o" }), /^greeting\.txt:1:hello/],
    [call("search", { path: "lib" }), /lib\/a\.txt/],
    [call("read", { path: "long.txt" }), /from_line \d+, of 20001/],
    [call("read", { file: 1 }), /path/],
    [call("constructor", {}), /unavailable tool/],
    [call("echo__say", { word: "hi" }), /^hi, with no key$/],
    [{ run: "env" }, /^(?!.*MY_KEY).*DROVER_DIR/s],
    [{ run: "env; touch chained" }, /Only these commands/],
    [put("../escaped", ""), /Not permitted/],
    [put("out/escaped", ""), /Not permitted/],
    [put(".git", ""), /Not permitted/],
  ];
  const { s, server } = await withApi({
    files: {
      "AGENTS.md": "Be brief.",
      "lib/CLAUDE.md": "Tabs here.",
      "lib/a.txt": "one\r\ntwo\r\ntwo\r\n",
      "long.txt": "line\n".repeat(20_000),
    },
    api: { mcp: { echo: { command: ["node", join(ROOT, "test/support/mcp-server.cjs")] } } },
    config: { permissions: "allowlist", allow: ["env"], proof: { strength_budget: "0s" } },
    apply: cases.map(([made]) => made),
  });
  symlinkSync(s.dir, join(s.repo, "out"));
  s.commit({});
  const run = await s.do("--until", "apply");
  expect(server.applied().slice(1)).toEqual(
    cases.map(([, result]) => expect.stringMatching(result)),
  );
  expect(JSON.stringify(server.requests[0].body.system)).toMatch(/AGENTS\.md:.*Be brief/);
  expect(spawnSync("cat", [join(run.worktree, "lib/a.txt")]).stdout.toString()).toBe(
    "$&\r\n2\r\ntwo\r\n",
  );
  expect(agentSteps(run).at(-1).turns[0].denials).toEqual([
    "$ env; touch chained",
    "Write ../escaped",
    "Write out/escaped",
    "Write .git",
  ]);
  expect(existsSync(join(s.dir, "escaped"))).toBe(false);
});

test("an MCP server on HTTP fails the turn by name while it is down, and then offers its tools", async () => {
  let down = true;
  const mcp = createServer(async (request, response) => {
    if (down || request.method !== "POST") return response.writeHead(down ? 500 : 405).end();
    const reply = answer(Buffer.concat(await request.toArray()).toString());
    response.writeHead(reply ? 200 : 202, { "content-type": "application/json" }).end(reply);
  });
  await new Promise((resolve) => mcp.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => mcp.close());
  const url = `http://127.0.0.1:${mcp.address().port}/mcp`;
  const { s, server } = await withApi({ api: { mcp: { docs: { url } } } });
  const failed = await s.do("--until", "intake");
  expect(failed.reason.message).toMatch(/MCP server docs did not start.*500/);
  down = false;
  await s.run("resume", failed.id, "--retry", "--until", "intake");
  expect(server.requests[0].tools).toContain("docs__say");
});

test.skipIf(sandboxGap(process.env))(
  "sandboxed commands write only to the worktree and the documents",
  async () => {
    const { s, server } = await withApi({
      tools: ["bwrap"],
      config: { permissions: "sandboxed" },
      apply: [
        { run: 'touch made "$DROVER_DIR/made" "$TMPDIR/made" && git status --short' },
        { run: 'touch "$SCRATCH/escaped"' },
      ],
    });
    await s.do("--until", "apply");
    expect(server.applied().slice(1)).toEqual([
      expect.stringMatching(/made.*exited 0/s),
      expect.stringMatching(/Read-only/),
    ]);
  },
);

test("with no sandbox it asks, and with no key it does not start", async () => {
  const { s, server } = await withApi({ config: { permissions: "sandboxed" } });
  expect((await s.do()).reason.code).toBe("sandbox_unavailable");
  const { json } = await s.start(["do", "Greet", "--json"], { env: { MY_KEY: "" } }).done;
  expect([json.error.code, server.requests]).toEqual(["key_missing", []]);
});

test("a conversation that has gone is replaced, and one killed in a command is resumed", async () => {
  const { s, server } = await withApi({ apply: [{ run: "sleep 9999" }] });
  const { id } = await s.do("--until", "intake");
  rmSync(join(s.home, "runs", id, "sessions"), { recursive: true });
  const { child, done } = s.start(["resume", id, "--until", "apply"]);
  await until(() => processesWith(`SCRATCH=${s.dir}`).some((it) => it.startsWith("sleep 9999")));
  child.kill("SIGKILL");
  await done;
  const run = await s.run("resume", id, "--until", "apply");
  expect(agentSteps(run).map(({ context }) => context.reason)).toEqual([
    "first_entry",
    "session_lost",
    null,
  ]);
  expect(server.turns().map(({ prompts }) => prompts.length)).toEqual([1, 1, 2, 3]);
  expect(JSON.stringify(server.requests.at(-1).body)).toMatch(/Written.*sleep 9999.*interrupted/);
  expect(run.usage.outputTokens).toBe(server.requests.length * 100);
});

test("a broken stream is retried, and a model that stays down gives way to its fallback", async () => {
  const { s, server } = await withApi({
    api: { fallback_models: ["small"] },
    instead({ model }) {
      if (server.requests.length === 1) return { say: "Half", cut: true };
      return model === "big" ? refusal(529, "Overloaded") : null;
    },
  });
  const run = await s.do("--until", "intake");
  expect(server.requests.map(({ model }) => model[0]).join("")).toBe("bbbbbss");
  expect(agentSteps(run)).toMatchObject([{ model: { requested: "big", actual: "small" } }]);
  expect(noteOf(run, "model_fallback")).toMatch(/big failed \(Overloaded\), so small/);
});

test("a reply that its server gave up on is asked for again, and an uncounted one has no price", async () => {
  const { s, server } = await withApi({
    api: { protocol: "openai-compatible" },
    config: { prices: { big: { input: 1, output: 10 } } },
    instead: () =>
      [
        { say: "Half", finish: "insufficient_system_resource" },
        null,
        { say: "Done.", uncounted: true },
      ][server.requests.length - 1],
  });
  const run = await s.do("--until", "intake");
  expect(server.requests[1].body.messages).toEqual(server.requests[0].body.messages);
  expect(agentSteps(run)).toMatchObject([{ usage: { costUsd: null } }]);
});

test.each([
  ["usage_limit", refusal(429, "Slow down", "3600")],
  ["login_needed", refusal(401, `${KEY} is wrong`)],
])("a refusal parks the run as %s, and stores no key", async (code, reply) => {
  const { s, server } = await withApi({ instead: () => reply });
  expect(await s.do("--no-wait")).toMatchObject({ code: 3, reason: { code } });
  expect([server.requests.length, holdsKey(s.home)]).toEqual([1, false]);
});

test("a model that says and does nothing has not succeeded", async () => {
  const { s } = await withApi({ instead: () => ({ say: "" }) });
  expect((await s.do()).reason.message).toContain("said and did nothing");
});

test("tokens that are written to the cache cost a quarter more", async () => {
  const api = { keyEnv: null, mcp: {}, fallbackModels: [] };
  const dialogue = await apiDriver.open({
    agent: { api, model: "big", passEnv: [], prices: { big: { input: 1, output: 0 } } },
    ...{ session: null, sessionsDir: "", env: {}, render: () => "", listener: { usage() {} } },
  });
  const tokens = { inputTokens: 5000, cachedTokens: 0, outputTokens: 0 };
  dialogue.hear(
    JSON.stringify({ type: "request", asked: "big", answered: "big", tokens, written: 4000 }),
  );
  expect((await dialogue.conclude()).usage).toEqual({ ...tokens, costUsd: 0.006 });
});

test.each([
  ["nears its window", { ...put("a", ""), cached: 120_000 }],
  ["is refused as too long", refusal(400, "prompt is too long")],
])("a conversation that %s is summarised, and keeps its task", async (_, reply) => {
  const { s, server } = await withApi({
    instead(turn) {
      if (turn.tools.length === 0) return { say: "What went before." };
      return server.requests.length === 2 ? reply : null;
    },
  });
  const run = await s.do("--until", "intake");
  const [record, after] = server.requests.slice(2);
  expect(record.prompts[0]).toMatch(/\[tool\]\nWritten/);
  expect([after.body.messages.length, stepOf(after)]).toEqual([1, "intake"]);
  expect(after.prompts[0]).toContain("<notes>\nWhat went before.");
  expect([run.reason.code, noteOf(run, "compacted")]).toEqual([
    "stopped_at_stage",
    expect.stringContaining("summary"),
  ]);
});

test.each([
  [{ protocol: undefined }, /api\.protocol is not set/],
  [{ key_env: "sk-pasted" }, /^(?!.*sk-pasted).*must name a variable/s],
  [{ mcp: { docs: { command: ["./gone"] } } }, /mcp\.docs runs \.\/gone, which was not found/],
])("the setting %j is refused before anything starts", async (api, words) => {
  const { s } = await withApi({ api });
  expect(await s.do()).toMatchObject({ code: 2, error: { message: expect.stringMatching(words) } });
});
