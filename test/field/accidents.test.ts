import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { noteOf, scratch, until, write } from "../support/scratch.ts";

// Nothing is shipped, or deleted, that nobody meant to be.

describe("a commit holds what its author meant", () => {
  test("leftovers go back to the author, who deletes them or says that they are meant", async () => {
    const apply = (t) => {
      if (t.n > 1)
        return t.fs.rmSync("core") ?? t.doc("plan.md", `${t.read("plan.md")}Keep: data/big.bin\n`);
      for (const [path, bytes] of [
        ["core", 110e6],
        ["data/big.bin", 11e6],
        ["a.js.orig", 1],
        ["bin/core", 9],
      ]) {
        t.write(path, "");
        t.fs.truncateSync(path, bytes);
      }
      return t.sh("git add a.js.orig") + t.apply();
    };
    const s = scratch({ agent: { apply } });
    const run = await s.do();
    expect(s.calls("apply")[1].prompt).toContain(
      "not in the change: a.js.orig, core, data/big.bin.",
    );
    expect(s.changed(run)).toEqual(["bin/core", "data/big.bin", "greeting.txt"]);
    expect(s.git("cat-file", "--batch-all-objects", "--batch-check")).not.toContain("110000000");
  });

  test("files that git would convert, and nobody touched, stay as they were, over a rebase too", async () => {
    const s = scratch({
      files: { "dos.txt": "a\r\nb\r\n", "edited.txt": "a\r\n" },
      config: { setup: "true" },
      agent: { apply: (t) => t.sh("touch dos.txt; echo b >> edited.txt") + t.apply() },
    });
    write(join(s.repo, ".gitattributes"), "* text eol=lf\n");
    s.git("add", ".gitattributes");
    s.git("commit", "--quiet", "--message", "Attributes");
    const run = await s.do();
    expect([run.change.proof.verdict, s.changed(run)]).toEqual([
      "proven",
      ["edited.txt", "greeting.txt"],
    ]);
    expect(noteOf(run, "setup_edits")).toBeUndefined();

    s.git("commit", "--quiet", "--allow-empty", "--message", "Main moves");
    s.git("checkout", "--quiet", "--detach");
    const merged = await s.run("change", "merge", run.id);
    expect([merged.reason.code, merged.change.merged]).toEqual([
      "merged",
      s.git("rev-parse", "main"),
    ]);
    expect(s.git("show", "main:dos.txt")).toBe("a\r\nb");
  });
});

describe("clean", () => {
  test("moves out an ignored folder that is too large for git, says so first, and drops caches", async () => {
    const apply = (t) => {
      for (let n = 0; n < 250; n++)
        for (const dir of ["out", "node_modules", "target"]) t.write(`${dir}/${n}`, "x");
      t.write("target/CACHEDIR.TAG", "");
      t.write("made/by-agent", "x");
      // As when it is unpacked or moved there.
      t.fs.utimesSync("made/by-agent", 1, 1);
      return t.apply();
    };
    const s = scratch({
      files: { ".gitignore": "out\nnode_modules\ntarget\nmade\nuntouched\n" },
      config: { setup: "mkdir made untouched; touch made/a untouched/a" },
      agent: { apply },
    });
    const { worktree } = await s.do();
    expect((await s.text("clean", "--dry-run")).stdout).toContain("would move made/, out/ to ");
    const [{ kept }] = (await s.run("clean")).cleaned;
    expect([kept[0].paths, existsSync(worktree)]).toEqual([["made/", "out/"], false]);
    expect(readdirSync(join(kept[0].folder, "out"))).toHaveLength(250);
  });

  test("never puts a .env in git: a copy is dropped, and one that was written there is moved out", async () => {
    const s = scratch({
      files: { ".gitignore": ".env\nconf/\n" },
      config: { worktree: { copy: [".env"] } },
      agent: {
        apply: (t) => t.sh("mkdir conf; echo B=theirs | tee .env.local > conf/.env") + t.apply(),
      },
      tools: ["tee"],
    });
    write(join(s.repo, ".env"), "A=old\n");
    await s.do();
    write(join(s.repo, ".env"), "A=new\n");
    const [{ saved, kept }] = (await s.run("clean")).cleaned;
    expect([saved, kept[0].paths]).toEqual([null, [".env.local", "conf/"]]);
    expect(readFileSync(join(kept[0].folder, "conf/.env"), "utf8")).toBe("B=theirs\n");
    expect(s.git("cat-file", "--batch-all-objects", "--batch")).not.toMatch(/A=old|B=theirs/);
  });

  test("saves the stashes and branches that were made in the worktree", async () => {
    const s = scratch();
    const { worktree } = await s.do();
    const git = (...args) => s.gitIn(worktree, ...args);
    git("switch", "--quiet", "--create", "idea");
    git("commit", "--quiet", "--allow-empty", "--message", "An idea");
    git("switch", "--quiet", "--detach", "HEAD^");
    for (const name of ["first", "second"]) {
      write(join(worktree, "README.md"), name);
      git("stash", "push", "--quiet", "--message", name);
    }
    const [{ saved }] = (await s.run("clean")).cleaned;
    expect(s.git("log", "--format=%s", saved)).toMatch(/(?=.*An idea)(?=.*: first)(?=.*: second)/s);
  });

  test("drops the refs and the branch of a change only once it is both merged and archived", async () => {
    const s = scratch({ agent: { apply: (t) => t.apply(t.env.DROVER_RUN) } });
    const [archived, merged] = [await s.do(), await s.do()];
    await s.run("change", "merge", merged.id);
    await s.run("change", "archive", archived.id);
    const refsOf = ({ id }) =>
      s
        .git("for-each-ref", "--format=%(refname)")
        .split("\n")
        .filter((it) => it.includes(id));
    expect((await s.run("clean")).dropped).toEqual([]);

    await s.run("change", "archive", merged.id);
    const refs = refsOf(merged).sort();
    expect((await s.run("clean", "--dry-run")).dropped[0].refs.sort()).toEqual(refs);
    expect((await s.run("clean")).dropped[0].refs.sort()).toEqual(refs);
    expect([refsOf(merged), refsOf(archived).length]).toEqual([[], 4]);
    expect((await s.run("show", merged.id)).change.merged).toBe(s.git("rev-parse", "main"));
    expect((await s.text("clean")).stdout).toBe("Nothing to clean.\n");
  });
});

