import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { needPrograms } from "../real/programs.ts";
import { flow } from "../support/flow.ts";
import { hosted } from "../support/hosted.ts";
import { scratch, write } from "../support/scratch.ts";

// A run's worktree has a git directory of its own, which only borrows the user's objects.

/** All that git keeps for the user, apart from Drover's own branches and refs. */
const repositoryOf = (s) => ({
  config: readFileSync(join(s.repo, ".git/config"), "utf8"),
  hooks: readdirSync(join(s.repo, ".git/hooks")),
  refs: s.git("for-each-ref").replace(/^.*\trefs\/(heads\/)?drover\/.*\n?/gm, ""),
  stash: s.git("stash", "list", "--format=%H"),
  status: s.git("status", "--porcelain"),
  worktrees: s.git("worktree", "list"),
});

const MEDDLING = `git stash; git stash pop; git stash clear; git config user.name Meddler
  git remote add extra /nowhere; git tag -d v1; git tag v2; git branch -D topic; git branch new
  echo 'exit 1' > "$(git rev-parse --git-path hooks)/post-merge"; git gc -q --prune=now`;

test("nothing that an agent, set-up or a hook does with git reaches the user's repository", async () => {
  const s = scratch({
    tools: ["mktemp"],
    data: MEDDLING,
    config: { setup: MEDDLING, stage_hooks: { intake: { post: MEDDLING } } },
    agent: { apply: (t) => t.sh(t.data) + t.apply() },
  });
  const hook = '#!/bin/sh\ngit tag hooked; cd "$(mktemp -d -p "$SCRATCH")" && git init -q\n';
  write(join(s.repo, ".git/hooks/pre-commit"), hook, 0o755);
  s.git("tag", "v1");
  s.git("branch", "topic");
  write(join(s.repo, "README.md"), "Half an idea.\n");
  s.git("stash", "--quiet");
  const before = repositoryOf(s);

  const run = await s.do();
  expect([run.status, s.changed(run)]).toEqual(["succeeded", ["greeting.txt"]]);
  expect(repositoryOf(s)).toEqual(before);
  expect(s.git("log", "-1", "--format=%an", run.branch)).toBe("Tester");
});

test("a command that an agent puts in its git config is never run by Drover", async () => {
  const apply = (t) => {
    t.sh(`git config filter.mine.clean 'touch "$SCRATCH/ran"; cat'`);
    t.write(".git/info/attributes", "* filter=mine\n");
    return t.apply();
  };
  const s = scratch({ agent: { apply } });
  expect([(await s.do()).status, existsSync(join(s.dir, "ran"))]).toEqual(["succeeded", false]);
});

function addSubmodule(s) {
  s.git("config", "--global", "protocol.file.allow", "always");
  s.git("clone", "--quiet", ".", "../lib");
  s.git("submodule", "--quiet", "add", join(s.dir, "lib"), "lib");
  s.commit({});
}

test("a git filter that confined code sets up, in the worktree or a submodule, stays confined", async (context) => {
  needPrograms(context, "bwrap");
  // Git reads a file again, through its filter, if that is no older than the index.
  const setup = `for dir in . lib; do (cd $dir; touch -d tomorrow README.md; git add README.md
    git config filter.mine.clean 'touch "$HOME/ran"; cat'
    echo '* filter=mine' > "$(git rev-parse --git-path info)/attributes") done`;
  const s = scratch({
    tools: ["basename", "bwrap"],
    config: { setup, sandbox: { checks: true } },
    agent: { apply: (t) => t.sh("echo more >> README.md") + t.apply() },
  });
  addSubmodule(s);
  const { id } = await s.do("--until", "apply");
  expect((await s.run("clean", id)).cleaned).toHaveLength(1);
  expect(existsSync(join(s.env.HOME, "ran"))).toBe(false);
});

test("clean refuses a worktree whose submodule holds a stash or a branch of its own", async () => {
  const s = scratch({ tools: ["basename"] });
  addSubmodule(s);
  const lib = join((await s.do()).worktree, "lib");
  write(join(lib, "README.md"), "Half an idea.\n");
  s.gitIn(lib, "stash", "--quiet");
  expect((await s.run("clean")).refused).toHaveLength(1);
  s.gitIn(lib, "branch", "idea", "stash");
  s.gitIn(lib, "stash", "clear");
  expect((await s.run("clean")).refused).toHaveLength(1);
  s.gitIn(lib, "branch", "--delete", "--force", "idea");
  expect((await s.run("clean")).cleaned).toHaveLength(1);
});

