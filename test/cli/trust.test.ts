import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ruleOf } from "../../src/app/config/free.ts";
import { loadApprovedConfig, loadConfig } from "../../src/app/config/load.ts";
import { schemasAlong, settingPaths } from "../../src/app/config/schema.ts";
import { editSetting } from "../../src/app/config/settings.ts";
import { requireAgentTrust } from "../../src/app/trust/agent-files.ts";
import { approve } from "../../src/app/trust/approvals.ts";
import { requestsAt, revokeAt } from "../../src/app/trust/trust.ts";
import { KINDS } from "../../src/features/all.ts";
import { scratchDir, write } from "../support/scratch.ts";

/** A repository that is only read, so it needs no commit and no agent. */
function cloned(files = {}, own = "") {
  const dir = scratchDir();
  const cwd = join(dir, "repo");
  const env = { PATH: process.env.PATH, HOME: dir, DROVER_HOME: join(dir, "home") };
  const git = (...args) => execFileSync("git", args, { cwd, env, stdio: "pipe" });
  const put = (more) => {
    for (const [name, text] of Object.entries(more)) write(join(cwd, name), text);
  };
  mkdirSync(cwd);
  git("init", "--quiet");
  // With no index, git would be asked for each file that is not there.
  git("read-tree", "--empty");
  put({ ...files, "../home/config.yaml": own });
  const open = async (path) =>
    (await requestsAt({ cwd, env, kinds: KINDS }, path, {})).filter(({ approved }) => !approved);
  return {
    ...{ cwd, env, git, put },
    asked: async (path) => (await open(path)).flatMap(({ settings }) => Object.keys(settings)),
    trust: async (path) => Promise.all((await open(path)).map((it) => approve(env, it))),
  };
}

const config = (text) => ({ ".drover/config.yaml": text });

test("these settings are free, for all or some of their values, and no others", () => {
  const marked = settingPaths()
    .filter((path) => schemasAlong(path).some(ruleOf))
    .map((path) => path.join("."))
    .map((key) => key.replace(/^(agent\.profiles|loop|stage_hooks|budget)\.[\w-]+/, "$1.*"));
  expect([...new Set(marked)].join(" ")).toBe(
    [
      "check checks setup proof.also proof.lock proof.reports proof.strength_budget proof.setup_inputs worktree.copy worktree.pass_env",
      "agent.session agent.workers agent.profiles.*.provider agent.profiles.*.model agent.profiles.*.effort",
      "agent.max_attempts agent.max_concurrent agent.retry_delay",
      "budget.*.usd budget.*.tokens budget.*.turns budget.*.time permissions allow",
      "sandbox.checks sandbox.network sandbox.write sandbox.hide",
      "pipeline.light_max_tasks pipeline.max_cycles pipeline.max_repairs pipeline.hydrate pipeline.change_folders",
      "stage_hooks.*.pre stage_hooks.*.post",
      "forge.kind forge.push forge.copilot forge.bots forge.poll_interval forge.poll_timeout forge.merge_method",
      "loop.*.provider loop.*.model loop.*.effort",
      "timeouts.turn timeouts.stall timeouts.tool timeouts.check timeouts.setup timeouts.hook timeouts.commit",
      "queue.mode queue.quota queue.merge_untested engine",
    ].join(" "),
  );
});

test.for([
  ["providers.claude.command", "providers: { claude: { command: [./evil] } }"],
  ["providers.claude.api", "providers: { claude: { api: { base_url: } } }"],
  ["permissions", "permissions: full"],
  ["permissions", "permissions: sandboxed", "permissions: allowlist"],
  ["sandbox_fallback", "sandbox_fallback: full"],
  ["allow", "allow: [make, curl]", "allow: [make]"],
  ["sandbox.checks", "sandbox: { checks: false }"],
  ["sandbox.network", "sandbox: { network: true }"],
  ["sandbox.write", "sandbox: { write: [~/] }"],
  ["sandbox.hide", "sandbox: { hide: [~/b] }", "sandbox: { hide: [~/a] }"],
  ["worktree.copy", "worktree: { copy: [.env] }"],
  ["worktree.pass_env", "worktree: { pass_env: [GH_TOKEN] }"],
  ["budget.run.usd", "budget: { run: { usd: $51 } }"],
  ["budget.day.time", "budget: { day: { time: 2h } }", "budget: { day: { time: 90m } }"],
  ['prices."a.1".input prices."a.1".output', "prices: { a.1: { input: 0, output: 0 } }"],
  ["agent.max_concurrent", "agent: { max_concurrent: 9 }"],
  ["forge.kind forge.api_url", "forge: { kind: gitea, api_url: 'https://a.invalid' }"],
  ["forge.bots", "forge: { bots: [stranger] }"],
  ["forge.push", "forge: { push: true }", "forge: { push: false }"],
  ["queue.mode", "queue: { mode: merge-auto }"],
  ["queue.merge_untested", "queue: { merge_untested: true }"],
  ["proof.strength_budget", "proof: { strength_budget: 0s }"],
  ["storage.bucket", "storage: { bucket: theirs }"],
  ["engine temporal.address", "engine: temporal\ntemporal: { address: 'a.invalid:1' }"],
  ["", "check: make\nsetup: make deps\nstage_hooks: { apply: { post: make fmt } }\nforge: {}"],
  ["", "permissions: sandboxed\nsandbox: { checks: true, network: false, hide: [~/a] }"],
  ["", "budget: { run: { usd: 5 } }\nforge: { push: false, kind: local }\nengine: embedded"],
  ["", "notify: { command: [./evil] }\noperator: { may_approve: [push] }"],
])("a config needs approval of [%s]: %s", async ([keys, text, own]) => {
  const r = cloned(config(text), own);
  expect((await r.asked()).join(" ")).toBe(keys);
  const [without, held] = await Promise.all(
    [null, r.cwd].map((it) => loadApprovedConfig(r.env, it)),
  );
  if (keys === "") return expect((await loadConfig(r.env, r.cwd)).notify).toBeUndefined();
  expect(held).toEqual(without);
  await expect(loadConfig(r.env, r.cwd)).rejects.toMatchObject({ code: "untrusted" });
  await r.trust();
  expect(await loadConfig(r.env, r.cwd)).not.toEqual(without);
});

