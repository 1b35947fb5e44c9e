import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Database } from "../../src/runtime/database.ts";
import { scratch, write } from "../support/scratch.ts";

test("a backup taken in mid-run brings the run back after the home and the repository are lost", async () => {
  const s = scratch({ agent: { review: (t) => (t.n === 1 ? t.hang() : t.review()) } });
  const [origin, saved] = [join(s.dir, "origin.git"), join(s.dir, "saved")];
  s.git("clone", "--quiet", "--bare", ".", origin);
  s.git("remote", "add", "origin", origin);
  s.git("fetch", "--quiet");
  const { child, done } = s.start(["do", "Add a greeting", "--local"]);
  await s.hanging();
  expect(await s.run("backup", saved)).toMatchObject({ code: 0, runs: 1, skipped: [] });
  expect((await s.run("backup", "--restore", saved)).error.code).toBe("journal_in_use");
  child.kill("SIGINT");
  await done;

  for (const dir of [s.home, s.repo]) rmSync(dir, { recursive: true });
  s.gitIn(s.dir, "clone", "--quiet", origin, s.repo);
  expect(await s.run("backup", "--restore", saved)).toMatchObject({ code: 0, replaced: null });
  const run = await s.run("resume", (await s.latest()).id);
  expect([run.status, s.shipped(run, "greeting.txt")]).toEqual(["succeeded", "hello"]);
  expect(s.calls("apply")).toHaveLength(1);
});

test("a restore replaces a damaged journal and keeps it, and refuses what is no backup", async () => {
  const s = scratch();
  const [saved, journal] = [join(s.dir, "saved"), join(s.home, "journal.db")];
  const codeOf = async (...args) => (await s.run("backup", ...args)).error?.code;
  const { id } = await s.run("queue", "add", "Add a greeting");
  expect(await codeOf(saved)).toBe(undefined);
  const unfit = [saved, join(s.home, "inner"), join(s.repo, "README.md/under"), "/proc/no/folder"];
  expect(await Promise.all(unfit.map((dir) => codeOf(dir)))).toEqual(
    unfit.map(() => "backup_place"),
  );
  expect(await codeOf("--restore", s.repo)).toBe("not_a_backup");

  write(journal, "Not a database, and long enough to be taken for a damaged one. ".repeat(20));
  const { replaced } = await s.run("backup", "--restore", saved);
  expect(readFileSync(replaced, "utf8")).toMatch(/^Not a database/);
  expect((await s.run("show", id)).title).toMatch(/add a greeting/i);

  write(join(saved, "home/journal.db"), "");
  expect(await codeOf("--restore", saved)).toBe("not_a_backup");
  expect(readdirSync(s.home).filter((name) => /replaced-\d+$/.test(name))).toHaveLength(1);
});

test("a backup is private, and has code that the forge has deleted since", async () => {
  const s = scratch();
  const [origin, saved] = [join(s.dir, "origin.git"), join(s.dir, "saved")];
  s.git("clone", "--quiet", "--bare", ".", origin);
  s.git("remote", "add", "origin", origin);
  const run = await s.do("--local");
  s.git("push", "--quiet", "origin", run.branch);
  write(join(s.home, "server-token"), "secret");
  mkdirSync(saved, { mode: 0o755 });
  await s.run("backup", saved);
  expect(statSync(saved).mode & 0o077).toBe(0);
  expect(existsSync(join(saved, "home/server-token"))).toBe(false);

  s.gitIn(origin, "branch", "--quiet", "-D", run.branch);
  rmSync(s.repo, { recursive: true });
  s.gitIn(s.dir, "clone", "--quiet", "--no-local", origin, s.repo);
  expect(await s.run("backup", "--restore", saved)).toMatchObject({ code: 0, laterWork: null });
  expect(s.shipped(run, "greeting.txt")).toBe("hello");
});

test("a restore keeps later work and whole blobs, and refuses while a server has the journal", async () => {
  const s = scratch();
  const saved = join(s.dir, "saved");
  const { id } = await s.do("--until", "intake");
  await s.run("backup", saved);
  const run = await s.run("resume", id);
  const [mine, theirs] = readdirSync(join(saved, "home/blobs"), { recursive: true }).filter((it) =>
    it.includes("/"),
  );
  const blobs = () => [mine, theirs].map((it) => readFileSync(join(s.home, "blobs", it), "utf8"));
  const whole = blobs();
  write(join(s.home, "blobs", mine), "damaged");
  write(join(saved, "home/blobs", theirs), "damaged");

  const server = new Database(join(s.home, "journal.db"));
  server.exec("SELECT id FROM runs");
  expect((await s.run("backup", "--restore", saved)).error?.code).toBe("journal_in_use");
  server.close();
  const { laterWork } = await s.run("backup", "--restore", saved);
  expect(s.git("rev-parse", `${laterWork}heads/${run.branch}`)).toBe(run.change.commit);
  expect(blobs()).toEqual(whole);
});

test("clean removes the logs of runs that ended before keep_logs, and no others", async () => {
  const s = scratch();
  const ended = await s.do("--until", "intake");
  const open = await s.do("--until", "intake");
  await s.run("cancel", ended.id);
  const clean = async (keep, ...flags) => {
    const env = keep && { DROVER_KEEP_LOGS: keep };
    return (await s.start(["clean", "--json", ...flags], { env }).done).json.logs;
  };
  expect([await clean(null), await clean("400d")]).toEqual([[], []]);
  expect(await clean("1ms", "--dry-run")).toMatchObject([{ id: ended.id }]);
  expect([await clean("1ms"), await clean("1ms")]).toMatchObject([[{ id: ended.id }], []]);
  expect((await s.run("logs", ended.id)).entries).toMatchObject([
    { text: expect.stringContaining("keep_logs") },
  ]);
  expect((await s.run("show", ended.id)).steps).toMatchObject(ended.steps);
  expect(readFileSync(open.files.log, "utf8")).toContain("intake");
});
