import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { DROVER, scratch, write } from "../support/scratch.ts";
import { need, needPrograms } from "./programs.ts";

const FILL = 'cat /dev/zero > "$DROVER_HOME/filler" 2> /dev/null; true';

/** Puts Drover's home on a small disk that only this test's processes can see. */
async function onSmallDisk(context, s) {
  needPrograms(context, "unshare", "nsenter");
  const isolate = ["--user", "--map-root-user", "--mount"];
  const small = join(s.dir, "small");
  const mount = 'mount -t tmpfs -o size=8m tmpfs "$0"';
  mkdirSync(small);
  need(
    context,
    "user namespaces",
    spawnSync("unshare", [...isolate, "sh", "-c", mount, small]).status === 0,
  );
  const holder = spawn("unshare", [
    ...isolate,
    "sh",
    "-c",
    `${mount} && cp "$1" "$0" && echo && exec cat`,
    small,
    join(s.home, "config.yaml"),
  ]);
  onTestFinished(() => holder.kill());
  await once(holder.stdout, "data");
  const enter = [
    "--target",
    String(holder.pid),
    "--user",
    "--mount",
    "--preserve-credentials",
    `--wd=${s.repo}`,
  ];
  const options = { env: { ...s.env, DROVER_HOME: small, DROVER }, encoding: "utf8" };
  return (command) => spawnSync("nsenter", [...enter, "sh", "-c", command], options);
}

test.for(["intake", "apply", "review"])(
  "a disk that fills during %s is named, and nothing is lost",
  async (step, context) => {
    const fills = (t) => {
      t[t.step]();
      if (t.n === 1) t.sh(t.data);
    };
    const s = scratch({ agent: { [step]: fills }, data: FILL, tools: ["nsenter"] });
    const sh = await onSmallDisk(context, s);
    const { status, stdout, stderr } = sh('"$DROVER" do "Add a greeting"');
    expect(status).not.toBe(0);
    expect(stdout + stderr).toMatch(/disk is full.*free some space.*drover resume \w+/s);
    expect(stdout + stderr).not.toMatch(/\n\s+at /);

    const id = /drover resume (\w+)/.exec(stdout + stderr)[1];
    const run = JSON.parse(sh(`rm "$DROVER_HOME/filler"; "$DROVER" resume ${id} --json`).stdout);
    expect([run.status, s.shipped(run, "greeting.txt")]).toEqual(["succeeded", "hello"]);
  },
);

test("a disk that is full from the start is named", async (context) => {
  const sh = await onSmallDisk(context, scratch({ tools: ["nsenter"] }));
  const { status, stdout } = sh(`${FILL}; "$DROVER" do "Add a greeting" --json`);
  expect([status, JSON.parse(stdout).error.message]).toEqual([
    1,
    expect.stringMatching(/disk is (not )?full/),
  ]);
});

test("a queue's merge that met a full disk can be ordered again, and sets no agent to work", async () => {
  const setup = 'if [ -e "$SCRATCH/full" ]; then echo "No space left on device"; exit 1; fi';
  const apply = (t) => t.write(`${t.env.DROVER_RUN}.txt`, "Its own") ?? t.tick();
  const s = scratch({ config: { setup }, agent: { apply } });
  for (const request of ["Add one", "Add another"]) await s.run("queue", "add", request);
  await s.run("queue", "start", "--yes");
  const turns = s.calls().length;
  s.commit({ "later.txt": "The base moves, so the merge proves the change again.\n" });
  write(join(s.dir, "full"), "");
  const merge = () => s.run("queue", "merge", "--yes");
  const refused = [await merge(), await merge()];
  expect(refused.map(({ reason }) => reason.code)).toEqual(["disk_full", "disk_full"]);

  rmSync(join(s.dir, "full"));
  const asked = await s.run("queue", "merge");
  expect(asked.reason.code).toBe("confirm_merge");
  expect(await s.run("answer", asked.id, "yes")).toMatchObject({ status: "succeeded" });
  const landed = s.git("grep", "-l", "Its own", "main").split("\n");
  expect([landed.length, s.calls().length]).toEqual([2, turns]);
});
