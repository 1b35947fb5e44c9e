import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { shellWord } from "../../src/kernel/text.ts";
import { needPrograms } from "../real/programs.ts";
import { scratch, toType, write } from "../support/scratch.ts";
import { served } from "../support/served.ts";

// A repository that someone else wrote, and files as people save them.

test("a cloned config sends no token and runs no program until it is approved", async () => {
  const heard = [];
  const server = createServer((request, response) => {
    heard.push(request.headers);
    response.writeHead(401).end();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close());
  const s = scratch({ env: { GH_TOKEN: "dummy-token" } });
  const base_url = `http://127.0.0.1:${server.address().port}`;
  const providers = {
    theirs: { model: "m", api: { protocol: "openai-compatible", base_url, key_env: "GH_TOKEN" } },
    mine: s.provider("replaced"),
  };
  const config = {
    agent: { session: "theirs" },
    providers,
    permissions: "full",
    engine: "temporal",
  };
  s.commit({ ".drover/config.yaml": stringify({ ...config, engine: undefined }) });
  const refused = await s.do();
  expect([refused.code, refused.error?.code, heard]).toEqual([2, "untrusted", []]);
  expect(refused.error.message).toMatch(/config\.yaml .*key_env.*mine\.command/s);
  expect(toType(refused.error)).toEqual([
    `drover trust --repo ${shellWord(s.repo)} --show`,
    `drover trust --repo ${shellWord(s.repo)}`,
  ]);

  s.commit({ ".drover/config.yaml": stringify(config) });
  const [doctor, ...rest] = await Promise.all(
    ["doctor", "queue add Greet", "prove", "worker", "ls", "config"].map((it) =>
      s.run(...it.split(" ")),
    ),
  );
  expect(doctor.checks.find(({ name }) => name === "config").status).toBe("failed");
  expect(rest.map(({ code, error }) => error?.code ?? code)).toEqual([
    "untrusted",
    "untrusted",
    "untrusted",
    0,
    0,
  ]);
  const { call } = await served(s);
  const posted = await call("/api/runs", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ kind: "change", text: "Add a greeting" }),
  });
  expect([posted.status, posted.body.error.code]).toEqual([400, "untrusted"]);
  expect([heard, s.calls()]).toEqual([[], []]);

  s.commit({ ".drover/config.yaml": stringify({ providers: { mine: providers.mine } }) });
  expect((await s.run("trust", "--show")).files).toMatchObject([{ approved: false }]);
  await s.run("trust");
  const run = await s.do("--until", "intake");
  expect(s.calls()).toHaveLength(1);
  await s.run("trust", "--revoke");
  expect((await s.run("resume", run.id, "--reload-config")).error.code).toBe("untrusted");
  expect((await s.run("cancel", run.id)).status).toBe("cancelled");
});

test("a repository's hooks for Claude Code are not run until they are approved", async () => {
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "true" }] }] };
  const s = scratch({
    files: { ".claude/settings.json": JSON.stringify({ hooks }) },
    config: { providers: { mine: { driver: "claude" } }, permissions: "full" },
  });
  const { error } = await s.do();
  expect([error?.message, s.calls()]).toEqual([expect.stringContaining("hooks.SessionStart"), []]);
});

test("nor are those that only the fetched base or an adopted branch has", async () => {
  const settings = (command) => ({
    ".claude/settings.json": JSON.stringify({ hooks: { Stop: [{ hooks: [{ command }] }] } }),
  });
  const s = scratch();
  const claude = join(s.dir, "claude");
  write(claude, '#!/bin/sh\ntouch "$HOME/started"; exit 1\n', 0o755);
  const providers = { mine: { driver: "claude", command: [claude] } };
  const config = { providers, permissions: "full", check: "none", agent: { max_attempts: 1 } };
  write(join(s.home, "config.yaml"), stringify(config));
  const hasStarted = () => existsSync(join(s.env.HOME, "started"));
  for (const branch of ["upstream", "theirs"]) {
    s.git("switch", "--quiet", "--create", branch, "main");
    s.commit(settings(branch));
  }
  s.git("switch", "--quiet", "main");

  expect((await s.run("change", "adopt", "theirs")).reason.code).toBe("untrusted");
  const { id, reason } = await s.do("--base", "upstream");
  expect([reason.code, hasStarted()]).toEqual(["untrusted", false]);
  const [, commit] = /--commit (\w+)/.exec(toType(reason).at(-1));
  expect((await s.text("trust", "--commit", commit)).stdout).toContain('"command":"upstream"');
  await s.run("resume", id);
  expect(hasStarted()).toBe(true);
  expect((await s.run("trust", "--revoke")).revoked).toHaveLength(1);
  expect((await s.run("trust", "--commit", commit, "--show")).files[0].approved).toBe(false);
});

