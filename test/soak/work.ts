import { join } from "node:path";
import { expect } from "vitest";
import { unzipped } from "../generate/support.ts";
import { graphOf } from "../support/flow.ts";
import { write } from "../support/scratch.ts";

const GRAPH = `fork [shape=component] join [shape=tripleoctagon] left right last
  start -> fork  fork -> left -> join  fork -> right -> join  join -> last -> exit`;

const resumed = (id) => (run) =>
  run.status !== "succeeded" && ["resume", id, ...(run.status === "failed" ? ["--retry"] : [])];

const onMain = (repo, ids) =>
  Object.fromEntries(ids.map((id) => [id, { repo, git: repo.main, commit: "main" }]));

/** Each takes its runs to their end, and says where each one's edits must then be. */
export function kindsOfWork(s, user) {
  const begin = (repo, word, ...args) => user.begin(word, [...args, "--repo", repo.dir]);

  async function onBranch(repo, id) {
    const { branch } = await user.persist(id, resumed(id));
    return { [id]: { repo, git: repo.git, commit: branch } };
  }

  const land = (id) =>
    user.persist(id, (run) => {
      if (run.change.merged) return resumed(id)(run);
      if (run.status === "succeeded" && run.change.notMerged?.code === "merge_conflict")
        return ["change", "revise", id];
      return resumed(id)(run) || ["change", "merge", id];
    });

  const change =
    (...flags) =>
    async (word, repo) => {
      const id = await begin(repo, word, "do", `Add ${word}`, ...flags);
      await land(id);
      return onMain(repo, [id]);
    };

  function runQueue(queue, ...flags) {
    const start = ["queue", "start", "--yes", "--parallel", "2", ...flags];
    return user.persist(
      queue,
      ({ status, reason }) =>
        status !== "succeeded" &&
        (/^(confirm_queue|not_started)$/.test(reason?.code) ? start : ["queue", "resume"]),
    );
  }

  return {
    light: change("--light"),
    full: change("--full"),
    attempts: change("--quick", "--attempts", "2"),
    /** Both are written on the same base, and where there is a colleague, `main` moves under them too. */
    async conflict(word, repo) {
      const ids = [];
      for (const part of [`${word}a`, `${word}b`]) {
        const id = await begin(repo, part, "do", `Add ${part} to the list`, "--quick");
        await user.persist(id, resumed(id));
        ids.push(id);
      }
      repo.colleague?.("list.txt");
      for (const id of ids) await land(id);
      return onMain(repo, ids);
    },
    async queue(word, repo) {
      const ids = [];
      for (const part of ["a to the list", "b to the list", "c"]) {
        // Only the quick lane gives the agent its request in the turn that edits.
        const lane = part === "c" ? "--light" : "--quick";
        ids.push(await begin(repo, word + part, "queue", "add", `Add ${word + part}`, lane));
      }
      await runQueue(user.openQueue(), "--mode", "merge-auto");
      return onMain(repo, ids);
    },
    async goal(word, repo) {
      const id = await begin(repo, word, "queue", "plan", `Reach ${word}`, "--quick", "--yes");
      const { goal } = await user.persist(
        id,
        (it) => it.goal.stage !== "queued" && resumed(id)(it),
      );
      const ids = goal.changes.map((it) => it.id);
      await runQueue(goal.queue);
      expect(user.look(id).status).toBe("succeeded");
      await user.persist(goal.queue, ({ status }) =>
        ids.every((it) => user.look(it).change.merged)
          ? status !== "succeeded" && ["resume", goal.queue]
          : ["queue", "merge", goal.queue, "--yes"],
      );
      return { [id]: { repo }, ...onMain(repo, ids) };
    },
    async workflow(word, repo) {
      const file = join(s.dir, `${word}.dot`);
      write(file, graphOf(GRAPH).replace("Test", word));
      return onBranch(repo, await begin(repo, word, "run", file));
    },
    async loop(word, repo) {
      const args = ["loop", "start", `Reach ${word}`, "--verify", "test -e edits/goal", "--local"];
      return onBranch(repo, await begin(repo, word, ...args));
    },
    async job(word) {
      const id = await user.begin(word, ["generate", `a library ${word}`, "--type", "toy"]);
      await user.persist(id, resumed(id));
      const { files } = await s.run("show", id);
      expect(Object.values(unzipped(files.archive)).join("")).toContain("// mended");
      return { [id]: {} };
    },
  };
}
