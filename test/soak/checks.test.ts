import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch, write } from "../support/scratch.ts";
import { harmTo, mergesIn } from "./aftermath.ts";
import { misplaced } from "./edits.ts";
import { leaveWorkUnfinished, stateOf, TRACKED } from "./own-work.ts";
import { mistreated } from "./panes.ts";

// Each of the soak's checks is shown the fault that it is there to find.

function repository() {
  const s = scratch({ files: TRACKED });
  const repo = { name: "r", dir: s.repo, git: s.git, main: s.git };
  leaveWorkUnfinished(repo);
  const land = (path, text = "a\n") => {
    write(join(s.repo, path), text);
    s.git("add", path);
    s.git("commit", "--message", "A merge", "--", path);
  };
  return Object.assign(repo, { land, before: stateOf(repo) });
}

test.for([
  ["git config", ({ git }) => git("config", "core.autocrlf", "true")],
  ["git hooks/pre-commit", ({ dir }) => chmodSync(join(dir, ".git/hooks/pre-commit"), 0o644)],
  ["git index.lock", ({ dir }) => write(join(dir, ".git/index.lock"), "")],
  ["git HEAD", ({ git }) => git("symbolic-ref", "HEAD", "refs/heads/mine")],
  ["stash stash@{1}", ({ git }) => git("stash", "drop", "stash@{1}")],
  ["ref refs/tags/v1", ({ git }) => git("tag", "--delete", "v1")],
  ["ref refs/heads/mine", ({ git }) => git("branch", "--force", "mine", "main")],
  ["ref refs/drover/other/base", ({ git }) => git("update-ref", "refs/drover/other/base", "main")],
  ["index both", ({ git }) => git("add", "both")],
  ["file unstaged", ({ git }) => git("checkout", "unstaged")],
  ["file notes/untracked", ({ git }) => git("clean", "-fd")],
  ["file .env", ({ dir }) => rmSync(join(dir, ".env"))],
  ["file edits/a", ({ dir }) => rmSync(join(dir, "edits/a"))],
])("harm to %s is seen, beside a merge and a run's own refs", ([name, harm]) => {
  const repo = repository();
  repo.land("edits/a");
  for (const ref of ["refs/drover/run/base", "refs/heads/drover/a-run"])
    repo.git("update-ref", ref, "main");
  expect(harmTo(repo, ["run"])).toEqual([]);
  harm(repo);
  expect(harmTo(repo, ["run"])).toEqual([`r: ${name}`]);
});

test("a merge that nobody ordered is seen, as is a second pull request", () => {
  const repo = repository();
  const places = { run: { repo, commit: "main" } };
  for (const path of ["edits/a", "edits/b"]) repo.land(path);
  expect(mergesIn(repo, places).unordered).toBe(1);
  repo.forge = { merges: [{}], pulls: [{ branch: "a" }, { branch: "a" }] };
  expect(mergesIn(repo, places)).toEqual({ made: 1, unordered: 0, duplicatePulls: ["a"] });
});

test("an edit in the wrong place is seen, and only a killed worker's last may be done again", () => {
  const repo = repository();
  repo.land("list.txt", "kept\ntwice\ntwice\nloser\nlooped\n");
  repo.git("branch", "loop");
  const at = (commit) => ({ repo, git: repo.git, commit });
  const edits = [
    ...[
      { line: "earlier", worker: "killed" },
      { line: "last", worker: "killed" },
    ],
    ...[{ line: "gone" }, { line: "kept" }, { line: "twice" }, { line: "loser", attempt: 1 }],
    ...[
      { line: "looped", run: "loop" },
      { line: "kept", run: "unasked" },
    ],
  ].map((it) => ({ run: "a", step: "apply", worker: "-", path: "list.txt", ...it }));
  const found = misplaced(edits, { a: at("main"), loop: at("loop") }, ["killed"]);
  expect(Object.entries(found).map(([how, all]) => `${how}: ${all.map((it) => it.line)}`)).toEqual([
    "lost: earlier,gone,loser,kept",
    "twice: twice",
    "unapproved: loser,looped",
    "redone: last",
  ]);
});

test("a repeated key, an allowed push, and a death that is told twice or never are seen", () => {
  const panes = ["13", "113", "11", "13", "13"].map((it, n) => ({ id: `%${n}`, keys: () => it }));
  const told = ["%0", "%1", "%2", "%3", "%3", "%40"].map((id) => `${id}: pane gone`);
  expect(mistreated(panes, told).map(({ id }) => id)).toEqual(["%1", "%2", "%3", "%4"]);
});