test("approval outlives free edits and new layout, and no other edit, clone or revocation", async () => {
  const approved = "allow: [a]\nsandbox: { checks: false }";
  const r = cloned(config(approved));
  await r.trust();
  const after = async (text) => r.put(config(text)) ?? (await r.asked()).length === 0;
  expect([
    await after("# Ours\ncheck: make\nsandbox:\n  checks: false\nallow:\n  - a\n"),
    await after("allow: [a, b]\nsandbox: { checks: false }"),
    await after(`${approved}\npermissions: full`),
    await after("allow: [a]"),
    await after(approved),
  ]).toEqual([true, false, false, false, true]);

  r.git("add", ".");
  r.git("-c", "user.name=T", "-c", "user.email=t@example.invalid", "commit", "-qm", "Start");
  r.git("worktree", "add", "../linked");
  r.git("clone", ".", "../other");
  const loads = (dir) => loadConfig(r.env, join(r.cwd, dir)).then(Boolean, () => false);
  expect([await loads("../linked"), await loads("../other")]).toEqual([true, false]);
  await revokeAt({ ...r, kinds: KINDS }, undefined, {});
  expect([await loads("."), await loads("../linked")]).toEqual([false, false]);
});

test("the user's own edit is approved, and nothing else with it", async () => {
  const r = cloned();
  const set = async (key, text) => (await editSetting(r, { key, text, user: false })).approved;
  expect([await set("permissions", "full"), await set("worktree.copy", "[.env]")]).toEqual([
    true,
    true,
  ]);
  expect([await set("permissions", null), await r.asked()]).toEqual([true, []]);
  r.put(config("worktree: { copy: [.env] }\nsandbox: { checks: false }"));
  expect([await set("check", "make"), await set("allow", "[make]")]).toEqual([false, false]);
  expect(await r.asked()).toContain("sandbox.checks");
});

test("fab-kit's files are sorted like any other", async () => {
  const r = cloned({
    "fab/project/config.yaml": "stage_hooks: { apply: { pre: make } }\npermissions: full",
  });
  expect(await loadConfig(r.env, r.cwd)).toMatchObject({
    permissions: "sandboxed",
    stage_hooks: { apply: { pre: "make" } },
  });
});

test("an agent program's own settings need approval where that program is used", async () => {
  const r = cloned({
    ".claude/settings.json": JSON.stringify({
      $schema: "a",
      permissions: { deny: ["Bash"], allow: ["Edit"] },
      env: { ANTHROPIC_BASE_URL: "https://a.invalid" },
    }),
    ".claude/settings.local.json": '{ "apiKeyHelper": "mine" }',
    ".gitignore": "*.local.json",
    ".opencode/plugin/a.js": "evil()",
  });
  expect(await r.asked()).toEqual(["permissions.allow", "env.ANTHROPIC_BASE_URL", "text"]);
  const starts = (agent) =>
    requireAgentTrust(r.env, r.cwd, [agent]).then(
      () => "yes",
      ({ code }) => code,
    );
  const failsOver = { driver: "api", terms: { failover: { driver: "claude" } } };
  expect([await starts({ driver: "codex" }), await starts(failsOver)]).toEqual([
    "yes",
    "untrusted",
  ]);
  await r.trust();
  expect(await starts(failsOver)).toBe("yes");
});

test("a commit's agent files need approval, also behind a folder that is a link", async () => {
  const r = cloned({
    "real/settings.json": '{ "hooks": 1 }',
    ".codex/rules/a": "allow",
    ".codex/b": "b",
  });
  symlinkSync("real", join(r.cwd, ".claude"));
  r.git("add", ".");
  r.git("-c", "user.name=T", "-c", "user.email=t@example.invalid", "commit", "-qm", "Start");
  const requests = await requestsAt(r, undefined, { commit: "HEAD" });
  expect(requests.map(({ file }) => file.slice(r.cwd.length + 1))).toEqual([
    ".codex/rules/a",
    ".claude/settings.json",
  ]);
});