test("the agent sees the user's branches, tags and identity, but no token in a remote's address", async () => {
  const look =
    "git describe --tags; git log -1 --format=%s topic; git config user.email; git remote -v";
  const s = scratch({ data: look, agent: { apply: (t) => t.apply(t.sh(t.data)) } });
  s.git("tag", "v1");
  s.git("branch", "topic");
  s.git("remote", "add", "origin", "https://me:hunter2hunter2@127.0.0.1:1/a.git");
  write(join(s.dir, "work.conf"), "[user]\nemail = work@example.invalid\n");
  s.git("config", "--global", `includeIf.gitdir:${s.repo}/.path`, join(s.dir, "work.conf"));
  const run = await s.do("--base", "main");
  const seen = s.shipped(run, "greeting.txt");
  expect(seen).toMatch(/^v1\nStart\nwork@example.invalid\norigin\thttps:..127.0.0.1:1.a.git /);
  expect(s.git("log", "-1", "--format=%ae", run.branch)).toBe("work@example.invalid");
});

test("git gc in the user's repository takes nothing that a waiting run needs", async () => {
  const apply = (t) => t.apply() + t.sh("git add -A; git commit -qm Mine; git branch -f kept");
  const review = (t) => (t.n === 1 ? t.review("More") : t.review());
  const s = scratch({ agent: { apply, review } });
  s.git("switch", "--quiet", "--create", "doomed");
  s.commit({ "doomed.txt": "" });
  s.git("switch", "--quiet", "main");
  const { id } = await s.do("--until", "apply");
  s.git("branch", "--delete", "--force", "doomed");
  s.git("reflog", "expire", "--expire=now", "--all");
  s.git("gc", "--quiet", "--prune=now");
  s.script({
    review,
    apply: (t) => t.apply(t.sh("git log --all --format=%s; git branch -l kept")),
  });
  expect(s.shipped(await s.run("resume", id), "greeting.txt")).toBe("Mine\nStart\n  kept");
});

test.each([
  ["shallow", "--depth=1"],
  ["partial", "--filter=blob:none"],
])("in a %s clone, a workflow's own commits reach the branch", async (_, flag) => {
  const work = (t) => t.sh("git log -p > log.txt; git add -A; git commit -qm 'By the agent'");
  const s = flow("work; start -> work -> exit", { agent: { work } });
  s.commit({ "README.md": "Second.\n" });
  s.git("config", "uploadpack.allowFilter", "true");
  const clone = join(s.dir, "clone");
  s.git("clone", "--quiet", flag, `file://${s.repo}`, clone);
  const run = await s.run("run", s.file, "--repo", clone);
  expect(s.gitIn(clone, "log", "-1", "--format=%s", run.branch)).toBe("By the agent");
  expect(s.gitIn(clone, "show", `${run.branch}:log.txt`)).toContain("+Second.");
  s.gitIn(clone, "fsck", "--no-progress");
});

test("git-crypt's files are plain for the agent and the check, and encrypted in the commit", async (context) => {
  needPrograms(context, "git-crypt");
  const s = scratch({
    tools: ["git-crypt"],
    config: { check: "grep -q plain a.secret" },
    agent: { apply: (t) => t.sh("echo more >> a.secret; git diff; git add -A") + t.apply() },
  });
  const crypt = (cwd, verb) => execFileSync("git-crypt", verb, { cwd, env: s.env, stdio: "pipe" });
  crypt(s.repo, ["init"]);
  s.commit({
    ".gitattributes": "*.secret filter=git-crypt diff=git-crypt\n",
    "a.secret": "plain\n",
  });
  const run = await s.do();
  expect([run.change.proof.verdict, s.changed(run)]).toEqual([
    "proven",
    ["a.secret", "greeting.txt"],
  ]);
  expect(s.shipped(run, "a.secret")).toContain("GITCRYPT");
  crypt(run.worktree, ["lock", "--force"]);
  expect(s.git("cat-file", "--filters", `${run.branch}:a.secret`)).toBe("plain\nmore");
});

