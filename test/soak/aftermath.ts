import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { checkoutsIn } from "../support/scratch.ts";
import { afterMerges, differences, stateOf } from "./own-work.ts";

// What a machine's runs have left in its repositories and on the forge, before `clean` and after.

const repeats = (all) => all.filter((it, index) => all.indexOf(it) !== index);

const isMerged = ({ commit }) => commit === "main";

/** The forge's own record, or else the commits of `main`, against the merges that were ordered. */
export function mergesIn(repo, places) {
  const { forge, git, before } = repo;
  const ordered = Object.keys(places).filter(
    (id) => places[id].repo === repo && isMerged(places[id]),
  ).length;
  const made = forge
    ? forge.merges.length
    : Number(
        git("rev-list", "--count", "--first-parent", `${before["ref refs/heads/main"]}..main`),
      );
  const pulls = forge?.pulls.map(({ branch }) => branch) ?? [];
  return { made, unordered: made - ordered, duplicatePulls: repeats(pulls) };
}

/** What is not as the person left it. Only the runs in `ids` may have refs and a branch. */
export function harmTo(repo, ids) {
  const isDocumented = (ref) =>
    ref.startsWith("refs/remotes/origin/") ||
    ids.some((id) => ref.startsWith(`refs/drover/${id}/`) || isBranchOf(id, ref));
  const expected = repo.forge ? repo.before : afterMerges(repo.before, repo);
  return differences(expected, stateOf(repo), isDocumented).map((it) => `${repo.name}: ${it}`);
}

const isBranchOf = (id, ref) => ref.startsWith("refs/heads/drover/") && ref.includes(id);

/** Archives what was merged, and cleans. Gives what should then be gone, and is not. */
export async function leftAfterCleaning({ s, repos }, places) {
  const folder = join(s.home, "worktrees");
  const worktrees = () => (existsSync(folder) ? readdirSync(folder) : []);
  // A run's own worktree, its nodes' and its build folder stay until it is cleaned. No other may.
  const beside = worktrees().filter((name) => !/^\w+(-node-\w+|-build)?$/.test(name));
  const ids = Object.keys(places).filter((id) => repos.includes(places[id].repo));
  for (const id of ids.filter((it) => isMerged(places[it])))
    await s.start(["change", "archive", id], { cwd: places[id].repo.dir }).done;
  const { refused } = await s.run("clean", "--all");
  const unmerged = ids.filter((id) => !isMerged(places[id]));
  return {
    worktrees: [
      ...refused,
      ...beside,
      ...worktrees(),
      ...repos.flatMap((it) => checkoutsIn(it.dir)),
    ],
    harm: repos.flatMap((repo) => harmTo(repo, unmerged)),
  };
}