describe("a local merge that is cut short in the user's checkout", () => {
  /** A filter stops git at one file, so that the kill lands halfway through writing them. */
  async function halfMerged(stop) {
    const apply = (t) => {
      for (let n = 10; n < 60; n++) t.write(`new/${n}/f`, `${n}\n`);
      t.fs.rmSync("gone.txt");
      for (const name of ["a.txt", "b.txt", "z.txt"]) t.write(name, "new\n");
      return t.apply();
    };
    const files = {
      "a.txt": "old\n",
      "b.txt": "old\n",
      "z.txt": "old\n",
      "gone.txt": "old\n",
      "mine.txt": "",
    };
    const s = scratch({ files, agent: { apply } });
    const run = await s.do();
    write(join(s.repo, "mine.txt"), "uncommitted\n");
    write(join(s.repo, ".git/info/attributes"), "new/40/f filter=stop\n");
    s.git("config", "filter.stop.smudge", stop);
    s.git("config", "filter.stop.clean", "cat");
    s.git("config", "filter.stop.required", "true");
    const carryOn = () => rmSync(join(s.repo, ".git/info/attributes"));
    return { s, run, carryOn, merging: s.start(["change", "merge", run.id, "--json"]) };
  }

  async function killed() {
    const { s, run, carryOn, merging } = await halfMerged('touch "$SCRATCH/hanging"; sleep 9999');
    await s.hanging();
    merging.child.kill("SIGKILL");
    await until(() => merging.child.signalCode);
    carryOn();
    expect(["new/39/f", ".git/index.lock"].map((it) => existsSync(join(s.repo, it)))).toEqual([
      true,
      true,
    ]);
    return { s, run };
  }

  test("is finished on resume", async () => {
    const { s, run } = await killed();
    expect((await s.run("resume", run.id)).change.merged).toBe(s.git("rev-parse", "main"));
    expect([s.git("status", "--porcelain"), s.git("show", ":new/59/f")]).toEqual([
      "M mine.txt",
      "59",
    ]);
  });

  test("is undone, but for a file that the user has edited since", async () => {
    const { s, run } = await killed();
    write(join(s.repo, "a.txt"), "ne");
    expect((await s.run("resume", run.id)).change.merged).toBeNull();
    expect(s.git("status", "--porcelain")).toBe("M a.txt\n M mine.txt");
    expect([readFileSync(join(s.repo, "a.txt"), "utf8"), existsSync(join(s.repo, "new"))]).toEqual([
      "ne",
      false,
    ]);
  });

  test("is undone at once if git fails halfway", async () => {
    const { s, merging } = await halfMerged("false");
    expect((await merging.done).stdout).toContain("checkout_in_the_way");
    expect(s.git("status", "--porcelain")).toBe("M mine.txt");
  });
});

test("a merge names an edit that git was told to overlook, and leaves it and the index's flags alone", async () => {
  const names = ["assumed.txt", "far.txt", "skipped.txt"];
  const s = scratch({
    files: Object.fromEntries(names.map((name) => [name, "Old.\n"])),
    data: names,
    agent: { apply: (t) => t.data.map((name) => t.write(name, "New.\n")) && t.apply() },
  });
  const { id } = await s.do();
  s.git("update-index", "--assume-unchanged", "assumed.txt");
  s.git("update-index", "--skip-worktree", "far.txt", "skipped.txt");
  rmSync(join(s.repo, "far.txt"));
  for (const name of ["assumed.txt", "skipped.txt"]) write(join(s.repo, name), "");
  const before = s.git("ls-files", "-v", "--stage");

  expect((await s.text("change", "merge", id)).stderr).toMatch(/main was not moved.*skipped.txt/s);
  expect(s.git("ls-files", "-v", "--stage")).toBe(before);
  expect(readFileSync(join(s.repo, "assumed.txt"), "utf8")).toBe("");
  expect(existsSync(join(s.repo, "far.txt"))).toBe(false);
});
