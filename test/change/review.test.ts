import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { noteCodes, noteOf, scratch, stepNames, write } from "../support/scratch.ts";

describe("the reviewer", () => {
  test("sees the whole diff, new and committed files included, in a checkout of its own", async () => {
    const apply = (t) => {
      t.write("README.md", "Edited and committed.\n");
      t.sh("git commit -qam 'The agent committed'");
      return t.apply("a new file {{diff}}\n");
    };
    const s = scratch({ agent: { apply } });
    const run = await s.do();
    const [{ prompt, cwd }] = s.calls("review");
    expect(prompt).toMatch(/\+Edited and committed.*\+a new file \{\{diff\}\}/s);
    expect(cwd).not.toBe(run.worktree);
    expect(s.git("log", "--format=%s", `main..${run.branch}`)).toBe("feat: add a greeting");
  });

  test("is pointed to a file when the diff is too large for a prompt", async () => {
    const s = scratch({
      agent: { apply: (t) => t.apply(`${"a long line of text\n".repeat(30_000)}the end\n`) },
    });
    await s.do();
    const file = /All of it is in (.*review\.diff)/.exec(s.calls("review")[0].prompt)[1];
    expect(readFileSync(file, "utf8")).toMatch(/\+the end\n$/);
  });

  test("cannot alter the code or the plan, even by reaching into the worktree", async () => {
    const review = (t) => {
      t.write("greeting.txt", "from the reviewer\n");
      t.write(`${t.cwd.replace(/-review$/, "")}/smuggled.txt`, "from the reviewer\n");
      t.plan(1);
      t.review();
    };
    const s = scratch({ agent: { review } });
    const run = await s.do();
    expect([s.changed(run), s.shipped(run, "greeting.txt")]).toEqual([["greeting.txt"], "hello"]);
    expect(run.change.tasks).toEqual({ total: 2, done: 2 });
    const ref = /refs\/\S+\w/.exec(noteOf(run, "edits_set_aside"))[0];
    expect(s.git("show", `${ref}:smuggled.txt`)).toBe("from the reviewer");
  });

  test("must write its own result: one left by the author does not count", async () => {
    const apply = (t) => {
      t.review();
      return t.apply();
    };
    const s = scratch({ agent: { apply, review: () => "Looks good to me!" } });
    expect(await s.do()).toMatchObject({
      code: 1,
      status: "failed",
      reason: { code: "missing_result" },
    });
    expect(new Set(s.calls("review").map(({ session }) => session)).size).toBe(1);
    expect(s.calls("review")).toHaveLength(3);
  });

  test("looks again at code that was edited after it passed", async () => {
    const s = scratch();
    const { id, worktree } = await s.do("--until", "review");
    write(join(worktree, "greeting.txt"), "edited by hand\n");
    const run = await s.run("resume", id);
    expect(s.calls("review").at(-1).prompt).toContain("+edited by hand");
    expect(stepNames(run).slice(-4)).toEqual(["review", "review", "proof", "ship"]);
    expect(s.shipped(run, "greeting.txt")).toBe("edited by hand");
  });
});

