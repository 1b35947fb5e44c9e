import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { write } from "./scratch.ts";

/**
 * An agent that does what its request says. "Add a" writes a.txt, which lists the other such files
 * that it found. Further words add a mishap.
 */
export const LITERAL_AGENT = {
  intake: (t) => {
    const [, request] = /<request>\s*(.*)/.exec(t.prompt) ?? [];
    if (request) t.doc("request", request);
    t.intake({ scores: request?.includes("vaguely") ? "S:5 R:5 A:5 D:5" : "S:90 R:90 A:90 D:90" });
  },
  apply: (t) => {
    if (t.prompt.includes("resolving conflicts")) return t.write("shared.txt", "both\n");
    const isQuick = !t.fs.existsSync(`${t.dir}/request`);
    const request = isQuick ? /<request>\s*(.*)/.exec(t.prompt)[1] : t.read("request");
    const [, name, ...words] = request.split(" ");
    if (words.includes("badly")) process.exit(1);
    if (words.includes("slowly") && t.n === 1) return t.hang();
    const seen = t.fs
      .readdirSync(".")
      .filter((file) => /^\w+\.txt$/.test(file) && file !== "shared.txt");
    t.write(`${name}.txt`, `${seen.map((file) => file.slice(0, -4)).join(" ")}\n`);
    if (words.includes("sharing")) t.write("shared.txt", `${name}\n`);
    if (words.includes("cheating")) t.write("check.sh", "true\n");
    if (!isQuick) t.tick();
  },
};

/**
 * Gives a scratch the words for queues. Entries are known by the name of their file. `quick` saves
 * each one its intake and its plan, for a test that is about what comes after them.
 */
export function withQueue(s, { quick = false } = {}) {
  const ids = {};
  const nameOf = (id) => Object.keys(ids).find((name) => ids[name] === id);
  return Object.assign(s, {
    ids,
    /** Another repository like the first. */
    another(name) {
      const repo = join(s.dir, name);
      mkdirSync(repo);
      s.gitIn(repo, "init", "--quiet", "--initial-branch=main");
      write(join(repo, "check.sh"), "test ! -e broken\n");
      s.gitIn(repo, "add", "--all");
      s.gitIn(repo, "commit", "--quiet", "--message", "Start");
      return repo;
    },
    async add(request, { repo = s.repo, after = [] } = {}) {
      const flags = after.flatMap((name) => ["--after", ids[name] ?? name]);
      if (quick) flags.push("--quick");
      const added = await s.run("queue", "add", `Add ${request}`, "--repo", repo, ...flags);
      if (added.id) ids[request.split(" ")[0]] = added.id;
      return added;
    },
    /** Several in one command, for those that need no flags of their own. */
    async addAll(...requests) {
      const list = join(s.dir, "requests.md");
      write(list, requests.map((it) => `- Add ${it}\n`).join(""));
      const added = await s.run("queue", "add", "--from", list, ...(quick ? ["--quick"] : []));
      for (const [at, id] of added.ids.entries()) ids[requests[at].split(" ")[0]] = id;
    },
    queue: (...args) => s.run("queue", ...args),
    states: ({ queue }) =>
      Object.fromEntries(queue.entries.map(({ id, state }) => [nameOf(id), state])),
    entry: ({ queue }, name) => queue.entries.find(({ id }) => id === ids[name]),
  });
}
