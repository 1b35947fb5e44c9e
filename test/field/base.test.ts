import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { noteCodes, noteOf, scratch, toType, write } from "../support/scratch.ts";

/** Gives the repository a remote that is one commit ahead of it, and returns that commit. */
function remoteAhead(s) {
  const ahead = s.commit({ "upstream.txt": "new\n" });
  s.git("clone", "--quiet", "--bare", ".", "../remote.git");
  s.git("reset", "--quiet", "--hard", "HEAD~");
  s.git("remote", "add", "origin", join(s.dir, "remote.git"));
  return ahead;
}

describe("the base", () => {
  test.each(["master", "develop", "our/line"])(
    "is the remote's default branch %s, fetched",
    async (branch) => {
      const s = scratch({ branch });
      const [behind, commit] = [s.git("rev-parse", "HEAD"), remoteAhead(s)];
      const run = await s.do();
      expect(run.change.base).toEqual({ name: `origin/${branch}`, commit });
      expect([s.git("rev-parse", `${run.branch}~`), s.git("rev-parse", "HEAD")]).toEqual([
        commit,
        behind,
      ]);
    },
  );

  test("is the last one fetched when the remote cannot be reached, and says so", async () => {
    const s = scratch();
    const commit = remoteAhead(s);
    s.git("fetch", "--quiet", "origin");
    rmSync(join(s.dir, "remote.git"), { recursive: true });
    const run = await s.do("--until", "intake");
    expect([run.change.base.commit, noteCodes(run)]).toEqual([commit, ["fetch_failed"]]);
  });
});

describe("on a feature branch with uncommitted edits, and no remote", () => {
  function onFeature() {
    const s = scratch({ branch: "master" });
    s.git("switch", "--quiet", "--create", "feature");
    s.commit({ "feature.txt": "committed\n" });
    write(join(s.repo, "README.md"), "Edited.\n");
    write(join(s.repo, "new.txt"), "untracked\n");
    write(join(s.repo, "staged.txt"), "staged\n");
    s.git("add", "staged.txt");
    return s;
  }
  const differsFromMaster = (s, run) =>
    s.git("diff", "--name-only", "master", run.branch).split("\n");

  test("Drover says which base it uses, what it leaves out and how to bring that in", async () => {
    const s = onFeature();
    const run = await s.do();
    expect(differsFromMaster(s, run)).toEqual(["greeting.txt"]);
    expect(noteOf(run, "commits_left_out")).toMatch(/from master .* 1 commit on your feature/);
    expect(noteOf(run, "dirty_left_out")).toMatch(/README.md, staged.txt, new.txt/);
    expect(run.notes.flatMap(toType)).toEqual(["--base feature", "--include-dirty"]);
    expect((await s.text("show", run.id)).stdout).toMatch(/--base feature.*--include-dirty/s);
    expect(run.shipped.merge).toBe(`git switch master && git merge ${run.branch}`);
  });

  test.each([
    [
      ["--base", "feature"],
      ["feature.txt", "greeting.txt"],
    ],
    [["--include-dirty"], ["README.md", "feature.txt", "greeting.txt", "new.txt", "staged.txt"]],
    [
      ["--include-dirty", "--base", "master"],
      ["README.md", "greeting.txt", "new.txt", "staged.txt"],
    ],
  ])("%j brings in %j, and the checkout stays as it was", async (flags, files) => {
    const s = onFeature();
    const before = s.git("status", "--porcelain", "--branch");
    expect(differsFromMaster(s, await s.do(...flags))).toEqual(files);
    expect(s.git("status", "--porcelain", "--branch")).toBe(before);
  });
});

test("a repository that needs git-lfs stops without it, naming the fix", async () => {
  const s = scratch({
    files: { "art/.gitattributes": "*.psd filter=lfs diff=lfs merge=lfs -text\n" },
  });
  const run = await s.do();
  expect(run).toMatchObject({
    code: 3,
    worktree: null,
    reason: { code: "git_lfs_missing", message: expect.stringContaining("Install git-lfs") },
  });
  expect(s.calls()).toEqual([]);
});

