import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { write } from "../support/scratch.ts";

// What a person has in a repository besides its commits, and whether it is still as it was.

/** What git writes there in any commit, fetch, merge or clean-up, and Drover's records of checkouts and local pull requests. */
const BOOKKEEPING =
  /^((FETCH|ORIG)_HEAD|COMMIT_EDITMSG|packed-refs|drover(-checkouts)?|index|logs|objects|refs)$/;

/** Commits the files that `leaveWorkUnfinished` edits. */
export const TRACKED = {
  ".gitignore": "*.log\n.env\n",
  ...Object.fromEntries(["staged", "unstaged", "both", "stashed"].map((it) => [it, "Old.\n"])),
};

export function leaveWorkUnfinished({ dir, git }) {
  const put = (path, text, mode) => write(join(dir, path), text, mode);
  for (const round of ["first", "second"]) {
    put("stashed", `The ${round}.\n`);
    git("stash", "push", "--message", round);
  }
  git("branch", "mine", git("commit-tree", "-p", "main", "-m", "Mine", "stash^{tree}"));
  git("tag", "light", "mine");
  git("tag", "--annotate", "--message", "A release", "v1");
  git("notes", "add", "--message", "A note");
  for (const path of ["staged", "both", "new and staged"]) put(path, "Staged.\n");
  git("add", "staged", "both", "new and staged");
  for (const path of ["unstaged", "both", "notes/untracked", "build.log", "excluded"])
    put(path, "Not staged.\n");
  put(".env", "COLOUR=green\n", 0o600);
  put(".git/info/exclude", "excluded\n");
  put(".git/hooks/pre-commit", "#!/bin/sh\ntest -e README.md\n", 0o755);
  git("config", "alias.st", "status");
  git("config", "branch.mine.description", "My own");
}

function filesIn(dir, isWanted, folder = "") {
  return readdirSync(join(dir, folder), { withFileTypes: true })
    .filter(({ name }) => folder !== "" || isWanted(name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return filesIn(dir, isWanted, path);
      const bytes = readFileSync(join(dir, path));
      return [[path, `${lstatSync(join(dir, path)).mode.toString(8)} ${blobId(bytes)}`]];
    });
}

const blobId = (bytes) =>
  createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");

const rows = (text, separator = "\t") =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => line.split(separator));

/** Each thing that the person could miss, by a name such as `ref refs/tags/v1` or `file .env`. */
export function stateOf({ dir, git }) {
  const parts = {
    git: filesIn(join(dir, ".git"), (name) => !BOOKKEEPING.test(name)),
    stash: rows(git("stash", "list", "--format=%gd%x09%H %gs")),
    ref: rows(git("for-each-ref", "--format=%(refname)%09%(objectname)")),
    index: rows(git("ls-files", "--stage", "-v")).map(([entry, path]) => [path, entry]),
    file: filesIn(dir, (name) => name !== ".git"),
  };
  return Object.fromEntries(
    Object.entries(parts).flatMap(([part, all]) => all.map(([it, is]) => [`${part} ${it}`, is])),
  );
}

/** The state that merges into the checked-out `main` should leave: it moves on, and its files follow. */
export function afterMerges(before, { git }) {
  const [from, to] = [before["ref refs/heads/main"], git("rev-parse", "main")];
  if (git("merge-base", from, to) !== from) return before;
  const expected = { ...before, "ref refs/heads/main": to };
  for (const [change, path] of rows(git("diff-tree", "-r", from, to, "--", "edits", "list.txt"))) {
    const [, mode, , id] = change.split(" ");
    expected[`index ${path}`] = `H ${mode} ${id} 0`;
    expected[`file ${path}`] = `${mode} ${id}`;
  }
  return expected;
}

/** The names of what differs, but for the new refs that `isAllowed`. */
export function differences(expected, found, isAllowed = () => false) {
  return Object.keys({ ...expected, ...found }).filter(
    (name) =>
      expected[name] !== found[name] &&
      !(name.startsWith("ref ") && !expected[name] && isAllowed(name.slice("ref ".length))),
  );
}
