import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { DROVER, scratch } from "../support/scratch.ts";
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