describe("before any token is spent", () => {
  test("the worktree, the reviewer's checkout and the proof's all get .env and set-up", async () => {
    const check = "grep -q secret .env && [ -e node_modules/dep ] && [ -e local/key ]";
    const intake = (t) => t.sh(t.data) + t.intake();
    const review = (t) => t.sh(t.data) + t.review();
    const config = {
      check,
      setup: "mkdir node_modules && touch node_modules/dep made.lock",
      worktree: { copy: [".env", "local/"] },
    };
    const s = scratch({
      files: { ".gitignore": ".env\nnode_modules\n" },
      config,
      data: check,
      agent: { intake, review },
    });
    write(join(s.repo, ".env"), "secret");
    write(join(s.repo, "local/key"), "");
    const run = await s.do();
    expect([run.change.proof.verdict, s.changed(run), s.calls().length]).toEqual([
      "proven",
      ["greeting.txt"],
      4,
    ]);
  });

  test("failing set-up parks the run, and can be replaced", async () => {
    const s = scratch({ config: { setup: "echo no registry; exit 7" } });
    const run = await s.do();
    expect(run).toMatchObject({
      code: 3,
      reason: { code: "setup_failed", message: expect.stringMatching(/exited 7.*no registry/s) },
    });
    expect(s.calls()).toEqual([]);
    expect((await s.run("resume", run.id, "--setup", "true")).status).toBe("succeeded");
  });

  test.each([
    "no-such-runner --all",
    "npm test",
    "node missing.js",
    "sh missing.sh",
    "./README.md",
  ])("the check `%s`, which cannot start, parks the run", async (check) => {
    const s = scratch({ files: { "package.json": "{}" } });
    const run = await s.do("--check", check);
    expect(run).toMatchObject({ code: 3, reason: { code: "check_cannot_start" } });
    expect(s.calls()).toEqual([]);
  });

  test("such a check can be replaced, or forced if the change creates it", async () => {
    const s = scratch({
      agent: { apply: (t) => t.write("new.sh", "true") ?? t.apply() },
      config: { check: "sh new.sh" },
    });
    const replaced = await s.run("resume", (await s.do()).id, "--check", "true");
    const forced = await s.run("resume", (await s.do()).id, "--force");
    expect([replaced, forced].map(({ change }) => change.proof.checks)).toEqual([
      ["true"],
      ["sh new.sh"],
    ]);
  });

  test("a check that starts and fails on the base is only noted", async () => {
    const s = scratch({
      files: { broken: "it is" },
      agent: { apply: (t) => t.sh("rm broken") + t.apply() },
    });
    const run = await s.do();
    expect([run.status, noteCodes(run)]).toEqual(["succeeded", ["base_failing"]]);
  });
});

test("from a package of a monorepo, its own check runs, and other paths' only when they are touched", async () => {
  const logs = (name) => `echo ${name} >> "$SCRATCH/checks.log"`;
  const manifest = (name) => JSON.stringify({ scripts: { test: logs(name) } });
  const s = scratch({
    config: null,
    files: {
      "package.json": manifest("root"),
      "packages/api/package.json": manifest("api"),
      "packages/api/src/a": "",
      "web/a": "",
      "docs/a": "",
    },
    agent: { apply: (t) => t.write("web/a", "changed") ?? t.apply() },
  });
  write(
    join(s.home, "config.yaml"),
    JSON.stringify({
      providers: { mine: s.provider("mine") },
      checks: { "./web/": logs("web"), docs: logs("docs") },
    }),
  );
  const { json } = await s.start(["do", "Add a greeting", "--json"], {
    cwd: join(s.repo, "packages/api/src"),
  }).done;
  expect(json.change.proof.verdict).toBe("proven");
  expect(readFileSync(join(s.dir, "checks.log"), "utf8")).toMatch(/^api\n(\w+\n){2}api\nweb\n$/);
});
