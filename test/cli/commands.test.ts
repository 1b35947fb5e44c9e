import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { scratch, until, write } from "../support/scratch.ts";

test("a pipe gets plain lines, then how to look at the work and merge it", async () => {
  const s = scratch({
    agent: { apply: (t) => t.apply() && "\u001b[31mRed\u001b]0;title\u0007 and\b rung\u0007" },
  });
  const { stdout, stderr, code } = await s.text("do", "Add", "a", "greeting");
  const { id, branch } = await s.latest();
  expect(code).toBe(0);
  expect(stderr).toMatch(/^\d\d:\d\d:\d\d ✓ apply +Red and rung$/m);
  expect(stdout).toMatch(
    new RegExp(`look +git show ${branch}\n +merge +drover change merge \\w+\n`),
  );
  const all = [
    stdout,
    stderr,
    (await s.text("show", id)).stdout,
    (await s.text("logs", id)).stdout,
  ].join("");
  expect(all.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
});

test("Ctrl-C pauses the run, prints the resume command and exits 130", async () => {
  const s = scratch({
    agent: { apply: (t) => (t.n === 1 ? (t.write("half.txt", "") ?? t.hang()) : t.apply()) },
  });
  const { child, done } = s.start(["do", "Add a greeting"]);
  await s.hanging();
  child.kill("SIGINT");
  const { code, stdout } = await done;
  const { id, reason } = await s.latest();
  expect([code, reason.code]).toEqual([130, "paused"]);
  expect(stdout).toContain(`drover resume ${id}`);
  expect(s.changed(await s.run("resume", id))).toEqual(["greeting.txt", "half.txt"]);
});

test("logs --follow prints a live run's output until it ends", async () => {
  const apply = (t) => {
    console.log("thinking aloud");
    return t.sh('until [ -e "$SCRATCH/go" ]; do sleep 0.05; done') + t.apply();
  };
  const s = scratch({ agent: { apply } });
  const { done } = s.start(["do", "Add a greeting"]);
  await until(() => s.calls("apply").length > 0);
  const { id, status } = await s.latest();
  const follower = s.start(["logs", id, "--follow"]);
  let seen = "";
  follower.child.stdout.on("data", (text) => {
    seen += text;
  });
  await until(() => seen.includes("thinking aloud"));
  write(join(s.dir, "go"), "");
  await done;
  expect([status, (await follower.done).stdout]).toEqual([
    "running",
    expect.stringMatching(/✓ ship .*\n$/),
  ]);
  expect((await s.run("logs", id)).entries).toContainEqual(
    expect.objectContaining({ step: "ship", kind: "succeeded" }),
  );
});

test("ls lists this repository's runs, newest first, and ids take a unique prefix", async () => {
  const s = scratch();
  const [first, second] = [await s.do("--until", "intake"), await s.do("--until", "intake")];
  s.git("clone", "--quiet", ".", "../other");
  const other = await s.do("--until", "intake", "--repo", "../other");
  const ids = async (...flags) => (await s.run("ls", ...flags)).runs.map(({ id }) => id);
  expect(await ids()).toEqual([second.id, first.id]);
  expect(await ids("--all")).toEqual([other.id, second.id, first.id]);
  expect(await s.latest()).not.toHaveProperty("steps");
  expect((await s.run("show", first.id.slice(0, 6).toUpperCase())).id).toBe(first.id);
  expect(await s.run("show", "0")).toMatchObject({ code: 2, error: { code: "unknown_run" } });
});

test("the demo runs for real, whatever the user's config, and says that its agent is scripted", async () => {
  const s = scratch({ files: null, config: { no_such_key: 1 } });
  const { json, stderr, code } = await s.start(["demo", "--json"], { env: { TMPDIR: s.dir } }).done;
  expect([code, json.change.reviewIterations, json.change.proof.verdict]).toEqual([0, 2, "proven"]);
  expect(s.gitIn(json.repo, "show", `${json.branch}:slugify.test.js`)).toContain("strasse");
  expect(json.change.proof.strength.grade).toBe("tested");
  expect(stderr).toMatch(/agent is scripted.*npm install --global.*drover do "/s);
});

describe("setting up", () => {
  test("init writes what it detects, and never overwrites", async () => {
    const s = scratch({
      config: null,
      files: { "package.json": '{"scripts": {"test": "x"}}', "yarn.lock": "" },
    });
    const { file, created } = await s.run("init");
    expect([created, parse(readFileSync(file, "utf8"))]).toEqual([
      true,
      { check: "yarn test", setup: "yarn install --frozen-lockfile" },
    ]);
    write(file, "check: mine\n");
    expect(await s.run("init")).toMatchObject({ code: 0, created: false, check: "mine" });
  });

  test("doctor passes where a change could run, and names what is missing where it could not", async () => {
    const s = scratch();
    expect(await s.run("doctor")).toMatchObject({ code: 0, ok: true });
    rmSync(join(s.home, "config.yaml"));
    const { code, checks } = await s.run("doctor");
    expect(code).toBe(1);
    expect(checks).toContainEqual({
      name: "agents",
      status: "failed",
      message: expect.stringContaining("npm install"),
      remedies: [expect.objectContaining({ command: "drover demo" })],
    });
    expect(checks).toContainEqual(expect.objectContaining({ name: "check", status: "warning" }));
  });

  test("a flag outranks the environment, then the repository, the user and the defaults", async () => {
    const s = scratch({
      config: {
        check: "true user",
        pipeline: { max_cycles: 1, max_repairs: 1, light_max_tasks: 1 },
      },
    });
    s.commit({
      ".drover/config.yaml":
        "\uFEFFcheck: true repo\r\nsetup:\r\npipeline:\r\n  max_cycles: 2\r\n  max_repairs: 0\r\n",
    });
    const env = { DROVER_PIPELINE_MAX_CYCLES: "7", DROVER_CHECK: "true env" };
    const { settings } = (await s.start(["config", "list", "pipeline", "--json"], { env }).done)
      .json;
    expect(settings.map(({ value, source }) => [value, source.replace(s.dir, "")])).toEqual([
      [1, "/drover/config.yaml"],
      [7, "DROVER_PIPELINE_MAX_CYCLES"],
      [0, "/repo/.drover/config.yaml"],
    ]);
    const { json } = await s.start(["do", "It", "--check", "true flag", "--json"], { env }).done;
    expect(json.change.proof.checks).toEqual(["true flag"]);
  });

  test("config set keeps comments, takes commands as text and writes nothing invalid", async () => {
    const s = scratch({ config: null, files: { ".drover/config.yaml": "# Ours\npipeline:\n" } });
    const command = "echo a: b # [c]";
    for (const pair of [
      ["check", command],
      ["pipeline.max_cycles", "2"],
      ["prices.gpt-5.5", "{input: 1, output: 2}"],
    ]) {
      expect((await s.run("config", "set", ...pair)).code).toBe(0);
    }
    expect((await s.run("config", "set", "pipeline.max_cycles", "many")).code).toBe(2);
    expect((await s.run("config", "set", "pipelin.max_cycles", "1")).error.message).toContain(
      'Did you mean "pipeline"',
    );
    const text = readFileSync(join(s.repo, ".drover/config.yaml"), "utf8");
    expect(text).toContain("# Ours");
    expect(parse(text)).toEqual({
      check: command,
      pipeline: { max_cycles: 2 },
      prices: { "gpt-5.5": { input: 1, output: 2 } },
    });
    await s.run("config", "unset", "pipeline.max_cycles");
    expect((await s.text("config", "get", "pipeline.max_cycles")).stdout).toBe("3\n");
  });

  test("without DROVER_HOME, the XDG folders are used", async () => {
    const s = scratch({ config: null, env: { DROVER_HOME: "", XDG_CONFIG_HOME: "relative" } });
    await s.start(["ls"], { env: { XDG_STATE_HOME: join(s.dir, "state") } }).done;
    expect(existsSync(join(s.dir, "state/drover/journal.db"))).toBe(true);
    expect((await s.run("config", "set", "check", "x", "--user")).file).toBe(
      join(s.env.HOME, ".config/drover/config.yaml"),
    );
  });
});

test("ls --limit gives the newest, and tells a person that there are more", async () => {
  const s = scratch();
  for (const word of ["greeting", "farewell"]) await s.run("queue", "add", `Add a ${word}`);
  const [all, one, text, bad] = await Promise.all([
    s.run("ls"),
    s.run("ls", "--limit", "1"),
    s.text("ls", "--limit", "1"),
    s.run("ls", "--limit", "0"),
  ]);
  expect([one.runs, bad.code]).toEqual([all.runs.slice(0, 1), 2]);
  expect(text.stdout).toContain("older runs");
});

test("text past the limit is refused before anything is stored, whichever command takes it", async () => {
  const s = scratch();
  const given = (args, bytes) => s.start([...args, "--json"], { stdin: "x".repeat(bytes) }).done;
  const refused = await Promise.all([
    given(["do", "-"], 2_000_000),
    given(["generate", "-"], 600_000),
    given(["loop", "start", "-", "--verify", "true"], 600_000),
    given(["backlog", "add", "-"], 600_000),
    given(["queue", "add", "-"], 30_000_000),
  ]);
  expect(refused.map(({ code, json }) => [code, json.error.message])).toEqual([
    [2, expect.stringMatching(/^The request is 1,954 KB, and the limit is 500 KB/)],
    [2, expect.stringMatching(/^The description is 586 KB/)],
    [2, expect.stringMatching(/^The goal is 586 KB/)],
    [2, expect.stringMatching(/^The item is 586 KB/)],
    [2, expect.stringMatching(/^Over 20 MB came on stdin/)],
  ]);
  expect([existsSync(join(s.home, "blobs")), (await s.run("ls")).runs]).toEqual([false, []]);
});
