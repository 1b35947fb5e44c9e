import { cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, describe, expect, test } from "vitest";
import { MAX_CRASHES } from "../../src/kernel/decide-run.ts";
import { hasGitea, onGitea, startGitea } from "../support/gitea.ts";
import { onGitHub, startGitHub } from "../support/github.ts";
import { hosted, QUICK_POLLS } from "../support/hosted.ts";
import { LITERAL_AGENT, withQueue } from "../support/queue.ts";
import { lines, scratch, until, write } from "../support/scratch.ts";
import { inRuns, SWEEPS_ALL, swept } from "../support/sweep.ts";
import { need } from "./programs.ts";

let gitea = null;
afterAll(async () => (await gitea)?.stop());

/** A branch's name leaves out the word "a". */
const nameOf = (branch) => /^drover\/add-(\w)-/.exec(branch)?.[1] ?? "a";

/** A git hook that holds each push of c or g, once it has landed, until the test has made its trouble. */
const AWAIT_TROUBLE = `#!/bin/sh
read -r old commit ref
case "$1 $ref" in "committed refs/remotes/origin/drover/add-"[cg]-*) ;; *) exit 0 ;; esac
mkdir -p "$SCRATCH/pushed" && touch "$SCRATCH/pushed/$commit"
while [ -e "$SCRATCH/pushed/$commit" ]; do sleep 0.1; done
`;

/** Each puts a repository on a forge, and tells what that forge itself says of it. */
const FORGES = {
  async github(context) {
    const hub = await startGitHub(context.onTestFinished);
    return async (view, name) => {
      const repo = onGitHub(view, hub, `team/${name}`);
      return {
        url: repo.dir,
        redden: (commit) => repo.report(commit, { state: "failure" }),
        pulls: async () =>
          repo.pulls.map((it) => ({
            ...it,
            name: nameOf(it.branch),
            merged: it.mergeCommit !== null,
          })),
      };
    };
  },
  async gitea(context) {
    need(context, "gitea", hasGitea());
    gitea ??= startGitea();
    const server = await gitea;
    return async (view) => {
      const repo = await onGitea(view, server);
      const page = (number) => repo.call("me", "GET", `/pulls?state=all&page=${number}`);
      const asPull = ({ number, head, base, merged }) => ({
        number,
        merged,
        name: nameOf(head.label),
        base: base.ref,
        head: head.sha,
      });
      return {
        url: repo.signedUrl,
        redden: (commit) => repo.report(commit, { state: "failure" }),
        pulls: async () =>
          [...(await page(1)), ...(await page(2))].map(asPull).sort((a, b) => a.number - b.number),
      };
    };
  },
};

// c's CI goes red, and someone else's commit conflicts with g. In three repositories, x, y and z.
const NIGHT = [
  ["x", "a"],
  ["y", "e"],
  ["x", "b", "a"],
  ["z", "i"],
  ["x", "c"],
  ["y", "f", "b"],
  ["y", "g sharing"],
  ["z", "j", "f"],
  ["x", "d", "c"],
  ["y", "h", "g"],
  ["z", "k", "d"],
  ["z", "l"],
];

const LANDED = {
  // l is chained to k, which waits for d. Under merge-auto nothing is chained.
  "cherry-pick-ladder": { x: "a b", y: "e f", z: "i j" },
  "stacked-prs": { x: "a b", y: "e f", z: "i j" },
  "merge-auto": { x: "a b", y: "e f g h", z: "i j l" },
};