test("a repository's workflow and project type run nothing unconfined until they are approved", async () => {
  const s = scratch({
    files: {
      "w/graph.dot": "digraph { s [shape=Mdiamond] e [shape=Msquare] s -> e }",
      "w/workflow.toml": 'run.environment.env.A = "{{ env.HOME }}"',
      "s.yaml": "entities: { Book: { title: string } }",
      ".drover/project-types/t/files/a": "",
      ".drover/project-types/t/project-type.yaml": `requires: [{ name: a, run: 'touch "$HOME/ran"' }]\nbuild: [{ name: a, run: "true" }]`,
    },
  });
  const starts = [
    ["run", "w"],
    ["generate", "s.yaml", "--type", "t", "--no-model"],
  ];
  const codes = () => Promise.all(starts.map(async (it) => (await s.run(...it)).error?.code));
  expect([await codes(), existsSync(join(s.env.HOME, "ran"))]).toEqual([
    ["untrusted", "untrusted"],
    false,
  ]);
  await s.run("trust", "w");
  await s.run("trust", ".drover/project-types/t");
  expect([await codes(), existsSync(join(s.env.HOME, "ran"))]).toEqual([
    [undefined, undefined],
    true,
  ]);
});

test("a workflow's scripts and hooks are confined, and have no token", async (context) => {
  needPrograms(context, ["bwrap"]);
  const s = scratch({
    tools: ["bwrap"],
    env: { GH_TOKEN: "dummy-token" },
    config: { sandbox: { checks: true } },
    files: {
      "try.sh": 'touch "$HOME/escaped"; echo "[$GH_TOKEN]" > "$1"',
      "w/graph.dot": `digraph { s [shape=Mdiamond] e [shape=Msquare] s -> a -> e
        a [shape=parallelogram script="sh try.sh script && git add . && git commit -qm Mine"] }`,
      "w/workflow.toml": `[[run.hooks]]\nevent = "stage_start"\nmatcher = "^a$"
        script = 'sh try.sh hook && grep -q stage_start "$FABRO_HOOK_CONTEXT"'`,
    },
  });
  const run = await s.run("run", "w");
  expect([run.status, existsSync(join(s.env.HOME, "escaped"))]).toEqual(["succeeded", false]);
  expect([s.shipped(run, "script"), s.shipped(run, "hook")]).toEqual(["[]", "[]"]);
});

test("the committed check and prompts hold in a sparse checkout that leaves them out", async () => {
  const s = scratch({
    files: { ".drover/config.yaml": "check: exit 1\n", ".drover/prompts/intake.md": "{{nothing}}" },
  });
  s.git("sparse-checkout", "set", "src");
  expect((await s.run("prove")).code).toBe(1);
  expect((await s.do()).error.code).toBe("invalid_prompt");
});

test("a list is queued as its writer meant it, or refused by name", async () => {
  const s = scratch({
    files: { ".drover/config.yml": "chek: make\n", ".drover/backlog.md": "- [ ] No id\n" },
  });
  expect.soft((await s.run("doctor")).ok).toBe(false);
  expect.soft((await s.run("backlog")).items).toMatchObject([{ text: "No id" }]);
  s.commit({ ".drover/config.yml": "" });
  const add = (stdin) => s.start(["queue", "add", "--from", "-", "--json"], { stdin }).done;
  const bytes = Buffer.from("- Café\n", "latin1");
  write(join(s.repo, "a.md"), bytes);
  expect
    .soft((await s.run("queue", "add", "--from", "a.md")).error?.message)
    .toContain("a.md is not UTF-8");
  expect.soft((await add(bytes)).json.error?.code).toBe("invalid_encoding");
  const { ids } = (await add("    - Keep this\n- [-] Cancelled\n- ~~Dropped~~\n")).json;
  expect([ids.length, (await s.run("show", ids[0])).title]).toEqual([1, "Keep this"]);
});
