import { join } from "node:path";
import { lines } from "../support/scratch.ts";

// The agent tells of each line that it writes. These say which of them ended up in the wrong place.

export const editsOf = (s) =>
  lines(join(s.dir, "edits")).map((row) => {
    const [run, step, attempt, worker, path, line] = row.split(" ");
    return { run, step, attempt: Number(attempt), worker, path, line };
  });

/** How many times a commit has the edit's line. */
function copies(git, commit, { path, line }) {
  try {
    return git("grep", "-h", line, commit, "--", path).split(line).length - 1;
  } catch {
    return 0;
  }
}

/**
 * `places` has for each run the repository and the commit that must hold its work, and the user's
 * `repo`. A worker in `killed` may take its last turn of a step with it, if that is then done again.
 */
export function misplaced(edits, places, killed = []) {
  const found = { lost: [], twice: [], unapproved: [], redone: [] };
  for (const [index, edit] of edits.entries()) {
    const { run, step, attempt, worker } = edit;
    const { git, commit, repo } = places[run] ?? {};
    const shipped = git ? copies(git, commit, edit) : 0;
    const later = edits.slice(index + 1).filter((it) => it.run === run && it.step === step);
    if (shipped > 1) found.twice.push(edit);
    // The reviewer always chooses the second attempt.
    if (attempt === 1) {
      if (shipped > 0) found.unapproved.push(edit);
      if (!git || copies(repo.git, `refs/drover/${run}/attempt-1`, edit) === 0)
        found.lost.push(edit);
    } else if (shipped === 0) {
      const isRedone = killed.includes(worker) && later[0] && later[0].worker !== worker;
      found[isRedone ? "redone" : "lost"].push(edit);
    } else if (commit !== "main" && copies(repo.main, "main", edit) > 0)
      found.unapproved.push(edit);
  }
  return found;
}
