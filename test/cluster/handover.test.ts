import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Blobs } from "../../src/adapters/files/blobs.ts";
import { Secrets } from "../../src/adapters/files/secrets.ts";
import { folderStore, putBlob } from "../../src/adapters/files/store.ts";
import { Git } from "../../src/adapters/git/git.ts";
import { CommitStore } from "../../src/adapters/handover/commit-store.ts";
import { restoreFile } from "../../src/adapters/handover/folder.ts";
import { EMPTY, putManifest } from "../../src/adapters/handover/manifest.ts";
import { Mirror } from "../../src/adapters/handover/mirror.ts";
import { Paths } from "../../src/adapters/handover/paths.ts";
import { performedAway } from "../../src/app/cluster/away.ts";
import { dispatch } from "../../src/app/cluster/dispatch.ts";
import { openApp } from "../../src/app/open.ts";
import { KINDS } from "../../src/features/all.ts";
import { prepareStart } from "../../src/features/change/start.ts";
import { Stories } from "../../src/runtime/cluster/stories.ts";
import { mergeChange } from "../../src/steps/ship.ts";
import { scratch, scratchDir, write } from "../support/scratch.ts";

function depotIn(dir, env = {}) {
  const world = {
    env,
    secrets: new Secrets(env),
    redact: (text) => text,
    cacheDir: join(dir, "cache"),
    runDir: (run) => join(dir, "runs", run),
  };
  return { world, store: folderStore(join(dir, "shared")) };
}

test("a run's folders and its repository are translated, and a user's words are not", () => {
  const repo = { root: "/ann/app", gitDir: "/ann/app/.git" };
  const copy = { root: "/w$&/copy", gitDir: "/w$&/copy/.git" };
  const paths = new Paths("r1", { home: "/ann/h", repo }, { home: "/w$&", repo: copy, env: {} });
  const spec = { repo, task: "Write /ann/h/runs/r1/plan.md, not /ann/app/x or /ann/h/runs/r2" };
  const here = paths.inward(spec);
  expect(here).toEqual({
    repo: copy,
    task: "Write /w$&/runs/r1/plan.md, not /ann/app/x or /ann/h/runs/r2",
  });
  expect(paths.outward(here.task)).toBe(spec.task);
});

test("a document that a person has edited is never overwritten, and is sent once", async () => {
  const dir = scratchDir();
  const services = depotIn(dir);
  const mirror = new Mirror(services, "r1");
  const bring = async (text) => {
    const files = { "documents/plan.md": await putBlob(services.store, Buffer.from(text)) };
    await mirror.bringFiles({ manifest: await putManifest(services.store, { ...EMPTY, files }) });
    return readFileSync(join(dir, "runs/r1/documents/plan.md"), "utf8");
  };
  const sent = [];
  const send = async (edits) => sent.push(Object.keys(edits ?? {}));
  expect([await bring("one"), await bring("two")]).toEqual(["one", "two"]);
  write(join(dir, "runs/r1/documents/plan.md"), "mine");
  expect(await bring("three")).toBe("mine");
  await expect(mirror.withEdits(() => Promise.reject(Error("refused")))).rejects.toThrow();
  await mirror.withEdits(send);
  await mirror.withEdits(send);
  expect([sent, await bring("four")]).toEqual([[["documents/plan.md"], []], "four"]);
  await expect(restoreFile(services.store, dir, "documents/../../x", "0")).rejects.toThrow(/names/);
});

test("a run's branch is brought, unless the person has committed to it", async () => {
  const [worker, s] = [scratch({ config: null }), scratch({ config: null })];
  const services = depotIn(s.dir, s.env);
  const origin = { repo: { root: s.repo }, branch: "work", remote: null };
  let tip = null;
  const bring = async (text) => {
    const commit = worker.commit({ file: text });
    tip = await new CommitStore(services, "r1", origin).put(
      Git.at(worker.repo, s.env),
      tip,
      [commit],
      1,
    );
    const refs = { "refs/heads/work": commit, "refs/heads/main": commit };
    const manifest = await putManifest(services.store, { ...EMPTY, tip, refs });
    return (await new Mirror(services, "r1").bringCommits(origin, { manifest }))?.message;
  };
  const main = s.git("rev-parse", "main");
  expect([await bring("one"), await bring("two")]).toEqual([undefined, undefined]);
  expect([s.git("show", "work:file"), s.git("rev-parse", "main")]).toEqual(["two", main]);
  s.git("switch", "work");
  expect(await bring("three")).toContain("is checked out");
  const mine = s.commit({ file: "mine" });
  s.git("switch", "main");
  expect(await bring("four")).toContain("commits of your own");
  expect(s.git("rev-parse", "work")).toBe(mine);
});

