import { join } from "node:path";
import { expect, test } from "vitest";
import { GOAL_FAULT_POINTS } from "../../src/kernel/fault-points.ts";
import { hosted } from "../support/hosted.ts";
import { withQueue } from "../support/queue.ts";
import { noteCodes, scratch, write } from "../support/scratch.ts";
import { killedAt } from "../support/sweep.ts";

test("the night's demo plans five changes, resolves a conflict and leaves a question. With that answered, the goal is met", async () => {
  const s = scratch();
  const { json, stderr, code } = await s.start(["demo", "night", "--json"], {
    env: { TMPDIR: s.dir },
  }).done;
  const { entries, goals } = json.queue;
  expect([
    code,
    new Set(entries.map(({ repo }) => repo)).size,
    entries.map(({ state }) => state).join(" "),
  ]).toEqual([0, 2, "done done parked done done"]);
  expect(stderr).toMatch(/Needs you \(1\).*children's goods\?.*It conflicted with a new default/s);

  const env = { DROVER_HOME: join(entries[0].repo, "../drover") };
  const run = async (...args) => (await s.start([...args, "--json"], { env }).done).json;
  await run("answer", entries[2].id, "Only toys");
  expect((await run("queue", "resume")).queue.goals).toMatchObject([{ status: "succeeded" }]);
  const { goal } = await run("show", goals[0].id);
  expect([
    goal.missing,
    goal.proofs.map(({ verdict, tests }) => `${verdict} ${tests.passed}`),
  ]).toEqual([[], ["proven 4", "proven 3"]]);
});

// a and b both write shared.txt, which only shows once they are put together.
const agent = {
  breakdown: (t) => {
    const change = (key, after, more) => ({ key, request: `Add ${key}`, after, ...more });
    const seen = t.read("repositories/site/check.sh");
    const changes = [
      change("a", t.n === 1 ? ["c"] : []),
      change("b", []),
      change("c", ["a"], { repo: "site" }),
    ];
    t.doc("breakdown.json", JSON.stringify({ changes }));
    return seen;
  },
  apply: (t) => {
    if (t.prompt.includes("one more file")) return t.write("more.txt", "more\n");
    if (t.prompt.includes("resolving conflicts")) return t.write("shared.txt", "both\n");
    t.write("shared.txt", `${/<request>\s*Add (\w+)/.exec(t.prompt)[1]}\n`);
  },
  review: (t) => {
    if (/<request>|more\.txt/.test(t.prompt)) return t.review();
    return t.review(
      `Found ${t.sh("cat shared.txt").trim()} and ${t.read("repositories/site/shared.txt").trim()}`,
    );
  },
};

test("a goal that is killed as it is queued, resolved and checked makes each change once, and says what is missing", async () => {
  const s = withQueue(scratch({ agent }));
  const site = s.another("site");
  write(join(s.repo, "goal.md"), "\uFEFF# Share a file\r\n\r\nIn both.\r\n");
  expect((await s.queue("plan", "gaol.md")).error.code).toBe("unknown_file");
  const planned = await s.queue("plan", "goal.md", "--with-repo", site, "--quick");
  expect([planned.code, planned.title, planned.reason.code]).toEqual([
    3,
    "Share a file",
    "confirm_plan",
  ]);
  expect(s.calls("breakdown")[1].prompt).toMatch(/would wait for each other: a after c after a/);

  const { id } = planned;
  const edit = async (change) => {
    const changes = planned.goal.changes.map(({ key, request, after, repo }) => ({
      key,
      request,
      after,
      repo,
      ...(key === "c" && change),
    }));
    return (
      await s.start(["queue", "edit", id, "--from", "-", "--json"], {
        stdin: JSON.stringify({ changes }),
      }).done
    ).json;
  };
  expect((await edit({ repo: s.dir })).error.message).toMatch(
    /is no repository. Name one of: repo, site/,
  );
  expect((await edit({ request: "Add see" })).goal.changes[2].title).toBe("Add see");

  await killedAt(s, `${GOAL_FAULT_POINTS[0]}#2`, ["answer", id, "accept"]);
  await killedAt(s, `${GOAL_FAULT_POINTS[1]}#1`, ["resume", id]);
  // The queue is started although the goal has not heard that its changes are on it.
  await killedAt(s, "commit.before#1 change.restacked", [
    "queue",
    "start",
    "--yes",
    "--parallel",
    "2",
    "--no-rehearse",
  ]);
  await killedAt(s, "agent.exited#1", ["queue", "resume"]);
  await killedAt(s, "commit.before#1 changes.combined", ["queue", "resume"]);
  const ran = await s.queue("resume");
  const [a, b] = ran.queue.entries;
  expect([ran.reason.code, ran.queue.entries.length, b.after, s.calls("apply").length]).toEqual([
    "goal_unmet",
    3,
    [a.id],
    4,
  ]);
  expect(s.calls("apply")[0].prompt).toMatch(/<goal>\n# Share a file\s+In both.*- Add see/s);
  expect(await s.run("show", id)).toMatchObject({
    status: "failed",
    goal: { missing: ["Found both and see"] },
  });
  expect([noteCodes(await s.run("show", b.id)), s.git("branch", "--list", `*${id}`)]).toEqual([
    expect.arrayContaining(["conflict_resolved"]),
    "",
  ]);

  const c = ran.queue.entries[2];
  await s.run("change", "revise", c.id, "Have one more file");
  await s.queue("merge", "--yes");
  expect([s.git("show", "main:shared.txt"), s.gitIn(site, "show", "main:shared.txt")]).toEqual([
    "both",
    "see",
  ]);
  // Only c has other code than was checked, though b was rebased.
  expect((await s.run("show", id)).goal.outdated).toEqual([c.id]);
  const again = await s.run("resume", id, "--retry");
  expect([again.status, again.goal.outdated, (await s.queue()).reason]).toEqual([
    "succeeded",
    undefined,
    null,
  ]);
});

const stacking = {
  breakdown: (t) => {
    const changes = [..."abc"].map((key) => ({ key, request: `Add ${key}` }));
    changes[2].after = ["a", "b"];
    t.doc("breakdown.json", JSON.stringify({ changes }));
  },
  apply: (t) => {
    if (t.prompt.includes("resolving conflicts"))
      return t.write(t.fs.existsSync("c.txt") ? "c.txt" : "shared.txt", "both\n");
    const [, name] = /<request>\s*Add (\w)/.exec(t.prompt);
    t.write(name === "c" ? "c.txt" : "shared.txt", `${name}\n`);
  },
};

test("in a stack, siblings that conflict and a change that the base has overtaken are resolved, and their pull requests follow", async () => {
  const config = { forge: { copilot: false, poll_timeout: "20ms" } };
  const { s, repo } = await hosted({ agent: stacking, config });
  withQueue(s);
  const { goal } = await s.queue("plan", "Share a file", "--quick", "--yes");
  repo.onHead = () => {
    if (repo.pulls.length < 3) return;
    repo.onHead = () => {};
    repo.commit("main", { "c.txt": "theirs\n" });
  };
  const ran = await s.queue(
    "start",
    "--yes",
    "--mode",
    "stacked-prs",
    "--parallel",
    "2",
    "--no-rehearse",
  );
  const pullOf = (index) =>
    repo.pulls.find(({ branch }) => branch.endsWith(goal.changes[index].id));
  expect([ran.reason, ran.queue.goals[0].status, pullOf(1).base, pullOf(2).base]).toEqual([
    null,
    "succeeded",
    pullOf(0).branch,
    "main",
  ]);
});

test("cancelling a goal skips its changes", async () => {
  const s = withQueue(scratch({ agent: stacking }));
  const { id } = await s.queue("plan", "Share a file", "--quick", "--yes");
  const { status, goal } = await s.run("cancel", id);
  expect([status, ...goal.changes.map(({ state }) => state)].join(" ")).toBe(
    "cancelled skipped skipped skipped",
  );
});

test("an issue can be the goal, but --yes does not let it bring in another repository", async () => {
  const agent = {
    breakdown: (t) => {
      const repo = /Also in (.+)/.exec(t.prompt)[1];
      const changes = [{ key: "a", request: "Add a", repo }];
      t.doc("breakdown.json", JSON.stringify({ changes }));
    },
  };
  const { s, repo } = await hosted({ agent });
  withQueue(s);
  repo.issues[7] = { title: "Share a file", body: `Also in ${s.another("site")}` };
  expect((await s.queue("plan", "#8")).error.code).toBe("unknown_issue");
  const { title, reason } = await s.queue("plan", "#7", "--yes");
  expect([title, reason.code]).toEqual(["Share a file", "confirm_plan"]);
  expect(reason.message).toMatch(/site, which you did not name/);
});
