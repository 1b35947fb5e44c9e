import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lines, scratch, until, write } from "../support/scratch.ts";
import { killedAt } from "../support/sweep.ts";

const HEAD = 'const { test } = require("node:test"), assert = require("node:assert");\n';
const spec = (tests) =>
  `${HEAD}const m = require("../fee.js");\n${Object.entries(tests)
    .map(([name, claim]) => `test("${name}", () => assert.equal(${claim}));\n`)
    .join("")}`;

/** The first forgets the floor. The second has a helper and a module of its own, and tests them. */
const WORK = {
  1: {
    "fee.js": "exports.fee = (n) => n / 10;\n",
    "test/fee.test.js": spec({ tenth: "m.fee(50), 5" }),
  },
  2: {
    "fee.js":
      'exports.floor = require("./floor.js");\nexports.fee = (n) => exports.floor(n / 10);\n',
    "floor.js": "module.exports = (n) => Math.max(1, n);\n",
    "test/fee.test.js": spec({ "at least one": "m.fee(0), 1", helper: "m.floor(0), 1" }),
    "test/floor.test.js": `${HEAD}const floor = require("../floor.js");\ntest("floor", () => assert.equal(floor(0), 1));\n`,
  },
};

test("attempts cannot see each other, and a real test decides where one that does not fit cannot", async () => {
  const s = scratch({
    data: WORK,
    files: { "test/old.test.js": `${HEAD}test("old", () => assert.ok(true));\n` },
    config: { check: "node --test" },
    agent: {
      apply: (t) => {
        const number = t.cwd.at(-1);
        for (const [name, text] of Object.entries(t.data[number])) t.write(name, text);
        const others = t.fs.readdirSync(t.dir.replace(/\d$/, 3 - number));
        t.write(`${t.scratch}/seen-${number}`, [...t.fs.readdirSync(".."), ...others].join("\n"));
      },
    },
  });
  const run = await s.do("--quick", "--attempts", "2");
  const { choice, all } = run.change.attempts;
  expect([run.status, choice.winner, choice.by]).toEqual(["succeeded", 2, "measurement"]);
  expect(all.map(({ against }) => against)).toEqual([
    [{ attempt: 2, passed: 0, failed: 1, unfit: 2, failures: ["at least one"] }],
    [{ attempt: 1, passed: 1, failed: 0, unfit: 0, failures: [] }],
  ]);
  expect(s.changed(run)).toEqual(Object.keys(WORK[2]));
  expect(s.git("show", `${all[0].ref}:fee.js`)).toBe(WORK[1]["fee.js"].trim());
  expect(s.checkouts()).toEqual([run.id]);
  if (!run.notes.some(({ code }) => code === "agent_not_isolated") && process.platform === "linux")
    expect(lines(join(s.dir, "seen-1"))).toEqual([`${run.id}-attempt-1`]);
  const { stdout } = await s.text("show", run.id);
  expect(stdout).toMatch(
    /chosen +Attempt 2 won by measurement.*git diff \w+ refs\/drover\/\w+\/attempt-1/s,
  );
});

const TIED = {
  apply: (t) => t.write("greeting.txt", `hello from ${t.cwd.at(-1)}\n`),
  choose: (t) => t.doc("choice.json", '{"winner": 2, "reason": "It is warmer."}'),
};

/** Attempts end in any order, so each kill is named by its event and not by its place. */
const KILLS = [
  "checkout.registered#1 setup-of-2",
  "commit.before#1 attempt.opened",
  "agent.started#1",
  "snapshot.written#1",
  "commit.before#1 attempt.compared",
  "agent.exited#1",
  "commit.after#1 turn.inspected",
  "commit.before#1 attempt.taken",
  "commit.after#1 attempt.taken",
];

test("killed at each stage of its attempts, a change comes to the same winner, and keeps the other", async () => {
  const s = scratch({ agent: TIED });
  await killedAt(s, KILLS[0], ["do", "Add a greeting", "--quick", "--attempts", "2"]);
  const { id } = await s.latest();
  for (const target of KILLS.slice(1)) await killedAt(s, target, ["resume", id]);
  const run = await s.run("resume", id);
  expect([run.status, s.shipped(run, "greeting.txt")]).toEqual(["succeeded", "hello from 2"]);
  expect(s.git("show", `refs/drover/${id}/attempt-1:greeting.txt`)).toBe("hello from 1");
  expect([s.calls("choose").length, s.checkouts(), s.git("status", "--porcelain")]).toEqual([
    1,
    [id],
    "",
  ]);
  expect(run.notes.map(({ code }) => code)).not.toContain("edits_set_aside");
});

test("cleaning a paused change loses no attempt's edits, and the winner replaces none of a person's", async () => {
  const apply = (t) => {
    if (t.fs.existsSync("half.txt")) return t.write("greeting.txt", "hello\n");
    t.write("half.txt", t.cwd.at(-1));
    return t.hang();
  };
  const s = scratch({ agent: { ...TIED, apply } });
  const { child, done } = s.start(["do", "Add a greeting", "--quick", "--attempts", "2", "--json"]);
  await until(
    () => s.calls("apply").filter(({ cwd }) => existsSync(join(cwd, "half.txt"))).length === 2,
  );
  child.kill("SIGINT");
  const { id, worktree } = (await done).json;
  write(join(worktree, "mine.txt"), "By hand.");
  expect([(await s.drover("clean", id)).code, s.checkouts()]).toEqual([0, []]);

  const run = await s.run("resume", id);
  expect([s.changed(run), s.shipped(run, "half.txt")]).toEqual([["greeting.txt", "half.txt"], "2"]);
  const [ref] = /refs\/\S+\w/.exec(
    run.notes.find(({ code }) => code === "edits_set_aside").message,
  );
  expect(s.git("show", `${ref}:mine.txt`)).toBe("By hand.");
});
