import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { flow, graphOf } from "../support/flow.ts";
import { hosted, replies } from "../support/hosted.ts";
import { noteOf, scratch, stepNames, write } from "../support/scratch.ts";
import { NODES, START } from "./loop-agents.ts";

const WRITES = 'a [script="echo 1 > made"] start -> a -> exit';

describe.concurrent("a finished loop", () => {
  test("has a comment on its pull request answered, and is revised and merged", async ({
    onTestFinished: finished,
  }) => {
    const apply = (t) => t.apply("revised\n");
    const { s, repo } = await hosted({ finished, agent: { ...NODES, apply }, data: ["goal"] });
    const heads = [];
    repo.onHead = (commit, { number }) =>
      heads.push(commit) === 1 && repo.say(number, { body: "more" });
    const run = await s.run(...START);
    expect([run.status, s.shipped(run, "greeting.txt"), replies(repo.pulls[0]).length]).toEqual([
      "succeeded",
      "more",
      1,
    ]);
    expect(run.actions).toEqual(expect.arrayContaining(["merge", "revise", "reject"]));
    expect((await s.run("change", "diff", run.id)).diff).toContain("+++ b/goal");

    const revised = await s.run("change", "revise", run.id, "Greet otherwise");
    expect([s.shipped(run, "greeting.txt"), revised.loop.proof]).toMatchObject([
      "revised",
      { commit: repo.tip(run.branch), checks: ["test -e goal"], verdict: "proven" },
    ]);
    const merged = await s.run("change", "merge", run.id);
    expect([merged.loop.merged, merged.actions, repo.merges]).toMatchObject([
      repo.tip("main"),
      [],
      [{ head: revised.loop.commit }],
    ]);
    expect((await s.text("report")).stdout).not.toContain("Ready");
  });

  test("keeps its red lines when it is revised", async ({ onTestFinished: finished }) => {
    const apply = (t) => {
      t.write("README.md", t.n === 1 ? "Rewritten\n" : "A project.\n");
      return t.apply();
    };
    const s = scratch({ finished, agent: { ...NODES, apply }, data: ["goal"] });
    const file = join(s.dir, "a.loop.yaml");
    write(
      file,
      "goal: Write it\nrows: {goal: test -e goal}\nred_lines: [{rule: Keep the README, paths: README.md}]\n",
    );
    const { id } = await s.run("loop", "start", file);
    const crossed = await s.run("change", "revise", id, "Add a greeting");
    expect([crossed.code, crossed.reason.code]).toEqual([3, "red_line"]);
    expect(s.calls("apply")[0].prompt).toContain("Keep the README (README.md)");
    expect((await s.run("change", "merge", id)).error.code).toBe("not_shipped");
    await s.run("change", "revise", id, "Put the README back");
    expect((await s.run("change", "merge", id)).code).toBe(0);
    expect(s.git("diff", "--name-only", "main~", "main")).toBe("goal\ngreeting.txt");
  });
});

describe.concurrent("a finished workflow", () => {
  test("is proved when it is merged, with no agent", async ({ onTestFinished: finished }) => {
    const s = flow(WRITES, { finished, config: { agent: { session: "missing" } } });
    const run = await s.go();
    expect([run.workflow.proof, s.checksRun()]).toEqual([null, []]);
    expect((await s.text("show", run.id)).stdout).toContain(`drover change merge ${run.id}`);
    expect((await s.text("report")).stdout).toContain("has no proof yet");
    expect((await s.run("change", "diff", run.id)).diff).toContain("+++ b/made");
    expect((await s.run("change", "switch", run.id)).error.code).toBe("not_a_change");
    const merged = await s.run("change", "merge", run.id);
    expect([merged.code, merged.workflow.proof.verdict, s.git("show", "main:made")]).toEqual([
      0,
      "proven",
      "1",
    ]);
  });

  test("whose check fails is not merged until a revision has put that right", async ({
    onTestFinished: finished,
  }) => {
    const agent = { apply: (t) => t.sh("rm broken") + t.apply() };
    const s = flow('a [script="echo no > broken"] start -> a -> exit', { finished, agent });
    const { id } = await s.go();
    const before = s.git("rev-parse", "main");
    const refused = await s.run("change", "merge", id);
    expect([refused.code, s.git("rev-parse", "main"), s.calls()]).toEqual([1, before, []]);
    const revised = await s.run("change", "revise", id, "Make the check pass");
    expect(stepNames(revised)).toEqual(expect.arrayContaining(["apply", "review", "proof"]));
    expect((await s.run("change", "merge", id)).code).toBe(0);
    expect(s.git("diff", "--name-only", before, "main")).toBe("greeting.txt");
  });

  test("lands as a commit of the user's, and has lost nothing to a clean-up", async ({
    onTestFinished: finished,
  }) => {
    const s = flow(WRITES, { finished });
    const { id, title } = await s.go();
    await s.run("clean");
    const merged = await s.run("change", "merge", id);
    expect(noteOf(merged, "worktree_rebuilt")).not.toContain("lost");
    expect(s.git("log", "-1", "--format=%s, by %an", "main")).toBe(
      `feat: ${title.toLowerCase()}, by ${s.git("config", "user.name")}`,
    );
  });

  test("is merged after it was rejected and taken up again, with no forge", async ({
    onTestFinished: finished,
  }) => {
    const s = flow(WRITES, { finished });
    const { id } = await s.go();
    await s.run("change", "reject", id);
    const [{ command }] = (await s.run("change", "merge", id)).error.remedies;
    expect((await s.run(...command.split(" ").slice(1))).code).toBe(0);
    expect((await s.run("change", "merge", id)).code).toBe(0);
  });

  test("whose conflict is merged with git is no longer called unmerged, and is not revised", async ({
    onTestFinished: finished,
  }) => {
    const s = flow(WRITES, { finished });
    const { id, branch } = await s.go();
    write(join(s.repo, "made"), "2\n");
    s.git("add", "made");
    s.git("commit", "-m", "Make it otherwise");
    expect((await s.run("change", "merge", id)).error.code).toBe("merge_conflict");
    s.git("merge", "--strategy=ours", "--no-edit", branch);
    expect((await s.run("show", id)).workflow.notMerged).toBeNull();
    expect((await s.run("change", "revise", id, "More")).error.code).toBe("already_merged");
  });

  test("whose branch was deleted is given a way to look at it that works", async ({
    onTestFinished: finished,
  }) => {
    const s = flow(WRITES, { finished });
    const { id, branch } = await s.go();
    s.git("branch", "-D", branch);
    expect((await s.text("show", id)).stdout).toContain(`drover change diff ${id}`);
  });

  test("is pushed, watched and merged on a forge", async ({ onTestFinished: finished }) => {
    const { s, repo } = await hosted({ finished });
    const file = join(s.dir, "flow.dot");
    write(file, graphOf(WRITES));
    const { id } = await s.run("run", file);
    expect(repo.pulls).toEqual([]);
    expect((await s.run("change", "push", id)).workflow.pr).toBe(repo.pulls[0].url);
    expect((await s.run("change", "merge", id)).workflow.merged).toBe(repo.tip("main"));
  });

  test("that changed nothing has nothing to merge", async ({ onTestFinished: finished }) => {
    const s = flow('a [script="true"] start -> a -> exit', { finished });
    const { id, actions } = await s.go();
    expect([actions, (await s.run("change", "merge", id)).error.code]).toEqual([[], "not_shipped"]);
  });
});