describe.each(Object.keys(FORGES))("twelve changes over three repositories, on %s", (kind) => {
  // A stack asks the most of a forge, so that is the mode that always runs on the real one.
  const modes = Object.keys(LANDED).filter(
    (mode) => SWEEPS_ALL || (mode === "stacked-prs") === (kind === "gitea"),
  );
  test.concurrent.for(modes)(
    "land in order under %s, but for a red check, a resolved conflict that needs approval, and their dependents",
    { timeout: 400_000 },
    async (mode, context) => {
      const config = { forge: { ...QUICK_POLLS.forge, copilot: false, poll_timeout: "20ms" } };
      const agent = {
        ...LITERAL_AGENT,
        "review-pr": () => "No change is needed: it is not my doing.",
      };
      const s = withQueue(scratch({ agent, config, finished: context.onTestFinished }), {
        quick: mode !== "cherry-pick-ladder",
      });
      const host = await FORGES[kind](context);
      const repos = {};
      for (const name of "xyz") {
        const dir = s.another(name);
        repos[name] = {
          dir,
          ...(await host({ env: s.env, git: (...args) => s.gitIn(dir, ...args) }, name)),
        };
      }
      for (const [repo, request, after] of NIGHT)
        await s.add(request, { repo: repos[repo].dir, after: after ? [after] : [] });

      const inClone = (name, ...args) => s.gitIn(repos[name].dir, ...args);
      const conflict = () => {
        inClone("y", "pull", "--quiet", repos.y.url, "main");
        write(join(repos.y.dir, "shared.txt"), "theirs\n");
        inClone("y", "add", "shared.txt");
        inClone("y", "commit", "--quiet", "--message", "Someone else's");
        inClone("y", "push", "--quiet", repos.y.url, "main");
      };
      const trouble = async (name, act) => {
        const hook = join(repos[name].dir, ".git/hooks/reference-transaction");
        write(hook, AWAIT_TROUBLE, 0o755);
        const pushed = join(s.dir, "pushed");
        while (!existsSync(pushed) || readdirSync(pushed).length === 0) await sleep(100);
        rmSync(hook);
        const [commit] = readdirSync(pushed);
        await act(commit);
        rmSync(join(pushed, commit));
      };

      const start = () => s.queue("start", "--yes", "--mode", mode);
      if (mode !== "merge-auto") {
        const ran = await start();
        expect([ran.status, new Set(Object.values(s.states(ran)))]).toEqual([
          "succeeded",
          new Set(["done"]),
        ]);
        const bases = (await repos.x.pulls()).map(({ base }) =>
          base === "main" ? base : nameOf(base),
        );
        expect(bases.join(" ")).toBe(mode === "stacked-prs" ? "main a b c" : "main main main main");
        conflict();
      }
      const troubles = trouble("x", repos.x.redden).then(
        () => mode === "merge-auto" && trouble("y", conflict),
      );
      const ended = await (mode === "merge-auto" ? start() : s.queue("merge", "--yes"));
      await troubles;

      expect([ended.code, ended.reason.code]).toEqual(
        mode === "merge-auto" ? [1, "entries_failed"] : [3, "merge_halted"],
      );
      expect(["c", "g"].map((name) => s.entry(ended, name).reason?.code)).toEqual([
        "ci_failed",
        mode === "merge-auto" ? undefined : "head_moved",
      ]);
      for (const [name, landed] of Object.entries(LANDED[mode])) {
        const pulls = await repos[name].pulls();
        expect(new Set(pulls.map((it) => it.name)).size).toBe(pulls.length);
        expect(pulls.flatMap((it) => (it.merged ? it.name : [])).join(" ")).toBe(landed);
        inClone(name, "fetch", "--quiet", repos[name].url, "main");
        const added = inClone(
          name,
          "log",
          "--format=",
          "--name-only",
          "--reverse",
          "FETCH_HEAD",
        ).split("\n");
        expect(
          added
            .filter((file) => /^\w\.txt$/.test(file))
            .join(" ")
            .replaceAll(".txt", ""),
        ).toBe(landed);
      }
    },
  );
});

/** Two stacked pull requests on the fake, whose checks are required and end only when `ci` says. */
async function stackOfTwo(context, ci) {
  const config = { forge: { copilot: false, poll_interval: "20ms", poll_timeout: "20s" } };
  const { s, hub, repo } = await hosted({
    agent: LITERAL_AGENT,
    config,
    finished: context.onTestFinished,
  });
  withQueue(s, { quick: true });
  repo.onHead = (commit) => repo.report(commit, { state: "success" });
  await s.addAll("a", "b");
  await s.queue("start", "--yes", "--mode", "stacked-prs");
  repo.required = ["ci"];
  repo.onHead = (commit) => repo.report(commit, { state: "pending" });
  repo.onHead(repo.pulls[0].head);
  const timer = setInterval(() => {
    for (const pull of repo.pulls) if (!pull.draft && repo.unmet(pull).length > 0) ci(repo, pull);
  }, 20);
  context.onTestFinished(() => clearInterval(timer));
  return { s, hub, repo };
}

test.concurrent("a pull request that is stacked on a skipped one lands alone, and leaves that one open", async (context) => {
  const { s, repo } = await stackOfTwo(context, (it, pull) =>
    it.report(pull.head, { state: "success" }),
  );
  await s.queue("skip", s.ids.a);
  expect(s.states(await s.queue("merge", "--yes"))).toEqual({ a: "skipped", b: "merged" });
  expect(repo.git("ls-tree", "--name-only", "main", "a.txt", "b.txt")).toBe("b.txt");
  expect(repo.pulls.map(({ state }) => state)).toEqual(["open", "closed"]);
});

test.concurrent("a conflict at the merge, and then a check that fails on the new base, are each put right and come back for approval", async (context) => {
  const apply = (t) => {
    if (t.prompt.includes("repairing")) return t.sh("rm broken");
    t.write("greeting.txt", t.prompt.includes("resolving conflicts") ? "both\n" : "hello\n");
  };
  const s = withQueue(scratch({ agent: { apply }, finished: context.onTestFinished }), {
    quick: true,
  });
  await s.add("a");
  await s.queue("start", "--yes");
  for (const files of [{ "greeting.txt": "goodbye\n" }, { broken: "" }]) {
    const main = s.commit(files);
    const { reason } = s.entry(await s.queue("merge", "--yes"), "a");
    expect([reason.code, reason.message, s.git("rev-parse", "main")]).toEqual([
      "head_moved",
      expect.stringMatching(/its author put that right/),
      main,
    ]);
  }
  expect([s.states(await s.queue("merge", "--yes")), s.calls("review").length]).toEqual([
    { a: "merged" },
    3,
  ]);
  expect(s.git("show", "main:greeting.txt")).toBe("both");
});