test("from its first secret on, a run's commits go to the store and not to the remote", async () => {
  const [s, remote, next] = [1, 2, 3].map(() => scratch({ config: null }));
  const services = {
    ...depotIn(s.dir, { MY_TOKEN: "dummy-4711-secret" }),
    signIn: async () => ({}),
  };
  const commitStore = new CommitStore(services, "r1", { remote: { url: remote.repo } });
  let tip = null;
  const commits = [];
  for (const file of ["plain", "dummy-4711-secret", "plain again"]) {
    commits.push(s.commit({ file }));
    tip = await commitStore.put(Git.at(s.repo, s.env), tip, commits.slice(-1), 1);
  }
  await commitStore.get(Git.at(next.repo, s.env), tip);
  const held = ({ git }) => commits.map((it) => git("rev-list", "--all").includes(it));
  expect([held(remote), held(next)]).toEqual([
    [true, false, false],
    [true, true, true],
  ]);
});

test("hand-overs leave the remote only once the store has them, and can still be brought", async () => {
  const s = scratch({ config: null });
  const [remote, cache, next] = ["remote", "cache", "next"].map((name) =>
    join(s.dir, `${name}.git`),
  );
  s.git("clone", "--quiet", "--bare", ".", remote);
  for (const dir of [cache, next]) s.git("init", "--quiet", "--bare", dir);
  const services = { ...depotIn(s.dir, s.env), signIn: async () => ({}) };
  services.world.redact = String;
  const commitStoreOn = (store) =>
    new CommitStore({ ...services, store }, "r1", { remote: { url: remote } });
  const commitStore = commitStoreOn(services.store);
  const put = (last, file, tenure) =>
    commitStore.put(Git.at(s.repo, s.env), last, [s.commit({ file })], tenure);
  const early = await put(await put(null, "one", 0), "two", 1);
  const tip = await put(early, "three", 1);
  const left = () => s.gitIn(remote, "for-each-ref", "--format=%(refname:lstrip=3)", "refs/drover");

  const full = { ...services.store, write: () => Promise.reject(Error("full")) };
  await expect(commitStoreOn(full).retire(Git.at(cache, s.env), tip)).rejects.toThrow("full");
  await commitStore.retire(Git.at(cache, s.env), early);
  expect(left()).toBe("handover-0\nhandover-1");
  await commitStore.retire(Git.at(cache, s.env), tip);
  expect(left()).toBe("");
  s.gitIn(remote, "gc", "--quiet", "--prune=now");
  await commitStore.get(Git.at(next, s.env), tip);
  expect(s.gitIn(next, "show", `${s.git("rev-parse", "HEAD")}:file`)).toBe("three");
});

test("a worker that has only a copy of the repository refuses to merge there", async () => {
  const { perform } = performedAway(
    mergeChange.kind,
    { perform: async () => "merged" },
    { origin: { branch: "work" } },
  );
  const merge = (kind, original) =>
    perform({ forge: { kind }, repo: { original } }, { run: "abc" });
  expect([await merge("local"), await merge("local", {}), await merge("github")]).toMatchObject([
    {
      refused: {
        code: "merge_needs_forge",
        message: expect.stringContaining("git merge work"),
        remedies: [{ operation: "push_change", arguments: { id: "abc" } }],
      },
    },
    "merged",
    "merged",
  ]);
});