describe("when each review finds something new", () => {
  const agent = {
    apply: (t) => t.apply(`version ${t.n}\n`) && `Reply ${t.n}`,
    review: (t) => (t.n <= t.data ? t.review(`Finding ${t.n}`) : t.review()),
  };

  test.each(["light", "full"])(
    "the %s lane parks after three cycles, and resuming buys none",
    async (lane) => {
      const s = scratch({ agent, data: 99 });
      const run = await s.do(`--${lane}`);
      expect(run).toMatchObject({
        code: 3,
        status: "waiting",
        reason: { code: "rework_exhausted" },
      });
      expect(run.change).toMatchObject({
        reviewIterations: 4,
        progress: { apply: "done", review: "failed", ship: "pending" },
      });
      expect(run.question.options.map(({ id }) => id)).toEqual([
        "fix-code",
        "revise-plan",
        "revise-requirements",
      ]);
      expect(run.question.details).toEqual(["Finding 4"]);
      expect(s.calls("review")[3].prompt).toMatch(
        /Finding 1.*Reply 2.*Finding 2.*Reply 3.*Finding 3.*Reply 4/s,
      );
      const mustRevise = s
        .calls("apply")
        .map(({ prompt }) => prompt.includes("choose one of the other two"));
      expect(mustRevise).toEqual([false, false, false, true]);
      expect(noteCodes(run)).toEqual(["plan_not_revised"]);

      expect(await s.run("resume", run.id)).toMatchObject({
        code: 3,
        change: { reviewIterations: 4 },
      });
      expect(s.calls("review")).toHaveLength(4);
    },
  );

  test("each choice from the menu buys one cycle", async () => {
    const s = scratch({ agent, data: 2, config: { pipeline: { max_cycles: 0 } } });
    const { id } = await s.do();
    expect(await s.run("answer", id, "revise-plan", "Split the file")).toMatchObject({ code: 3 });
    expect(s.calls("apply")[1].prompt).toMatch(
      /Finding 1.*\*\*revise-plan\*\*\.\n\nThey add: Split the file/s,
    );
    expect(await s.run("answer", id, "fix-code")).toMatchObject({
      code: 0,
      change: { reviewIterations: 3 },
    });
  });

  test("a parked light change can be re-entered in the full lane", async () => {
    const s = scratch({ agent, data: 1, config: { pipeline: { max_cycles: 0 } } });
    const { id } = await s.do();
    expect(await s.run("resume", id, "--full")).toMatchObject({
      code: 0,
      change: { lane: "full" },
    });
    const [first, second] = s.calls("apply");
    expect(second.session).not.toBe(first.session);
    expect(second.prompt).toMatch(/<request>.*Finding 1/s);
  });
});

describe("the proof", () => {
  test("sends a failure back to apply with its output, before any review", async () => {
    const apply = (t) => {
      t.sh(t.n === 1 ? "echo 'expected 2, got 3' > broken" : "rm broken");
      return `${t.apply()} All tests pass.`;
    };
    const s = scratch({ agent: { apply } });
    const run = await s.do();
    expect(stepNames(run).slice(4)).toEqual(["apply", "proof", "apply", "proof", "review", "ship"]);
    expect(s.calls("apply")[1].prompt).toContain("expected 2, got 3");
    expect(run.change).toMatchObject({ reviewIterations: 1, proof: { verdict: "proven" } });
  });

  test("ends the change when its repairs are spent, and only --retry spends more", async () => {
    const apply = (t) => t.sh(t.n < 4 ? "echo nope > broken" : "rm broken") + t.apply();
    const s = scratch({ agent: { apply }, config: { pipeline: { max_repairs: 2 } } });
    const run = await s.do();
    expect(run).toMatchObject({
      code: 1,
      reason: { code: "check_failed" },
      change: { proof: { verdict: "failed" } },
    });
    expect((await s.run("resume", run.id)).code).toBe(1);
    expect([s.calls("apply").length, s.calls("review").length]).toEqual([3, 0]);
    expect(s.git("rev-list", "--count", `main..${run.branch}`)).toBe("0");
    expect((await s.run("resume", run.id, "--retry")).status).toBe("succeeded");
  });

  test("does not see an ignored file that makes the agent's own worktree pass", async () => {
    const apply = (t) => t.sh("touch generated") + t.apply();
    const s = scratch({
      agent: { apply },
      files: { ".gitignore": "generated\n" },
      config: { pipeline: { max_repairs: 0 } },
    });
    const run = await s.do("--check", "[ ! -e greeting.txt ] || [ -e generated ]");
    expect(run.reason.code).toBe("check_failed");
  });

  test("is unchecked, and says so first, where there is no check", async () => {
    const s = scratch({ config: { check: "none" } });
    const { json, stderr } = await s.drover("do", "Add a greeting");
    expect(json).toMatchObject({
      status: "succeeded",
      change: { proof: { verdict: "unchecked" } },
    });
    expect(stderr).toMatch(/will end unchecked.*intake/s);
  });

  test("stops a check at its time limit", async () => {
    const s = scratch({ config: { timeouts: { check: "300ms" }, pipeline: { max_repairs: 0 } } });
    expect((await s.do("--check", "sleep 999")).reason.message).toMatch(/time limit/);
  });
});
