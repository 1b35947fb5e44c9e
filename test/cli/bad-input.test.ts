import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch, toType, write } from "../support/scratch.ts";

const repoConfig = (text) => ({ files: { ".drover/config.yaml": text } });

test.each([
  ["no repository", {}, ["--repo", ".."], "no_repository", /not inside a git repository.*git init/],
  ["no such folder", {}, ["--repo", "nowhere"], "no_repository", /no folder.*--repo/s],
  ["no commits", { files: null }, [], "no_commits", /no commits.*git commit/],
  ["an unknown base", {}, ["--base", "nope"], "unknown_base", /nope is no branch/],
  ["both lanes", {}, ["--light", "--full"], "usage", /--light.*--full.*drover do --help/s],
  ["an unknown stage", {}, ["--until", "lunch"], "usage", /intake, apply/],
  [
    "an unknown agent",
    {},
    ["--agent", "constructor"],
    "unknown_agent",
    /claude, codex, opencode, gemini, mine/,
  ],
  [
    "no agent at all",
    { config: null },
    [],
    "no_agent",
    /npm install --global @anthropic-ai\/claude-code/,
  ],
  [
    "an agent that is not installed",
    {},
    ["--agent", "codex"],
    "agent_missing",
    /codex was not found.*npm install/,
  ],
  [
    "a missing agent program",
    { config: { providers: { mine: { command: ["./gone"] } } } },
    [],
    "agent_missing",
    /\.\/gone.*providers\.mine\.command/,
  ],
  [
    "an unknown key",
    repoConfig("check: x\npipeline:\n  light_max_task: 3\n"),
    [],
    "invalid_config",
    /config\.yaml:3: unknown key "pipeline.light_max_task"\. Did you mean "light_max_tasks"/,
  ],
  [
    "several bad values",
    repoConfig("timeouts: {check: 5}\npermissions: yolo\n"),
    [],
    "invalid_config",
    /:2: permissions must be one of.*:1: timeouts\.check must be a time/s,
  ],
  [
    "broken YAML",
    repoConfig("check: x\n\tsetup: y\n"),
    [],
    "invalid_config",
    /config\.yaml:\d: not valid YAML/,
  ],
  [
    "a bad variable",
    { env: { DROVER_PIPELINE_MAX_CYCLES: "-1" } },
    [],
    "invalid_config",
    /DROVER_PIPELINE_MAX_CYCLES.*0 or more/,
  ],
  [
    "a prompt's unknown placeholder",
    { files: { ".drover/prompts/plan.md": "{{dri}}" } },
    [],
    "invalid_prompt",
    /\{\{dri\}\}.*may use: dir/,
  ],
])(
  "%s is refused with its cause and the next step, and starts nothing",
  async (_, options, flags, code, message) => {
    const s = scratch(options);
    const [json, text] = await Promise.all([
      s.do(...flags),
      s.text("do", "Add a greeting", ...flags),
    ]);
    expect(json).toEqual({ code: 2, error: expect.objectContaining({ code }) });
    expect([json.error.message, ...toType(json.error)].join("\n")).toMatch(message);
    for (const next of toType(json.error)) expect(text.stderr).toContain(next);
    expect(text).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(/^error: /) });
    expect(text.stderr).not.toMatch(/\n\s+at /);
    expect((await s.run("ls", "--all")).runs).toEqual([]);
  },
);

test.each([["  "], ["-"]])("the empty request %j is refused", async (text) => {
  expect(await scratch().run("do", text)).toMatchObject({
    code: 2,
    error: { code: "empty_request" },
  });
});

test("a malformed plan gets two corrections in the same conversation, then can be mended by hand", async () => {
  const s = scratch({ agent: { plan: (t) => t.doc("plan.md", "Just do it.") } });
  const { code, stdout } = await s.text("do", "Add a greeting");
  const { id, reason, files } = await s.latest();
  expect([code, reason.code]).toEqual([1, "malformed_plan"]);
  expect(stdout).toMatch(
    /plan\.md is malformed: it has no `## Tasks` section.*drover resume \w+ --retry/s,
  );
  const [, ...corrections] = s.calls("plan");
  expect(corrections).toMatchObject(
    Array(2).fill({ session: s.calls()[0].session, prompt: expect.stringContaining("## Tasks") }),
  );

  write(files.plan, "\uFEFF## Tasks\r\n* [X] T001 Mine\r\n");
  expect((await s.run("resume", id, "--retry")).status).toBe("succeeded");
  expect(s.calls("plan")).toHaveLength(3);
});

test("a home that cannot be written is named", async () => {
  const s = scratch();
  const { json, code } = await s.start(["ls", "--json"], {
    env: { DROVER_HOME: join(s.repo, "README.md/home") },
  }).done;
  expect([code, json.error.message]).toEqual([
    1,
    expect.stringMatching(/README\.md\/home.*permissions/),
  ]);
});