test("a file in Git LFS is whole for the agent, and its new content is the user's to push", async (context) => {
  needPrograms(context, "git-lfs");
  const edit = "echo $(cat a.bin) two > a.bin; git commit -qam Two; echo three >> a.bin";
  const s = flow("work; start -> work -> exit", {
    tools: ["git-lfs"],
    data: edit,
    agent: { work: (t) => t.sh(t.data) },
  });
  s.git("lfs", "install");
  s.commit({ ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n", "a.bin": "one\n" });
  const { branch, id } = await s.run("run", s.file);
  await s.run("clean", id);
  expect(s.git("show", `${branch}:a.bin`)).toMatch(/^version /);
  const contents = [branch, `${branch}^`].map((it) =>
    s.git("cat-file", "--filters", `${it}:a.bin`),
  );
  expect(contents).toEqual(["one two\nthree", "one two"]);
  expect(s.git("diff", "--name-only", "main", branch)).toBe("a.bin");
});

test("a push uploads the change's files in Git LFS, though its hook has no credentials", async (context) => {
  needPrograms(context, "git-lfs", "bwrap");
  const { s } = await hosted({
    tools: ["git-lfs", "bwrap"],
    files: { ".gitattributes": "*.txt filter=lfs -text\n" },
    config: { sandbox: { checks: true }, forge: { copilot: false } },
  });
  const store = join(s.dir, "store.git");
  s.git("init", "--quiet", "--bare", store);
  s.git("config", "lfs.url", pathToFileURL(store).href);
  s.git("lfs", "install");
  expect((await s.do()).change.pr).not.toBeNull();
  const files = readdirSync(join(store, "lfs/objects"), { recursive: true }).filter(
    (it) => it.length > 64,
  );
  expect(files.map((it) => readFileSync(join(store, "lfs/objects", it), "utf8"))).toEqual([
    "hello\n",
  ]);
});

test("a change outlives the linked worktree that it was begun in", async () => {
  const s = scratch();
  const side = join(s.dir, "side");
  s.git("worktree", "add", "--quiet", side);
  const { id } = await s.do("--repo", side, "--until", "intake");
  s.git("worktree", "remove", side);
  expect((await s.run("resume", id, "--reload-config")).status).toBe("succeeded");
  expect((await s.run("change", "merge", id)).change.merged).toBe(s.git("rev-parse", "main"));
  expect(await s.run("clean")).toMatchObject({ cleaned: [{ id }], refused: [] });
});

test("a worktree that is still linked to the user's repository is taken over as it stands", async () => {
  const s = scratch({
    tools: ["basename"],
    agent: {
      plan: (t) => t.plan(),
      apply: (t) => t.apply(t.sh("git tag mine; git status --short")),
    },
  });
  addSubmodule(s);
  const { id, worktree, branch } = await s.do("--until", "intake");
  // As the first release left it: a linked worktree on the run's branch, with work in it.
  const admin = join(s.repo, ".git/drover-checkouts", id);
  for (const dir of [worktree, admin]) rmSync(dir, { recursive: true, force: true });
  s.git("worktree", "add", "--quiet", worktree, branch);
  s.gitIn(worktree, "submodule", "--quiet", "update", "--init");
  write(join(worktree, "committed.txt"), "");
  s.gitIn(worktree, "add", "--all");
  s.gitIn(worktree, "commit", "--quiet", "--message", "By hand");
  write(join(worktree, "staged.txt"), "");
  s.gitIn(worktree, "add", "--all");
  write(join(s.repo, ".git/worktrees", id, "drover-ready"), "work");

  const run = await s.run("resume", id);
  expect(s.changed(run)).toEqual(["committed.txt", "greeting.txt", "staged.txt"]);
  expect([s.shipped(run, "greeting.txt"), s.git("tag")]).toEqual(["A  staged.txt", ""]);
  expect(s.git("worktree", "list").split("\n")).toHaveLength(1);
  expect(s.gitIn(join(worktree, "lib"), "log", "--format=%s")).toBe("Start");
});
