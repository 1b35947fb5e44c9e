import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { flow } from "../support/flow.ts";
import { noteOf, scratch, write } from "../support/scratch.ts";

const commitsOn = (s, run) => s.git("rev-list", "--count", `main..${run.branch}`);

test("a deleted worktree is rebuilt from the last snapshot, and Drover says what was lost", async () => {
  const apply = (t) => {
    if (t.n === 1) return t.apply();
    t.write(`rework-${t.n}.txt`, "");
    return t.n === 2 ? (t.plan(7) ?? t.hang()) : t.sh("cat greeting.txt made");
  };
  const review = (t) => (t.n === 1 ? t.review("More") : t.review());
  const s = scratch({ agent: { apply, review }, config: { setup: "touch made" } });
  const { child, done } = s.start(["do", "Add a greeting"]);
  await s.hanging();
  child.kill("SIGKILL");
  await done;
  const { id, worktree } = await s.latest();
  rmSync(worktree, { recursive: true });

  const run = await s.run("resume", id);
  expect(s.changed(run)).toEqual(["greeting.txt", "rework-3.txt"]);
  expect(run.change.tasks).toEqual({ total: 2, done: 2 });
  expect(noteOf(run, "worktree_rebuilt")).toMatch(/edits made after that snapshot are lost/);
});

test("a worktree that lost its link to git is set aside, not deleted", async () => {
  const apply = (t) => (t.n === 1 ? t.sh("echo mine > precious.txt; rm -r .git") : t.apply());
  const s = scratch({ agent: { apply } });
  const run = await s.do();
  const aside = /now in (.*)\.$/.exec(noteOf(run, "worktree_rebuilt"))[1];
  expect([run.status, readFileSync(join(aside, "precious.txt"), "utf8")]).toEqual([
    "succeeded",
    "mine\n",
  ]);
});