test.concurrent.for(["its check fails", "the queue is stopped", "someone pushes to it"])(
  "a pull request that waits for its check is not left to the forge, so nothing lands when %s",
  async (cause, context) => {
    const { s, repo } = await stackOfTwo(context, () => {});
    const [pull] = repo.pulls;
    pull.armed = "squash";
    const merging = s.queue("merge", "--yes");
    await until(() => !pull.draft);
    if (cause === "its check fails") repo.report(pull.head, { state: "failure" });
    else if (cause === "the queue is stopped") await s.queue("stop");
    else repo.report(repo.commit(pull.branch, { unseen: "" }), { state: "success" });
    expect((await merging).reason.code).toBe(
      cause === "the queue is stopped" ? "stopped" : "merge_halted",
    );
    expect([repo.pulls.map(({ armed }) => armed), repo.merges]).toEqual([[null, null], []]);
  },
);

test.concurrent("a base that moves while the checks run is proved on, and what lands is that", async (context) => {
  const { s, hub, repo } = await stackOfTwo(context, () => {});
  // The base moves and the check passes between two of Drover's looks.
  hub.trouble("GET /commits/{ref}/status", {});
  hub.trouble("GET /commits/{ref}/status", {
    after() {
      repo.onHead = (commit) => repo.report(commit, { state: "success" });
      repo.commit("main", { moved: "" });
      repo.onHead(repo.pulls[0].head);
    },
  });
  // It moves again as the rules are read.
  hub.trouble("GET /rules/branches/{branch}", { after: () => repo.commit("main", { again: "" }) });
  await s.queue("merge", "--yes", "--only", s.ids.a);
  const { proof } = (await s.run("show", s.ids.a)).change;
  expect(repo.git("ls-tree", "--name-only", "main")).toMatch(/a\.txt.*again.*moved/s);
  expect(repo.git("rev-parse", "main^{tree}")).toBe(s.git("rev-parse", `${proof.commit}^{tree}`));

  // No forge takes a precondition on the base, so a move after the last look can only be told of.
  const { merge } = repo;
  repo.merge = (...args) => repo.commit("main", { late: "" }) && merge(...args);
  expect(s.entry(await s.queue("merge", "--yes"), "b")).toMatchObject({
    state: "merged",
    reason: { code: "merged_unproved" },
  });
});

test.concurrent("a merge sequence that is killed at any fault point merges each change once, in order", {
  timeout: 600_000,
}, async (context) => {
  const { s, repo } = await stackOfTwo(context, (it, pull) =>
    it.report(pull.head, { state: "success" }),
  );
  // Everything is put back where it was, since the journal and git both hold absolute paths.
  const recordOf = ({ pulls, checks, merges }) => ({
    ...structuredClone({ checks, merges }),
    pulls: pulls.map(({ from, ...pull }) => ({ from, ...structuredClone(pull) })),
  });
  const saved = recordOf(repo);
  const folders = [s.home, s.repo, repo.dir];
  const copy = (from, to) => {
    rmSync(to, { recursive: true, force: true });
    cpSync(from, to, { recursive: true, preserveTimestamps: true });
  };
  for (const dir of folders) copy(dir, `${dir}.saved`);
  const merge = (env) => s.start(["queue", "merge", "--yes", "--json"], { env }).done;
  const expectLanded = ({ json }, point) => {
    expect(s.states(json), point).toEqual({ a: "merged", b: "merged" });
    expect(
      repo.merges.map(({ number, base }) => `${number} ${base}`),
      point,
    ).toEqual(["1 main", "2 main"]);
    expect([repo.pulls.map(({ armed }) => armed), repo.git("show", "main:b.txt")], point).toEqual([
      [null, null],
      "a",
    ]);
  };

  const log = join(s.dir, "faults.log");
  expectLanded(await merge({ DROVER_FAULT_LOG: log }));
  expect((await s.text("show", s.ids.b)).stdout).toContain("proved ahead");
  let kills = 0;
  const points = swept(lines(log));
  // Each order begins its look anew, and one more death in a row would park the queue.
  for (const { at, targets } of inRuns(lines(log), points, { most: MAX_CRASHES - 1 })) {
    for (const dir of folders) copy(`${dir}.saved`, dir);
    Object.assign(repo, recordOf(saved));
    for (const target of [...targets, undefined]) {
      const ended = await merge({ DROVER_FAULT: target });
      kills += Number(ended.signal === "SIGKILL");
      if (ended.signal) continue;
      // How often a run looks before the forge has merged depends on timing, so the last points may not come.
      expectLanded(ended, `${at} ${ended.json.reason?.message}`);
      break;
    }
  }
  expect(kills).toBeGreaterThan(points.length * 0.8);
});