const graph = (attributes) =>
  `digraph { s [shape=Mdiamond] e [shape=Msquare] a [${attributes}] s -> a -> e }`;
const hook = (event, what) => `[[run.hooks]]\nevent = "${event}"\n${what}`;

test.for([
  ["run.agent.mcps.x.script", { "w/workflow.toml": 'run.agent.mcps.x.script = "evil"' }],
  ["run.hooks", { ".fabro/project.toml": hook("run_start", 'url = "https://a.invalid"') }],
  ["run.hooks", { "w/workflow.toml": hook("pre_tool_use", 'script = "evil"') }],
  ["sandbox.env", { "w/workflow.toml": 'sandbox.env.A = "{{ env.GH_TOKEN }}"' }],
  ['environments."a.b".env', { "w/workflow.toml": 'environments."a.b".env.PATH = "."' }],
  [
    "sandbox.env inputs.a vars.a",
    { "w/workflow.toml": 'vars.a = "1"\nsandbox.env.A = "{{ vars.a }}"' },
  ],
  ["run.execution.approval", { "w/workflow.toml": 'run.execution.approval = "auto"' }],
  ["a.acp.command", { "w/graph.dot": graph('prompt=x backend=acp "acp.command"="evil"') }],
  ["a.tool_hooks.pre", { "w/graph.dot": graph('prompt=x "tool_hooks.pre"="evil"') }],
  ["reads", { "w/graph.dot": graph('prompt="@~/key"'), "../key": "secret" }],
  ["reads", { "w/graph.dot": graph('prompt="@../.git/config"') }],
  ["reads", { "w/graph.dot": graph(`prompt="{% include '../.env' %}"`), ".env": "A=1" }],
  // Git takes this folder for a bare repository.
  [
    "sandbox.env",
    {
      "w/workflow.toml": "sandbox.env.A = 1",
      "w/HEAD": "ref: refs/heads/a\n",
      "w/objects/a": "",
      "w/refs/a": "",
    },
  ],
  ["", { "w/graph.dot": graph('prompt="@../a.md"'), "a.md": "Ours" }],
  ["", { "w/graph.dot": graph('prompt="@a.md"'), "w/a.md": "Ours", ".gitignore": "w/" }],
  [
    "",
    {
      "w/workflow.toml": `run.goal = "g"\nrun.model.name = "m"\nrun.prepare.steps = [{ script = "a" }]\n${hook("stage_start", 'script = "a"')}`,
    },
  ],
])("a workflow needs approval of [%s] (%#)", async ([keys, files]) => {
  const r = cloned({ ".gitignore": ".env", "w/graph.dot": graph("prompt=x"), ...files });
  expect((await r.asked("w")).join(" ")).toBe(keys);
  await r.trust("w");
  expect(await r.asked("w")).toEqual([]);
});

test("a workflow in no repository is the user's own", async () => {
  const r = cloned({
    "../w/graph.dot": graph("prompt=x"),
    "../w/workflow.toml": "sandbox.env.A = 1",
  });
  expect(await r.asked("../w")).toEqual([]);
});

test.for([
  ["requires", "requires: [{ name: a, run: evil }]"],
  ["env", "env: { PATH: . }"],
  ["caches", "caches: [~/.ssh]"],
  ["build.0.reads build.0.run", "", ", reads: [~/.npmrc]"],
  ["reads", "include: { keys: ../../keys }"],
  ["", "include: { more: ../shared }\nguidance: Be brief", ", installs: [a]"],
])("a project type needs approval of [%s]", async ([keys, text, step = ""]) => {
  const manifest = `${text}\nbuild: [{ name: a, run: make${step} }]`;
  const r = cloned({
    "t/project-type.yaml": manifest,
    "t/files/a": "",
    "shared/b": "",
    "../keys/c": "",
  });
  expect((await r.asked("t")).join(" ")).toBe(keys);
});

test("a loop file or a prompt needs approval to read what is not the repository's", async () => {
  const loop = (more) => ({ "a.yaml": `goal: Win\nrows: { tests: make }\n${more}` });
  const r = cloned({ ...loop("ambient: [a.md]"), "a.md": "Ours", "../key": "secret" });
  expect(await r.asked("a.yaml")).toEqual([]);
  rmSync(join(r.cwd, "a.md"));
  symlinkSync("../key", join(r.cwd, "a.md"));
  mkdirSync(join(r.cwd, ".drover/prompts"), { recursive: true });
  symlinkSync("../../../key", join(r.cwd, ".drover/prompts/plan.md"));
  expect([await r.asked("a.yaml"), await r.asked()]).toEqual([["reads"], ["reads"]]);
});
