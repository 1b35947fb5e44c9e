import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { noteOf, scratch, stepNames } from "../support/scratch.ts";
import { failsOnce } from "./scripts.ts";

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
});

test("a choice from the rework menu is given with words", async () => {
  const apply = (t) => (t.n === 1 ? t.apply() : process.exit(1));
  const config = { pipeline: { max_cycles: 0 }, agent: { max_attempts: 1 } };
  const s = scratch({ agent: { ...failsOnce, apply }, config });
  await s.run("answer", (await s.do()).id, "revise-plan", "Split the file");
  expect(s.calls("apply")[1].prompt).toMatch(/revise-plan.*They add: Split the file/s);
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