test.each([
  ["a message", (s, secret) => s.commit({}, `Use ${secret}`)],
  [
    "a file that git does not show",
    (s, lock) => s.commit({ ".gitattributes": "lock -diff", lock }),
  ],
])("a secret in %s is kept from the remote too", async (_where, commit) => {
  const s = scratch({ config: null });
  const services = depotIn(s.dir, { MY_TOKEN: "dummy-4711-secret" });
  const commitStore = new CommitStore(services, "r1", { remote: { url: join(s.dir, "nowhere") } });
  const tip = await commitStore.put(
    Git.at(s.repo, s.env),
    null,
    [commit(s, "dummy-4711-secret")],
    1,
  );
  expect(tip.pushed).toBeNull();
});

const SERVER = "ssh://git.example.invalid/team/app";

test.each([
  ["a folder", true, {}],
  ["a folder, with --local", false, { local: true }],
  ["a folder, with pushes sent elsewhere", false, { pushUrl: "/no/pushing" }],
  ["a server that nobody gave leave for", false, { url: SERVER }],
  ["a server, with leave", true, { url: SERVER, forge: { push: true } }],
  ["a server, with a local forge", false, { url: SERVER, forge: { push: true, kind: "local" } }],
])("hand-overs to %s are pushed: %s", async (_remote, isPushed, { url, pushUrl, forge, local }) => {
  const s = scratch({ config: { engine: "temporal", forge } });
  const remote = join(s.dir, "remote.git");
  s.git("clone", "--quiet", "--bare", ".", remote);
  s.git("config", `url.${remote}.insteadOf`, SERVER);
  s.git("remote", "add", "origin", url ?? remote);
  if (pushUrl) s.git("remote", "set-url", "--push", "origin", pushUrl);
  const app = openApp({ kinds: KINDS, cwd: s.repo, env: s.env });
  const { location, notes } = await prepareStart(app, { local });
  const params = { site: { repo: location, branch: "work" }, base: { ref: "HEAD" }, notes };
  const services = { ...depotIn(s.dir, s.env), signIn: async () => ({}) };
  await dispatch(app, services, { id: "r1", kind: "change", params });
  expect(s.gitIn(remote, "for-each-ref", "refs/drover") !== "").toBe(isPushed);
});

test("a run that cannot be sent leaves no ref behind", async () => {
  const s = scratch({ config: { engine: "temporal" } });
  s.git("remote", "add", "origin", join(s.dir, "gone.git"));
  const app = openApp({ kinds: KINDS, cwd: s.repo, env: s.env });
  const site = { repo: (await prepareStart(app, {})).location, branch: "work" };
  const services = { ...depotIn(s.dir, s.env), signIn: async () => ({}) };
  const run = { id: "r1", kind: "change", params: { site, base: { ref: "HEAD" } } };
  await expect(dispatch(app, services, run)).rejects.toMatchObject({ code: "handover_failed" });
  expect(s.git("for-each-ref", "refs/drover")).toBe("");
});

test("a state that another build archived, or that was never recorded, is not trusted", async () => {
  const counter = (step) => ({
    ...{ kind: "count", format: 1, events: { counted: true }, begin: () => 0 },
    decide: () => [{ type: "counted" }],
    evolve: (count) => count + step,
    ...{ owed: () => [], ending: () => null, outline: (count) => ({ title: `${count}` }) },
  });
  const blobs = new Blobs(scratchDir());
  const on = (build, step) => new Stories({ machines: [counter(step)], build, blobs });
  const card = { id: "r1", kind: "count" };
  const events = [{ type: "run.started", id: "r1" }, { type: "counted" }];
  const begun = { archive: null, commits: [{ seq: 2, at: 0, format: 1, events }] };
  const stories = on("old", 1);
  const story = await stories.archive({ card, story: begun, token: null });
  const inputs = [{ input: { type: "command", command: { type: "count" } } }];
  const decide = (by) => by.decide({ card, story, token: "recorded", inputs, flying: [], at: 0 });

  const titles = [await decide(stories), await decide(stories), await decide(on("new", 10))];
  expect(titles.map(({ summary, commit }) => [summary.title, commit.seq])).toEqual([
    ["2", 3],
    ["2", 3],
    ["20", 3],
  ]);
});
