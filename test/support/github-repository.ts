import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";

// One repository of the GitHub fake: a bare git repository, with pull requests kept beside it.

export const COPILOT = "copilot-pull-request-reviewer[bot]";

export const refusal = (status, message, errors) => ({
  status,
  json: { message, ...(errors && { errors }) },
});

const IDENTITY = ["AUTHOR", "COMMITTER"].flatMap((role) => [
  [`GIT_${role}_NAME`, "GitHub"],
  [`GIT_${role}_EMAIL`, "noreply@example.invalid"],
]);

let ids = 1000;

export function fakeRepository(root, project, web) {
  const dir = join(root, `${project}.git`);
  const env = { PATH: process.env.PATH, GIT_DIR: dir, ...Object.fromEntries(IDENTITY) };
  const attempt = (...args) => spawnSync("git", args, { env, encoding: "utf8" });
  const git = (...args) => execFileSync("git", args, { env, encoding: "utf8" }).trim();
  execFileSync("git", ["init", "--quiet", "--bare", "--initial-branch=main", dir]);
  const tips = () =>
    Object.fromEntries(
      git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads")
        .split("\n")
        .map((line) => line.split(" ")),
    );

  const repo = {
    project,
    dir,
    git,
    url: `${web}/${project}.git`,
    pulls: [],
    issues: {},
    /** Check runs and statuses, by commit. */
    checks: {},
    /** What each merge did, for counting merges outside the journal. */
    merges: [],
    writers: ["me", "maintainer"],
    /** The names of the checks that must pass before a merge. */
    required: [],
    /** Which of a `ruleset` and a classic `protection` requires a branch to be up to date, if any. */
    strictBy: null,
    allowsAutoMerge: true,
    allowsDrafts: true,
    hasCopilot: false,
    /** Called for each new head of an open pull request, as a CI service would be. */
    onHead: (_commit, _pull) => {},
    tip: (branch) => tips()[branch] ?? null,

    open({ head: branch, base, title, body = null, draft = false }) {
      const now = tips();
      if (draft && !repo.allowsDrafts)
        return refusal(422, "Draft pull requests are not supported in this repository.");
      const invalid = (error) =>
        refusal(422, "Validation Failed", [{ resource: "PullRequest", ...error }]);
      for (const [field, name] of [
        ["head", branch],
        ["base", base],
      ])
        if (!now[name]) return invalid({ field, code: "invalid" });
      if (repo.pulls.some((it) => it.state === "open" && it.branch === branch && it.base === base))
        return invalid({ code: "custom", message: `A pull request already exists for ${branch}.` });
      const number = repo.pulls.length + 1;
      const pull = {
        ...{ number, branch, base, title, body, draft, state: "open", head: now[branch] },
        ...{ url: `${web}/${project}/pull/${number}`, armed: null, mergeCommit: null },
        ...{ requested: [], reviews: [], inline: [], conversation: [] },
      };
      repo.pulls.push(pull);
      repo.onHead(pull.head, pull);
      return pull;
    },

    /** `kind` is inline, review or conversation. A review's `verdict` may be approve or object. */
    say(number, { author = "maintainer", kind = "inline", body, verdict, ...where }) {
      const pull = repo.pulls[number - 1];
      const id = ++ids;
      const said = { id, user: { login: author }, body, html_url: `${pull.url}#c${id}` };
      if (kind === "review") {
        pull.reviews.push({
          ...said,
          state: { approve: "APPROVED", object: "CHANGES_REQUESTED" }[verdict] ?? "COMMENTED",
        });
        pull.requested = pull.requested.filter((it) => it !== author);
      } else if (kind === "conversation") pull.conversation.push(said);
      else pull.inline.push({ ...said, path: "greeting.txt", line: 1, ...where });
      return said;
    },

    copilotReviews(number, ...comments) {
      repo.say(number, { author: COPILOT, kind: "review", body: "## Pull request overview" });
      for (const body of comments) repo.say(number, { author: "Copilot", body });
    },

    /** `state` is pending, success or failure. With a `log` it is a job of Actions, and else a status. */
    report(commit, { name = "ci", state, log }) {
      const others = (repo.checks[commit] ?? []).filter((it) => it.name !== name);
      repo.checks[commit] = [...others, { id: ++ids, name, state, log }];
      repo.settle();
    },

    unmet: ({ head }) =>
      repo.required.filter(
        (name) => !repo.checks[head]?.some((it) => it.name === name && it.state === "success"),
      ),

    mergedTree(pull) {
      const merged = attempt("merge-tree", "--write-tree", `refs/heads/${pull.base}`, pull.head);
      return merged.status === 0 ? merged.stdout.trim() : null;
    },

    merge(pull, method = "squash", sha = pull.head) {
      if (pull.state !== "open") return refusal(405, "Pull Request is not mergeable");
      if (pull.draft) return refusal(405, "Pull Request is still a draft");
      if (sha !== pull.head)
        return refusal(409, "Head branch was modified. Review and try the merge again.");
      const [unmet] = repo.unmet(pull);
      if (unmet) return refusal(405, `Required status check "${unmet}" is expected.`);
      if (repo.strictBy && attempt("merge-base", "--is-ancestor", pull.base, pull.head).status)
        return refusal(405, "Head branch is out of date");
      const tree = repo.mergedTree(pull);
      if (!tree) return refusal(405, "Pull Request is not mergeable");
      const parents = [repo.tip(pull.base), ...(method === "merge" ? [pull.head] : [])];
      const message = `${pull.title} (#${pull.number})`;
      const commit = git(
        "commit-tree",
        ...parents.flatMap((it) => ["-p", it]),
        "-m",
        message,
        tree,
      );
      git("update-ref", `refs/heads/${pull.base}`, commit);
      Object.assign(pull, { state: "closed", mergeCommit: commit, armed: null });
      repo.merges.push({ number: pull.number, head: pull.head, base: pull.base, method });
      return { json: { sha: commit, merged: true, message: "Pull Request successfully merged" } };
    },

    /** What GitHub does by itself after a push or a check. */
    settle() {
      const now = tips();
      for (const pull of repo.pulls.filter(({ state }) => state === "open")) {
        if (!now[pull.branch] || !now[pull.base]) pull.state = "closed";
        else if (now[pull.branch] !== pull.head) {
          pull.head = now[pull.branch];
          repo.onHead(pull.head, pull);
        } else if (pull.armed) repo.merge(pull, pull.armed);
      }
    },

    /** Someone else's commit on a branch. */
    commit(branch, files, message = "Someone else's commit") {
      const index = { env: { ...env, GIT_INDEX_FILE: join(dir, "other-index") }, encoding: "utf8" };
      const run = (args, input) => execFileSync("git", args, { ...index, input }).trim();
      run(["read-tree", branch]);
      for (const [path, text] of Object.entries(files)) {
        const blob = run(["hash-object", "-w", "--stdin"], text);
        run(["update-index", "--add", "--cacheinfo", `100644,${blob},${path}`]);
      }
      const commit = git("commit-tree", "-p", branch, "-m", message, run(["write-tree"]));
      git("update-ref", `refs/heads/${branch}`, commit);
      repo.settle();
      return commit;
    },
  };
  return repo;
}
