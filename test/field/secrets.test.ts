import { join } from "node:path";
import { expect, test } from "vitest";
import { hosted } from "../support/hosted.ts";
import { LITERAL_AGENT, withQueue } from "../support/queue.ts";
import { scratch, toType, write } from "../support/scratch.ts";

const KEY = ["ghp", "a1B2".repeat(9)].join("_");

const leaking = (t) => t.apply(t.n === 1 ? `token = "${t.data}"\n` : "hello\n");

test("a key is not pushed however many other findings there are, and the list says what it leaves out", async () => {
  const names = Array.from({ length: 60 }, (_, index) => `test/t${index}.test.js`);
  const files = Object.fromEntries(names.map((name) => [name, `test("${name}", () => {});\n`]));
  function apply(t) {
    t.fs.rmSync("test", { recursive: true });
    t.apply(`token = "${t.data}"\n`);
  }
  const { s, repo } = await hosted({ files, data: KEY, agent: { apply } });
  const { id, reason, branch, change } = await s.do();
  expect([reason?.code, repo.tip(branch)]).toEqual(["secret_added", null]);
  expect(reason.message).toContain("the 60 other findings");
  const { findings } = change.proof;
  expect(findings.map(({ code }) => code)).toContain("secret_added");
  expect([findings.length, findings.at(-1).unlisted.count]).toEqual([50, 12]);
  expect((await s.text("show", id)).stdout).toContain("And 12 more findings");
  const { stdout } = await s.text("logs", id);
  expect(names.filter((name) => !stdout.includes(name))).toEqual([]);
});

test("with no check and no forge, a key is never ready, and a revision ships without it", async () => {
  const s = scratch({ config: { check: "none" }, data: KEY, agent: { apply: leaking } });
  const { id, status, reason } = await s.do();
  expect([status, reason?.code]).toEqual(["waiting", "secret_added"]);
  expect(reason.message).toMatch(/^greeting\.txt:1: \w+ adds what looks like a GitHub token/m);
  expect((await s.text("report")).stdout).toMatch(/^Needs you/);
  const refused = await s.text("change", "merge", id, "--allow-unchecked");
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("GitHub token")]);

  await s.run("change", "revise", id, "take the secret out");
  expect((await s.run("change", "merge", id, "--allow-unchecked")).change.merged).toBeTruthy();
  expect(s.git("log", "--patch", "main")).not.toContain(KEY);
});

test("a false alarm is accepted with no check, and that lets no other key through", async () => {
  const apply = (t) => t.apply(`"${t.data}"\n${t.n > 1 ? t.data.replace("a1", "z9") : ""}\n`);
  const s = scratch({ config: { check: "none" }, data: KEY, agent: { apply } });
  const { id } = await s.do();
  expect((await s.run("change", "accept", id)).code).toBe(0);
  expect((await s.run("resume", id)).status).toBe("succeeded");
  const { reason } = await s.run("change", "revise", id, "Add another");
  expect(reason.message.match(/^greeting\.txt:\d/gm)).toEqual(["greeting.txt:2"]);
});

test("an adopted branch whose history holds a key is pushed without it, on the commits that the forge has", async () => {
  const { s, repo } = await hosted();
  s.git("switch", "--quiet", "--create", "mine");
  const pushed = s.commit({ "a.txt": "a\n" });
  s.git("push", "--quiet", repo.dir, "mine");
  s.commit({ "key.bin": `\0${KEY}\0` });
  const mine = s.commit({ "key.bin": "" });
  const { id, reason } = await s.run("change", "adopt");
  expect([reason?.code, repo.tip("mine")]).toEqual(["secret_in_history", pushed]);

  expect((await s.run("change", "revise", id)).status).toBe("succeeded");
  expect(repo.git("log", "--patch", "--text", "mine")).not.toContain(KEY);
  expect([repo.git("rev-parse", "mine^"), s.git("rev-parse", "mine")]).toEqual([pushed, mine]);
});

test("a key in what the change builds on is not pushed with it", async () => {
  const { s, repo } = await hosted();
  s.commit({ "notes.txt": KEY });
  const { reason, branch } = await s.do("--base", "main");
  expect([reason?.message, repo.tip(branch)]).toEqual([expect.stringContaining("builds on"), null]);
});

test("a queue builds nothing on a key, and a false alarm is accepted once for all that carry it", async () => {
  function apply(t) {
    const [, name] = t.read("request").split(" ");
    t.write(`${name}.txt`, name === "a" ? t.data : "");
    t.tick();
  }
  const s = withQueue(scratch({ data: KEY, agent: { ...LITERAL_AGENT, apply } }));
  await s.add("a");
  await s.add("b", { after: ["a"] });
  await s.queue("start", "--yes");
  expect(s.calls("apply")).toHaveLength(1);
  await s.run("change", "accept", s.ids.a);
  expect(s.states(await s.queue("resume"))).toEqual({ a: "done", b: "done" });
});

test("a merge is stopped by a value that was no secret when the change shipped", async () => {
  const s = scratch({ agent: { apply: (t) => t.apply("s3cr3t-of-mine\n") } });
  const { id } = await s.do();
  const before = s.git("rev-parse", "main");
  write(join(s.repo, ".env"), "DB_PASSWORD=s3cr3t-of-mine\n");
  const { status, reason } = await s.run("change", "merge", id);
  expect([status, reason?.code]).toEqual(["waiting", "secret_added"]);
  expect(s.git("rev-parse", "main")).toBe(before);
  await s.run("change", "accept", id);
  expect((await s.run("change", "merge", id)).change.merged).toBeTruthy();
});

test("a check that fails for want of .env parks the run, and the line that it gives sets it going", async () => {
  const files = { ".gitignore": ".env\n", "check.sh": "test -e .env\n" };
  const s = scratch({ files, agent: { apply: (t) => t.apply(t.sh("ls -a")) } });
  write(join(s.repo, ".env"), "PORT=1\n");
  const { id, reason } = await s.do();
  expect([reason?.code, s.calls()]).toEqual(["env_not_copied", []]);
  expect(toType(reason)).toEqual([
    `drover config set worktree.copy '[".env"]'`,
    `drover resume ${id} --reload-config`,
    `drover resume ${id} --force`,
  ]);
  await s.text("config", "set", "worktree.copy", '[".env"]');
  const run = await s.run("resume", id, "--reload-config");
  expect(run.change.proof.verdict).toBe("proven");
  expect(s.shipped(run, "greeting.txt")).toMatch(/^\.env$/m);
});

test("so does set-up that fails for want of it", async () => {
  const s = scratch({ files: { ".gitignore": ".env\n" }, config: { setup: "test -e .env" } });
  write(join(s.repo, ".env"), "PORT=1\n");
  const { id, reason } = await s.do();
  expect(toType(reason)).toContain(`drover config set worktree.copy '[".env"]'`);
  await s.text("config", "set", "worktree.copy", '[".env"]');
  expect((await s.run("resume", id, "--reload-config")).status).toBe("succeeded");
});

test("a committed .env that moves with its folder is shipped, and a new one is not", async () => {
  function apply(t) {
    t.fs.renameSync("web", "app");
    t.write("app/.env.local", "PORT=2\n");
    t.tick();
  }
  const s = scratch({ files: { "web/.env": "PORT=1\n" }, agent: { apply } });
  const { status, branch, change } = await s.do();
  expect([status, change.proof.verdict]).toEqual(["succeeded", "proven"]);
  expect(s.git("ls-tree", "-r", "--name-only", branch, "app")).toBe("app/.env");
});
