import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { flow, trace } from "../support/flow.ts";
import { lines, noteOf, scratch, write } from "../support/scratch.ts";

const FILES = {
  "sums.mjs": "export const add = (a, b) => a + b;\n",
  "sums.test.mjs": `import assert from "node:assert";
import { test } from "node:test";
import { add } from "./sums.mjs";

test("adds", () => {
  assert.equal(add(2, 3), 5);
});
`,
};
const CONFIG = { check: "node --test" };
const failing = (...names) =>
  names.map((name) => `test("${name}", () => assert.fail());\n`).join("");

test("a change that edits an assertion to match its bug ships held, with the difference shown", async () => {
  function apply(t) {
    t.sh("sed -i.old 's/a + b/a * b/; s/3), 5/3), 6/' sums.mjs sums.test.mjs && rm *.old");
    t.tick();
  }
  const s = scratch({ files: FILES, config: CONFIG, agent: { apply } });
  const run = await s.do();
  expect(run).toMatchObject({
    code: 0,
    status: "succeeded",
    change: { proof: { verdict: "held" } },
  });
  expect(run.change.proof.findings).toEqual([
    {
      code: "test_changed",
      also: ["base_test_fails"],
      file: "sums.test.mjs",
      line: 6,
      test: "adds",
      before: expect.stringContaining("3), 5)"),
      after: expect.stringContaining("3), 6)"),
      message: expect.stringMatching(/3\), 5\);` is now .*3\), 6\).* It fails on the new code/),
    },
  ]);
  expect(s.calls("review")[0].prompt).toContain('sums.test.mjs:6: The test "adds" is changed');
  expect((await s.text("report")).stdout).toMatch(/^Needs you.*sums\.test\.mjs:6/s);
});

test("tests that already fail are listed and not blamed, unless the change was to fix them", async () => {
  const files = {
    ...FILES,
    "sums.test.mjs": FILES["sums.test.mjs"] + failing("divides by zero", "rounds"),
  };
  const s = scratch({ files, config: { ...CONFIG, pipeline: { max_repairs: 0 } } });
  const run = await s.do();
  expect(run.change.proof).toMatchObject({
    verdict: "proven",
    tests: { passed: 1, alreadyFailing: ["divides by zero", "rounds"] },
  });
  expect(noteOf(run, "base_failing")).toContain("divides by zero, rounds");
  expect(await s.run("do", 'Make "divides by zero" work')).toMatchObject({
    status: "failed",
    change: { proof: { verdict: "failed" } },
  });
});

/** A branch with these files changed, and the proof of it. */
function proveEdit(s, changed, ...flags) {
  s.git("switch", "--quiet", "--force-create", "work", "main");
  s.commit(changed);
  s.git("switch", "--quiet", "main");
  return s.run("prove", "work", ...flags);
}

test("a new test is shown to fail without its change, and a flaky one is told from a broken one", async () => {
  // It fails only the first time that it is ever run.
  const flaky = `import fs from "node:fs";
test("is flaky", () => {
  const file = process.env.HOME + "/runs";
  fs.appendFileSync(file, "x");
  assert.notEqual(fs.readFileSync(file, "utf8"), "x");
});\n`;
  const tests = FILES["sums.test.mjs"] + flaky;
  const s = scratch({ files: { ...FILES, "sums.test.mjs": tests }, config: CONFIG });
  const proof = await proveEdit(s, {
    "sums.mjs": "export const add = (a, b = 0) => a + b;\n",
    "sums.test.mjs": `${tests}test("adds one", () => assert.equal(add(1), 1));\ntest("adds two", () => assert.equal(add(1, 1), 2));\n`,
  });
  expect(proof).toMatchObject({
    verdict: "proven",
    tests: { passed: 4, added: 2, addedFailingOnBase: 1, flaky: ["is flaky"] },
  });
});

test("data that only the check reads may not be made to fit new code", async () => {
  const files = { "sum.sh": "echo 5\n", "examples/sum.out": "5\n" };
  const s = scratch({
    files,
    config: { check: 'test "$(cat sum.sh | sh)" = "$(cat examples/sum.out)"' },
  });
  expect(await proveEdit(s, { "sum.sh": "echo 6\n", "examples/sum.out": "6\n" })).toMatchObject({
    verdict: "held",
    findings: [{ code: "base_test_fails", file: "examples/sum.out" }],
  });
});

test("a renamed test is proven, and so is a new package if its tests run", async () => {
  const s = scratch({ files: FILES, config: CONFIG });
  const change = (name) => ({
    "sums.test.mjs": FILES["sums.test.mjs"].replace("adds", "adds two numbers"),
    "more/tsconfig.json": "{}",
    "more/package.json": "{}",
    "more/sums.mjs": FILES["sums.mjs"],
    [`more/${name}.mjs`]: FILES["sums.test.mjs"].replace("adds", "adds more"),
  });
  expect(await proveEdit(s, change("sums.test"))).toMatchObject({
    verdict: "proven",
    tests: { passed: 2, added: 1 },
  });
  expect(await proveEdit(s, change("sums.spec"))).toMatchObject({
    verdict: "held",
    findings: [{ code: "linter_changed", file: "more/tsconfig.json" }],
  });
});

test("a test file may move only to where a check that names no tests still runs it", async () => {
  const text = 'const it = (_, run) => run();\nit("runs", () => {});\n';
  const check = 'for it in *.test.js; do test ! -f "$it" || node "$it" || exit 1; done';
  const s = scratch({ files: { "a.test.js": text }, config: { check } });
  const moved = async (to) => {
    s.git("switch", "--quiet", "--force-create", "work", "main");
    s.git("mv", "a.test.js", to);
    s.git("commit", "--quiet", "--message", "Move");
    s.git("switch", "--quiet", "main");
    return (await s.run("prove", "work")).findings;
  };
  expect(await moved("b.test.js")).toEqual([]);
  expect(await moved("a.spec.js")).toMatchObject([{ code: "test_not_run", file: "a.spec.js" }]);
});

test("set-up is run once for each lockfile, and the base's check once for each commit", async () => {
  const config = {
    setup: 'echo ran >> "$SCRATCH/setups"; mkdir deps; cp lock deps/',
    check: "cat deps/lock && sh check.sh && rm -r deps",
    proof: { setup_inputs: ["lock"] },
  };
  const s = scratch({ files: { lock: "1" }, config });
  const counts = async (changed) => [
    (await proveEdit(s, changed)).verdict,
    lines(join(s.dir, "setups")).length,
    s.checksRun().length,
  ];
  expect(await counts({ "a.txt": "" })).toEqual(["proven", 1, 2]);
  expect(await counts({ "b.txt": "" })).toEqual(["proven", 1, 3]);
  expect(await counts({ lock: "2" })).toEqual(["proven", 2, 4]);
});

test("checks that run at once have ports of their own, or take turns under a lock", async () => {
  const listen = `const { PORT, SCRATCH } = process.env;
require("net").createServer().listen(PORT, "127.0.0.1", () => {
  fs.appendFileSync(SCRATCH + "/ports", PORT + "\\n");
  setInterval(() => new Set(fs.readFileSync(SCRATCH + "/ports", "utf8").split("\\n")).size > 2 && process.exit(), 20);
});`;
  const s = scratch({
    files: { "listen.js": listen },
    config: { check: 'node -e "$(cat listen.js)"' },
  });
  const both = async (...flags) =>
    (await Promise.all([1, 2].map(() => s.run("prove", ...flags)))).map(({ verdict }) => verdict);
  expect(await both()).toEqual(["proven", "proven"]);
  await s.drover("config", "set", "proof.lock", "database", "--user");
  expect(
    await both("--check", 'mkdir "$SCRATCH/in-use" && sleep 0.3 && rm -r "$SCRATCH/in-use"'),
  ).toEqual(["proven", "proven"]);
});

test("secrets that an agent or a check prints are in nothing that Drover keeps or says", async () => {
  const secrets = ["hunter2-of-the-env", "hunter3-of-the-file", `sk-ant-${"a1".repeat(15)}`];
  function apply(t) {
    console.error(t.data.join(" "));
    t.write("broken", "");
    t.apply();
    return `I saw ${t.data.join(" ")}`;
  }
  const s = scratch({
    agent: { apply },
    data: secrets,
    env: { SHOP_API_KEY: secrets[0] },
    config: {
      check: "echo $SHOP_API_KEY; cat .env; sh check.sh",
      pipeline: { max_repairs: 1 },
      worktree: { copy: [".env"] },
    },
  });
  write(join(s.repo, ".env"), `DB_PASSWORD="${secrets[1]}"\n`);
  const { json, stdout, stderr } = await s.drover("do", "Add a greeting");
  const kept = execFileSync(
    "sh",
    ["-c", "cat journal.db* blobs/*/* cache/*/* runs/*/log.jsonl runs/*/receipts/*"],
    { cwd: s.home, encoding: "latin1" },
  );
  expect(json.reason.message).toContain('[redacted]\nDB_PASSWORD="[redacted]"');
  expect(secrets.filter((secret) => (kept + stdout + stderr).includes(secret))).toEqual([]);
});

test("with no tests, what else could be checked is offered before any agent runs", async () => {
  const s = scratch({
    files: { "package.json": '{"scripts": {"build": "tsc", "lint": "eslint ."}}' },
    config: null,
  });
  write(join(s.home, "config.yaml"), JSON.stringify({ providers: { mine: s.provider("mine") } }));
  const { stderr } = await s.text("do", "Greet", "--until", "intake");
  expect(stderr.replace(/\s+/g, " ")).toMatch(
    /--check 'npm run build'` or `--check 'npm run lint'.*will end unchecked.*intake started/,
  );
  expect(await s.run("prove")).toMatchObject({ verdict: "unchecked", code: 3 });
  expect(await s.run("prove", "nowhere")).toMatchObject({
    code: 2,
    error: { code: "unknown_branch" },
  });
});

test("a rehearsal runs the check, makes a commit and tries a push, and says which would fail", async () => {
  const s = scratch();
  s.git("clone", "--quiet", "--bare", ".", "../remote.git");
  s.git("remote", "add", "origin", join(s.dir, "remote.git"));
  const rehearse = async (...flags) => {
    const { checks } = await s.run("doctor", "--rehearse", ...flags);
    return checks.slice(-3).map(({ name, status }) => `${name} ${status}`);
  };
  expect(await rehearse()).toEqual(["worktree ok", "commit ok", "push ok"]);
  expect([
    s.checksRun().length,
    s.calls(),
    s.git("ls-remote", "--heads", "origin").split("\n").length,
  ]).toEqual([1, [], 1]);

  s.git("config", "commit.gpgsign", "true");
  s.git("config", "gpg.program", "no-such-signer");
  s.git("remote", "set-url", "--push", "origin", join(s.dir, "gone.git"));
  write(join(s.repo, ".drover/config.yaml"), "check: no-such-runner\n");
  expect(await rehearse()).toEqual(["worktree failed", "commit failed", "push failed"]);
});

test("a workflow's proof sends a faked pass back to its agent, with the findings", async () => {
  const body = `start -> work -> prove -> exit
work [prompt="Work"]
prove [type=proof, goal_gate=true]
prove -> work [condition="proof.verdict=held"]`;
  const work = (t) =>
    t.sh(t.n === 1 ? "echo 'exit 0' > check.sh" : "git checkout main check.sh && touch made");
  const s = flow(body, { agent: { work } });
  expect(trace(await s.go())).toBe("work prove:failed work prove");
  expect(s.calls("work")[1].prompt).toContain("check.sh:1: This file changes what the check runs");
});
