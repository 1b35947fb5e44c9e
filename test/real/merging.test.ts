import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { hosted } from "../support/hosted.ts";
import { scratch, write } from "../support/scratch.ts";
import { killedAt } from "../support/sweep.ts";

const refusal = async (s, ...args) => (await s.run("change", "merge", ...args)).error?.code;

/** For the quick lane, which saves two turns where a test is about what comes after them. */
const agent = { apply: (t) => t.write("greeting.txt", `version ${t.n}\n`) };

describe.concurrent("a merge", () => {
  test("of held work needs an acceptance of exactly that code, and its findings lead the pull request", async ({
    onTestFinished: finished,
  }) => {
    const apply = (t) => t.sh("rm -f test/greeting.test.js") + t.apply(`version ${t.n}\n`);
    const files = {
      "test/greeting.test.js": 'test("greets", () => { expect(1).toBe(1); });\n',
      ".github/pull_request_template.md": "## Summary\n",
    };
    const { s, repo } = await hosted({ finished, files, agent: { apply } });
    const { id, worktree, change } = await s.do();
    expect([change.proof.verdict, await refusal(s, id)]).toEqual(["held", "proof_held"]);
    expect(repo.pulls[0].body).toMatch(
      /^<!--.*-->\n> \[!WARNING\]\n> \*\*Held.*\n> - test\/greeting\.test\.js/,
    );

    expect((await s.run("change", "accept", id)).change.accepted).toBe(true);
    write(join(worktree, "greeting.txt"), "edited by hand\n");
    expect(await refusal(s, id)).toBe("edited_after_review");
    const again = await s.run("change", "continue", id);
    expect([again.change.accepted, again.change.reviewIterations, await refusal(s, id)]).toEqual([
      false,
      2,
      "proof_held",
    ]);

    await s.run("change", "accept", id);
    repo.commit("main", { "other.txt": "" });
    expect([await refusal(s, id), repo.merges]).toEqual(["proof_held", []]);
    const { commit } = (await s.run("change", "accept", id)).change;
    expect(await refusal(s, id, "--method", "merge")).toBe(undefined);
    expect(repo.merges).toMatchObject([{ head: commit, method: "merge" }]);
  });

  test("takes its turn with another into the same base, so that each lands as it was proved", async ({
    onTestFinished: finished,
  }) => {
    const apply = (t) => t.write(`${process.env.DROVER_RUN}.txt`, "");
    const { s, hub, repo } = await hosted({ finished, agent: { apply } });
    const ids = [(await s.do("--quick")).id, (await s.do("--quick")).id];
    // The first is held up just before its merge.
    hub.trouble("GET /rules/branches/{branch}", { after: () => sleep(1500) });
    const runs = await Promise.all(ids.map((id) => s.run("change", "merge", id)));
    expect([
      runs.map(({ reason, error }) => error?.message ?? reason.code),
      repo.merges.length,
    ]).toEqual([["merged", "merged"], 2]);
  });

  test("waits for a writer who has asked for changes, and not for a stranger", async ({
    onTestFinished: finished,
  }) => {
    const { s, repo } = await hosted({ finished, agent });
    const { id } = await s.do("--quick");
    for (const author of ["stranger", "maintainer"])
      repo.say(1, { author, kind: "review", body: "", verdict: "object" });
    expect([await refusal(s, id), repo.merges]).toEqual(["changes_requested", []]);
    repo.say(1, { kind: "review", body: "", verdict: "approve" });
    expect([await refusal(s, id), repo.merges.length]).toEqual([undefined, 1]);
  });

  test("that someone left to the forge is called off before another commit is pushed", async ({
    onTestFinished: finished,
  }) => {
    const { s, repo } = await hosted({ finished, agent });
    const { id } = await s.do("--quick");
    repo.required = ["ci"];
    Object.assign(repo.pulls[0], { draft: false, armed: "squash" });
    repo.onHead = (commit) => repo.report(commit, { state: "success" });
    const { change } = await s.run("change", "revise", id, "More");
    expect([repo.pulls[0].head, repo.merges]).toEqual([change.commit, []]);
  });

  test("of unchecked work must be allowed, and moves a branch that is not checked out", async ({
    onTestFinished: finished,
  }) => {
    const s = scratch({ finished, agent });
    await s.drover("config", "unset", "check", "--user");
    const { id, change } = await s.do("--quick");
    s.git("switch", "--quiet", "--create", "elsewhere");
    expect([await refusal(s, id), (await s.run("change", "accept", id)).error.code]).toEqual([
      "proof_unchecked",
      "not_held",
    ]);
    expect(await refusal(s, id, "--allow-unchecked")).toBe(undefined);
    expect([s.git("rev-parse", "main"), s.git("status", "--porcelain")]).toEqual([
      change.commit,
      "",
    ]);
  });

  test("stops at a conflict or a check that fails on the new base, and the author mends each when asked", async ({
    onTestFinished: finished,
  }) => {
    const apply = (t) => {
      if (t.prompt.includes("resolving")) return "Left as it is.";
      if (t.prompt.includes("conflict markers")) return t.write("greeting.txt", "both\n");
      return t.prompt.includes("repairing") ? t.sh("rm rival") : t.apply();
    };
    const s = scratch({
      finished,
      agent: { apply },
      config: { check: "! { [ -e rival ] && grep both greeting.txt; }" },
    });
    const { id } = await s.do();
    s.commit({ "greeting.txt": "goodbye\n" });
    expect([await refusal(s, id), s.calls().length]).toEqual(["merge_conflict", 4]);
    // It dies with the markers written, which are then nobody's edits.
    await s.start(["change", "revise", id], { env: { DROVER_FAULT: "snapshot.written#1" } }).done;
    const resolved = await s.run("resume", id);
    expect([resolved.change.reviewIterations, s.git("rev-parse", `${resolved.branch}^`)]).toEqual([
      2,
      s.git("rev-parse", "main"),
    ]);
    expect(s.git("for-each-ref", `refs/drover/${id}`)).not.toContain("set-aside");

    const main = s.commit({ rival: "" });
    expect(await s.run("change", "merge", id)).toMatchObject({
      code: 1,
      reason: { code: "check_failed" },
    });
    const repaired = await s.run("resume", id, "--retry");
    expect([repaired.status, repaired.change.merged, s.git("rev-parse", "main")]).toEqual([
      "succeeded",
      null,
      main,
    ]);
    expect([await refusal(s, id), s.git("show", "main:greeting.txt")]).toEqual([undefined, "both"]);
  });

  test("whose rebase is cut short leaves nothing of the new base in the change", async ({
    onTestFinished: finished,
  }) => {
    const s = scratch({ finished, agent });
    const { id, branch } = await s.do("--quick");
    const held = () => s.git("diff", "--name-only", `${branch}^`, branch);
    const cutShort = () => killedAt(s, "snapshot.written#1", ["change", "merge", id]);
    s.commit({ theirs: "1" });
    await cutShort();
    await s.run("change", "revise", id, "Say it again");
    expect([held(), s.git("show", `${branch}:greeting.txt`)]).toEqual([
      "greeting.txt",
      "version 2",
    ]);

    await cutShort();
    await s.run("change", "reset", id, "review");
    expect([(await s.run("resume", id)).status, held()]).toEqual(["succeeded", "greeting.txt"]);

    await cutShort();
    expect((await s.run("resume", id)).change.merged).toBe(s.git("rev-parse", "main"));
    expect(s.git("for-each-ref", `refs/drover/${id}`)).not.toContain("set-aside");
  });

  test("of held local work is never offered as a plain git merge", async ({
    onTestFinished: finished,
  }) => {
    const apply = (t) => t.sh("rm test/greeting.test.js") + t.apply();
    const files = { "test/greeting.test.js": 'test("greets", () => { expect(1).toBe(1); });\n' };
    const s = scratch({ finished, files, agent: { apply } });
    const { id, shipped } = await s.do();
    expect(shipped.merge).toBe(`drover change merge ${id}`);
    expect((await s.text("report")).stdout).not.toContain("git merge");
  });

  test("keeps an edit that a person made in a merge commit, which a rebase would drop", async ({
    onTestFinished: finished,
  }) => {
    const s = scratch({ finished, agent });
    const { id, branch } = await s.do("--quick");
    s.commit({ "first.txt": "" });
    s.git("switch", "--quiet", branch);
    s.git("merge", "--quiet", "--no-commit", "main");
    s.commit({ "mended.txt": "by hand\n" });
    s.git("switch", "--quiet", "main");
    await s.run("change", "continue", id);
    s.commit({ "second.txt": "" });
    expect(await refusal(s, id)).toBe(undefined);
    expect(s.git("show", "main:mended.txt", "main:greeting.txt")).toBe("by hand\nversion 1");
  });

  test("that a person made with git is noticed, and their commit on the branch is never merged unproved", async ({
    onTestFinished: finished,
  }) => {
    const s = scratch({ finished, agent });
    const { id, branch } = await s.do("--quick");
    s.git("switch", "--quiet", branch);
    const mine = s.commit({ "mine.txt": "" });
    expect((await s.text("show", id)).stdout).toMatch(
      /Shipped\. \S+ has commits after(?!.*git merge)/s,
    );
    expect((await s.run("change", "revise", id, "More")).error.code).toBe("head_moved");
    expect(await refusal(s, id)).toBe("head_moved");
    expect((await s.run("change", "continue", id)).change.proof.commit).toBe(mine);
    s.git("switch", "--quiet", "main");
    s.git("merge", "--quiet", branch);
    expect((await s.run("change", "list")).changes).toMatchObject([{ state: "merged" }]);
    expect((await s.run("report")).ready).toEqual([]);
    expect((await s.run("change", "merge", id)).change.merged).toBe(mine);
  });
});