test("a document that an agent deletes comes back from the journal", async () => {
  const s = scratch({
    agent: { plan: (t) => t.fs.rmSync(t.dir, { recursive: true }) ?? t.plan() },
  });
  expect(readFileSync((await s.do()).files.intake, "utf8")).toMatch(/^# Intake/);
});

test.each([
  ["a leftover index lock", 'touch "$(git rev-parse --git-path index.lock)"'],
  ["another branch", "git switch -qc elsewhere && git add -A && git commit -qm one"],
  [
    "a rebase that has stopped",
    "git add -A && git commit -qm one && (git rebase -q --exec false HEAD~ || true)",
  ],
  [
    "an open merge",
    "git switch -qc side && git commit -q --allow-empty -m side && git switch -q - && git merge -q --no-ff --no-commit side",
  ],
])("an agent that leaves %s still ships one commit on the base", async (_, command) => {
  const s = scratch({ data: command, agent: { apply: (t) => t.apply() + t.sh(t.data) } });
  const run = await s.do();
  expect([run.status, commitsOn(s, run), s.changed(run)]).toEqual([
    "succeeded",
    "1",
    ["greeting.txt"],
  ]);
});

test("secrets and dependencies that nothing ignores are not shipped, and Drover says so", async () => {
  const apply = (t) => {
    for (const path of [
      ".env",
      "api/.env.local",
      "node_modules/a/b.js",
      "api/__pycache__/a.pyc",
      ".env.example",
      "a.env.js",
    ]) {
      t.write(path, "x");
    }
    t.write("tracked/.env", "edited");
    t.sh("git add -A && git init -q nested");
    return t.apply();
  };
  const s = scratch({ agent: { apply }, files: { "tracked/.env": "public" } });
  const run = await s.do();
  expect(s.changed(run)).toEqual([".env.example", "a.env.js", "greeting.txt", "tracked/.env"]);
  expect(noteOf(run, "files_left_out")).toMatch(
    /\.env, api\/\.env\.local, api\/__pycache__, nested\/, node_modules\./,
  );
});

test("deletions, modes, links and odd names all arrive", async () => {
  const apply = (t) => {
    t.fs.rmSync("README.md");
    t.write("README.md/-é *\n:x", "odd");
    t.fs.chmodSync("check.sh", 0o755);
    t.fs.symlinkSync("check.sh", "link");
    return t.apply();
  };
  const s = scratch({ agent: { apply } });
  const tree = s.git("ls-tree", "-rz", "--format=%(objectmode)", (await s.do()).branch);
  expect(tree.split("\0")).toEqual(["100644", "100755", "100644", "120000", ""]);
});

test("ten changes started at once, on a new journal and with a remote, all succeed", async () => {
  const s = scratch();
  s.git("clone", "--quiet", "--bare", ".", "../remote.git");
  s.git("remote", "add", "origin", join(s.dir, "remote.git"));
  const runs = await Promise.all(Array.from({ length: 10 }, () => s.do()));
  expect(runs.map(({ status, reason, notes, error }) => error ?? [status, reason, notes])).toEqual(
    Array(10).fill(["succeeded", null, []]),
  );
  expect(runs.map((run) => commitsOn(s, run))).toEqual(Array(10).fill("1"));
});

describe("clean", () => {
  test("removes ended runs' worktrees, and keeps their branches and other runs", async () => {
    const s = scratch();
    const [ended, waiting] = [await s.do(), await s.do("--until", "apply")];
    expect((await s.run("clean", "--dry-run")).cleaned).toMatchObject([{ id: ended.id }]);
    expect(existsSync(ended.worktree)).toBe(true);
    expect((await s.run("clean")).cleaned).toEqual([
      { id: ended.id, worktree: ended.worktree, saved: null, alsoSaved: [] },
    ]);
    expect([ended, waiting].map(({ worktree }) => existsSync(worktree))).toEqual([false, true]);
    expect([commitsOn(s, ended), s.checkouts().length]).toEqual(["1", 1]);

    await s.run("clean", waiting.id);
    expect(s.changed(await s.run("resume", waiting.id))).toEqual(["greeting.txt"]);
  });

  test("saves a detached HEAD's commits, and staged, dirty and untracked files", async () => {
    const s = scratch();
    const { worktree } = await s.do();
    const git = (...args) => s.gitIn(worktree, ...args);
    git("commit", "--quiet", "--allow-empty", "--message", "By hand");
    const head = git("rev-parse", "HEAD");
    write(join(worktree, "README.md"), "staged");
    git("add", "README.md");
    write(join(worktree, "README.md"), "dirty");
    write(join(worktree, ".env"), "untracked");

    const [{ saved, kept }] = (await s.run("clean")).cleaned;
    s.git("gc", "--quiet", "--prune=now");
    expect(existsSync(worktree)).toBe(false);
    expect(s.git("rev-parse", `${saved}^1`)).toBe(head);
    const shown = [`${saved}:README.md`, `${saved}^2:README.md`].map((it) => s.git("show", it));
    expect([...shown, readFileSync(join(kept[0].folder, ".env"), "utf8")]).toEqual([
      "dirty",
      "staged",
      "untracked",
    ]);
  });

  test("saves what a cancelled workflow's branch had not yet snapshotted", async () => {
    const left = (t) => t.write("half.txt", "half\n") ?? t.hang();
    const s = flow(
      "fork [shape=component] join [shape=tripleoctagon] left; start -> fork -> left -> join -> exit",
      { agent: { left } },
    );
    const { child, done } = s.start(["run", s.file]);
    await s.hanging();
    child.kill("SIGKILL");
    await done;
    await s.run("cancel", (await s.latest()).id);
    const [{ saved }] = (await s.run("clean")).cleaned;
    expect(s.git("show", `${saved}:half.txt`)).toBe("half");
  });

  test("removes git's record of a checkout whose removal was cut short", async () => {
    const s = scratch();
    const run = await s.do("--until", "intake");
    s.git("worktree", "add", "--quiet", "--detach", `${run.worktree}-proof-1`);
    rmSync(`${run.worktree}-proof-1`, { recursive: true });
    await s.run("clean", run.id);
    expect(s.checkouts()).toEqual([]);
  });

  test("saves the commits of a rebase that has stopped", async () => {
    const s = scratch();
    const { worktree } = await s.do();
    s.gitIn(worktree, "commit", "--quiet", "--allow-empty", "--message", "Not yet replayed");
    expect(() => s.gitIn(worktree, "rebase", "--exec", "false", "main")).toThrow();
    const [{ saved }] = (await s.run("clean")).cleaned;
    expect(s.git("log", "--format=%s", saved)).toContain("Not yet replayed");
  });

  test("refuses what it cannot save, and a run that is running", async () => {
    const s = scratch();
    const { id, worktree } = await s.do();
    s.gitIn(worktree, "init", "--quiet", "nested");
    s.script({ intake: (t) => t.hang() });
    s.start(["do", "Another"]);
    await s.hanging();
    const live = await s.latest();
    const { code, refused } = await s.run("clean", id, live.id);
    expect([code, ...refused.map(({ reason }) => reason.code)]).toEqual([
      1,
      "unsafe_to_clean",
      "run_owned",
    ]);
    expect([worktree, live.worktree].map(existsSync)).toEqual([true, true]);
    await s.run("cancel", live.id);
  });
});
